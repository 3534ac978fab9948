"""The process around the API: HTTP, the command line and the embedded MongoDB."""
