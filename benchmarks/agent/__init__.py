"""How well the text that is built for a prompt covers what a question needs."""
