"""Read-only views: counts, provenance, the server's status and context queries."""
