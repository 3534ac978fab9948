"""What the change feed costs, each measure beside its baseline."""
