"""Error analysis: how good a model is and where it errs, as statistics and as a page."""
