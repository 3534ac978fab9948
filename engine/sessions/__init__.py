"""Sessions: the list of them, and the event logs and state that agent frameworks keep."""
