"""Replacing the names in a text by labels or by pseudonyms."""
