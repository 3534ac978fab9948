from tests.server.api.static.conftest import chromium, page, pytest_itemcollected, window

__all__ = ["chromium", "page", "pytest_itemcollected", "window"]
