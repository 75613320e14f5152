"""A small feed-forward network over a window of word vectors, which trains in seconds."""
