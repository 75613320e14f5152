"""How a fine-tuned model differs from the one that it started from."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from onoma.document import Document
from onoma.formats.corpora import Labelled, as_corpus, labels_in, mark_partial
from onoma.model.recogniser import Model
from onoma.runtime.tabulation import format_table
from onoma.scoring.metrics import score


class Change(NamedTuple):
    """The change for one label. F1 is None where the corpus or the model lacks that label."""

    before: int
    after: int
    """How many entities each model finds."""
    same: int
    """How many of them both find."""
    f1_before: float | None
    f1_after: float | None


class Changes(dict[str, Change]):
    """By label. `str(changes)` is a table."""

    def __str__(self) -> str:
        def cell(value: float | None) -> str:
            if value is None:
                return "-"
            return f"{value:.2f}" if isinstance(value, float) else str(value)

        heading = ["type", "found before", "found after", "by both", "F1 before", "F1 after"]
        return format_table(
            [heading, *([label, *map(cell, change)] for label, change in self.items())]
        )


def changes(old: Model, new: Model, corpus: Labelled) -> Changes:
    """Count what each model finds in a corpus, and score the labels that the corpus has."""
    documents = as_corpus(corpus)
    gold, labels = mark_partial(documents), labels_in(documents)
    found, scores = [], []
    for model in (old, new):
        tagged = list(model.pipe(documents))
        types = score(gold, tagged).types
        found.append(_spans(tagged))
        scores.append({label: types[label].f1 for label in labels & {*model.labels} & {*types}})
    before, after, same = (
        Counter(label for label, *_ in spans) for spans in (*found, found[0] & found[1])
    )
    return Changes(
        (label, Change(before[label], after[label], same[label], *(s.get(label) for s in scores)))
        for label in dict.fromkeys([*old.labels, *new.labels])
    )


def _spans(documents: Iterable[Document]) -> set[tuple[str, int, int, int]]:
    return {
        (entity.label, number, entity.start, entity.end)
        for number, document in enumerate(documents)
        for entity in document.entities
    }
