from tests.server.cli.conftest import error_of, load, reverie

__all__ = ["error_of", "load", "reverie"]
