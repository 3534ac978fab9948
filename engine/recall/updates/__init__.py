"""Tells which hits a later memory has replaced, and orders them for the time asked about."""
