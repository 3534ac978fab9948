class StartupError(Exception):
    """The server cannot start. The message is one line that says what to do."""
