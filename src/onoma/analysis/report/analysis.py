"""`analyse`, and its result: the statistics of an evaluation, which can be saved as a page."""

from onoma.analysis.report.page import render_page
from onoma.analysis.report.statistics import Statistics
from onoma.formats.corpora import Labelled, corpus_of
from onoma.model.recogniser import Model
from onoma.runtime.atomic import replacing
from onoma.runtime.paths import PathLike


class Analysis(Statistics):
    def html(self) -> str:
        """Return a page that needs no other file, no script and no network."""
        return render_page(self)

    def save(self, path: PathLike) -> None:
        with replacing(path) as stream:
            stream.write(self.html().encode())

    def __repr__(self) -> str:
        return f"<Analysis: F1 {self.report.f1:.2f}, {len(self.errors)} errors>"


def analyse(
    model: Model, gold: Labelled, *, train: Labelled | None = None, metric: str | None = None
) -> Analysis:
    """Evaluate a model, with intervals, confusions and each error.

    With the training corpus, seen and unseen names are also scored apart.
    """
    documents, training = corpus_of(gold), None if train is None else corpus_of(train)
    return Analysis.of(documents, list(model.pipe(documents)), training, metric)
