"""Scoring a model on labelled data."""

from onoma.formats.corpora import Labelled, as_corpus
from onoma.model.recogniser import Model
from onoma.scoring.metrics import Report, score


def evaluate(model: Model, gold: Labelled, *, metric: str | None = None) -> Report:
    """The model reads the gold's tokens where there are any, and otherwise its raw text."""
    documents = as_corpus(gold)
    return score(documents, model.pipe(documents), metric)
