"""Neural encoders, whose tag scores are added to those of the sparse features."""
