"""Ranks the passages of some indexes for a query. Nothing here awaits or reads MongoDB."""
