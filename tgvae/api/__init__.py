"""The Python interface: models on raw text. The commands use it too."""
