"""The jobs that follow a write: embedding, linking, and observing by an LLM."""
