"""Root fields: each converts its arguments, calls the engine and returns."""
