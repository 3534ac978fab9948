"""From a query and some indexes to scored candidates. Nothing here waits or reads MongoDB."""
