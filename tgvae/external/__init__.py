"""Models from outside the package: the splits that they work on, and the scoring of their output."""
