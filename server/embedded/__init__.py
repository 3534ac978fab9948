"""The local mongod, its data folder, and finding or starting the server that holds a folder.

Nothing is imported here: client commands use `discovery` and must start quickly.
"""
