"""The in-memory search index of each scope: terms, vectors and columns, but no text."""
