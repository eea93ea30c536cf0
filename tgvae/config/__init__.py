"""The settings of each stage, one module each, so that a new setting reruns only its own stage."""
