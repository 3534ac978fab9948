"""MongoDB: the connection, the stored format, reads and guarded transactions."""
