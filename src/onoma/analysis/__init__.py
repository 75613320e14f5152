"""Analysing models and corpora: checks, explanations, error reports and active learning."""
