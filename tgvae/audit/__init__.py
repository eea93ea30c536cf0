"""Proving where a number came from: its lineage as a tree or as W3C PROV, and the audit of a study."""
