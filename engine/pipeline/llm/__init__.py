"""The optional LLM steps: extract facts from messages, then compare and summarize them."""
