"""Exports, and restoring them. `lines` and `shapes` define the file, which is a public format."""
