"""Saved models: a registry of stored names, the file format, and upgrades from older formats."""
