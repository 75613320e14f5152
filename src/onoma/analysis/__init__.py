"""What users do with a model besides tagging: check, explain, redact and report."""
