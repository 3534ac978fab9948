"""Failures that end a command with a one-line message."""


class StartupError(Exception):
    """The server cannot start. The message is one line that says what to do."""


class CommandError(Exception):
    """A command or an MCP tool cannot go on. The message is one line, for the user."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message
