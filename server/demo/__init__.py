"""What `reverie demo` runs: a sample conversation, stored in a temporary server."""
