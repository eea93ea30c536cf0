"""One module for each step: its settings, files and resources, and the function that does it."""
