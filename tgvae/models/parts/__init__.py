"""The pieces that models are made of, each written once."""
