"""What a corpus holds, and what is amiss in it."""
