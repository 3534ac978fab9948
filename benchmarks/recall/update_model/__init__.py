"""Trains the adapter of the model that tells whether a later text replaces an earlier."""
