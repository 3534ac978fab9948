"""The change feed's costs, each compared with a baseline."""
