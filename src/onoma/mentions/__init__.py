"""Mentions of names: their labels, their inflected forms, and grouping those that corefer."""
