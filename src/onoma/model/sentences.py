"""Looking at an input piece by piece: single sentences, and runs of them as annotated batches."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.document import Document, Tokens
from onoma.errors import OnomaError
from onoma.features.batch import Batch
from onoma.formats.source import quoted
from onoma.model.inputs import Group, Item, less
from onoma.model.pipeline import Pipeline
from onoma.recipes.columns import column_of
from onoma.text.language import Language
from onoma.text.layout import Layout, lengths_of
from onoma.text.tokeniser import divide

_LONGEST_SEARCHED = 2_000


def annotated(parts: Pipeline[Annotator], group: Group) -> tuple[Layout, Batch]:
    layout = group.layout(parts.language)
    batch = batch_of(layout, group.documents, parts.language, parts.columns)
    if len(batch):
        parts.annotate(batch)
    return layout, batch


def annotated_alone(parts: Pipeline[Annotator], sentence: Document) -> tuple[Layout, Batch]:
    """For a search that keeps several numbers for every token and tag."""
    if len(sentence.tokens or ()) > _LONGEST_SEARCHED:
        raise OnomaError(
            f"The sentence {quoted(sentence.text)} has over {_LONGEST_SEARCHED:,} tokens, the "
            "limit for explanations and alternatives. Divide it, or give it as raw text."
        )
    return annotated(parts, Group.of(sentence))


def divided(item: Item, language: Language) -> Document:
    """The item as a document with tokens."""
    group = Group.of(item)
    document = item if isinstance(item, Document) else Document(group.texts[0])
    if group.is_one_long_text:
        return replace(document, tokens=document.tokens or divide(document.text, language))
    return replace(document, tokens=group.layout(language).divisions()[0])


def sentence_of(document: Document, first: int, last: int) -> tuple[int, Document]:
    """The sentence that has these tokens, after its offset in the text."""
    assert document.tokens
    starts, ends = document.tokens.starts[first:last], document.tokens.ends[first:last]
    tokens = Tokens(less(starts, starts[0]), less(ends, starts[0]), array("i", [last - first]))
    columns = {name: values[first:last] for name, values in (document.columns or {}).items()}
    return starts[0], Document(document.text[starts[0] : ends[-1]], [], tokens, columns or None)


_LONGEST_GIVEN = 2_000_000
"""Tokens. A sentence is decoded in one piece, and only those of raw text are cut."""


def batch_of(
    layout: Layout, documents: Sequence[Document], language: Language, columns: Iterable[str]
) -> Batch:
    """The layout's batch, with these extra columns of its documents."""
    if len(layout.starts) > _LONGEST_GIVEN and np.diff(layout.sentences).max() > _LONGEST_GIVEN:
        raise OnomaError(
            f"A sentence has over {_LONGEST_GIVEN:,} tokens, the limit. Divide it: in a file of "
            "columns, an empty line ends a sentence."
        )
    batch = Batch(layout.codes, layout.starts, layout.ends, layout.sentences, language)
    for name in columns:
        values = [column_of(document, name) for document in documents]
        if not np.array_equal(lengths_of(values), np.diff(layout.first_tokens)):
            raise OnomaError(
                f'The recipe reads the corpus column "{name}", and this input lacks it. Give a '
                "file that has the column, or train without it to tag plain text."
            )
        batch.add_column(name, list(chain.from_iterable(values)))
    return batch
