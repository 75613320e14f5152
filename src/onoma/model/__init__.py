"""Running a trained model: the recogniser, the part-of-speech tagger and the grammar matcher."""
