"""Word and subword embeddings: stored tables, their look-up, and how tables are made."""
