"""The ways in which a caller may give labelled data."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from onoma.document import UNKNOWN, Corpus, Document
from onoma.errors import OnomaError
from onoma.formats.reading import joined, read
from onoma.runtime.paths import PathLike, as_list

Labelled = PathLike | Iterable[PathLike | Document]
"""A corpus file, several, or documents."""


def as_corpus(labelled: Labelled) -> Corpus:
    if isinstance(labelled, Corpus):
        return labelled
    sources = as_list(labelled)
    return joined(Corpus([item]) if isinstance(item, Document) else read(item) for item in sources)


def require_entities(documents: Iterable[Document], name: str) -> None:
    if not labels_in(documents):
        raise OnomaError(f"The {name} corpus has no entities. Is its last column the tags?")


def labels_in(documents: Iterable[Document]) -> frozenset[str]:
    return frozenset(e.label for document in documents for e in document.entities) - {UNKNOWN}


def mark_partial(documents: Sequence[Document]) -> list[Document]:
    """Mark the documents as annotated only for the labels that occur among them."""
    labels = labels_in(documents)
    return [d if d.annotated is not None else replace(d, annotated=labels) for d in documents]


def partial_corpus_of(labelled: Labelled) -> list[Document]:
    """Mark each file as annotated only for its own labels. Loose documents count as one file."""
    sources = as_list(labelled)
    corpora = [read(source) for source in sources if not isinstance(source, Document)]
    corpora.append(Corpus(source for source in sources if isinstance(source, Document)))
    return [document for corpus in corpora for document in mark_partial(corpus)]
