"""A convolutional encoder in 8-bit integers, whose states all depths share, and its heads."""
