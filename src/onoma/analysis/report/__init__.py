"""How good a model is and where it errs, as figures and as a page."""
