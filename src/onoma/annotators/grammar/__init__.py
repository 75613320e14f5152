"""Local grammars: regular expressions over tokens, compiled to finite-state automata.

`matcher` and `spellings` are what a model stores and runs. The rest serves `compiler` only.
"""
