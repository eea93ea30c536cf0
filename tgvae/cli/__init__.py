"""The `tgvae` command. Heavy libraries are imported inside commands, so that help starts at once."""
