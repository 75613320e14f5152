"""Training a recogniser: from a recipe and a corpus to a pipeline, and fine-tuning."""
