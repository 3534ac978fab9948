"""What the benchmarks share: their data, and a server to run against."""
