"""One module for each layout of source. Its `read` streams documents, and unpacks nothing to disk."""
