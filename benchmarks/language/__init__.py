"""The quality and speed of text analysis."""
