"""Knowledge distillation: a slow teacher labels text, and a small, fast student learns from it."""
