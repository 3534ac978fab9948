"""How often rule-based extraction is right, and how fast it runs."""
