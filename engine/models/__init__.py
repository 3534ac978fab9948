"""Loading and calling models: embedders, rerankers, the tokenizer and the LLM."""
