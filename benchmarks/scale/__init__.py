"""Benchmarks of large scopes, busy scopes and tenants that share a server."""
