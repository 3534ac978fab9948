"""Who may use which scopes: keys, the tree of scopes, and each scope's settings."""
