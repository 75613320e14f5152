"""From texts or documents to the batch that annotators and taggers work on."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from onoma.annotators.base import Annotator, run_annotators
from onoma.document import Document
from onoma.errors import OnomaError
from onoma.features.batch import Batch
from onoma.model.inputs import Group
from onoma.recipes.columns import column_of
from onoma.text.language import Language
from onoma.text.layout import Layout, lengths_of

_MAX_SENTENCE_TOKENS = 2_000_000
"""A sentence is decoded in one piece, and a caller's own sentences can have any length."""


def batch_of(
    layout: Layout, documents: Sequence[Document], language: Language, columns: Iterable[str]
) -> Batch:
    """Return the layout's batch, with these extra columns of its documents."""
    may_be_too_long = len(layout.starts) > _MAX_SENTENCE_TOKENS
    if may_be_too_long and np.diff(layout.sentences).max() > _MAX_SENTENCE_TOKENS:
        raise OnomaError(
            f"A sentence has over {_MAX_SENTENCE_TOKENS:,} tokens, the limit. Divide it: in a "
            "file of columns, an empty line ends a sentence."
        )
    batch = Batch.of_layout(layout, language)
    for name in columns:
        values = [column_of(document, name) for document in documents]
        if not np.array_equal(lengths_of(values), np.diff(layout.first_tokens)):
            raise OnomaError(
                f'The recipe reads the corpus column "{name}", and this input lacks it. Give a '
                "file that has the column, or train without it to tag plain text."
            )
        batch.add_column(name, list(chain.from_iterable(values)))
    return batch


def annotate_group(
    group: Group, language: Language, annotators: Iterable[Annotator], columns: Iterable[str] = ()
) -> tuple[Layout, Batch]:
    layout = group.layout(language)
    batch = batch_of(layout, group.documents, language, columns if len(layout.starts) else ())
    if len(batch):
        run_annotators(annotators, batch)
    return layout, batch
