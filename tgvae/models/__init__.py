"""One module per model, named after it, each a composition of `parts`."""
