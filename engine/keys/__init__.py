"""Keys, and the short-lived tokens that they mint. Only hashes of either are stored."""

from engine.keys.key import Key
from engine.keys.service import ADMIN_KEY_ID, Keys, is_token

__all__ = ["ADMIN_KEY_ID", "Key", "Keys", "is_token"]
