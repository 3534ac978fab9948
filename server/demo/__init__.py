"""A sample conversation, played into a server that is thrown away afterwards."""
