"""Why a span got its label, or none."""
