"""Checking corpora for malformed tags, shifted offsets, label errors and leaks into test data."""
