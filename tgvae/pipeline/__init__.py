"""A study as jobs: its cells, the steps that make them, and the one definition of a current result."""
