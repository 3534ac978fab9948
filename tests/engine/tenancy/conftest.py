from tests.server.api.security.conftest import locked

__all__ = ["locked"]
