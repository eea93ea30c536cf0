"""One module for each model. `tgvae.py` is the paper's, and `catalogue.py` lists them all."""
