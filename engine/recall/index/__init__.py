"""What a server holds in memory for each scope: terms, vectors and columns, but no text."""
