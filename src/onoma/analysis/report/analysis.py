"""`analyse`, and its result: the statistics of an evaluation, which can be saved as a page."""

from onoma.analysis.report.page import render_page
from onoma.analysis.report.statistics import Statistics
from onoma.formats.corpora import Labelled, as_corpus
from onoma.model.recogniser import Model
from onoma.runtime.atomic import atomic_file
from onoma.runtime.paths import PathLike


class Analysis(Statistics):
    def html(self) -> str:
        """Return a page that needs no other file, no script and no network."""
        return render_page(self)

    def save(self, path: PathLike) -> None:
        with atomic_file(path) as stream:
            stream.write(self.html().encode())

    def __repr__(self) -> str:
        return f"<Analysis: F1 {self.report.f1:.2f}, {len(self.errors)} errors>"


def analyse(
    model: Model, gold: Labelled, *, train: Labelled | None = None, metric: str | None = None
) -> Analysis:
    """Evaluate a model, with intervals, confusions and each error.

    With the training corpus, seen and unseen names are also scored apart.
    """
    documents, training = as_corpus(gold), None if train is None else as_corpus(train)
    return Analysis.of(documents, list(model.pipe(documents)), training, metric)
