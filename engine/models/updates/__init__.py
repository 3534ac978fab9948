"""The model that tells whether a later text replaces an earlier one's answer to a question."""
