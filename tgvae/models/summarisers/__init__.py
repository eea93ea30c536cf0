"""The models that write a summary of a source."""
