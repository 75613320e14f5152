"""Training and scoring part-of-speech taggers."""
