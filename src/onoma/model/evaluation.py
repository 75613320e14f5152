"""Scoring a model on labelled data."""

from onoma.formats.corpora import Labelled, corpus_of
from onoma.model.recogniser import Model
from onoma.scoring.metrics import Report, score


def evaluate(model: Model, gold: Labelled, *, metric: str | None = None) -> Report:
    """The model reads the gold's tokens where there are any, and otherwise its raw text."""
    documents = corpus_of(gold)
    return score(documents, model.pipe(documents), metric)
