"""The precision and speed of rule-based extraction."""
