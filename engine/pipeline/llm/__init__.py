"""The optional LLM's work: observing messages, and reflecting on the facts it found."""
