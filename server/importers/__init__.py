"""Loads files into a scope, for `reverie import`.

A file is parsed (`rows`), its rows get keys (`row_keys`) and are stored (`upload`). A Reverie
export is sent to the server whole instead (`restore`).
"""
