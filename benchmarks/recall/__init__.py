"""Recall's quality and speed, and the fitting of its weights."""
