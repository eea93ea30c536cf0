"""`tgvae doctor`: whether this machine and its site are fit for a study."""
