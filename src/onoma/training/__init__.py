"""From a recipe and a corpus to a model's parts, from nothing or on from another model."""
