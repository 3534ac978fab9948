"""The speed of the pages that the server serves."""
