"""Scores, each with a signature of how it was computed, and the record that keeps them."""
