"""Export and restore. `lines` and `line_types` define the file, which is a public format."""
