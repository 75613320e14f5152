"""Polish morphology: morfeusz2 lists lemmas and tags, and a disambiguator picks one of each."""
