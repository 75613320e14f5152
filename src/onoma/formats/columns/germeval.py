"""GermEval 2014: a running number, a token, and a column of tags for each level."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from onoma.document import Corpus, Document
from onoma.formats import rows
from onoma.formats.columns.assembly import LabelledTable, table_to_corpus
from onoma.formats.columns.column_roles import infer_columns
from onoma.formats.columns.markers import is_comment_or_docstart
from onoma.formats.columns.table import Table, sample_rows
from onoma.formats.source import Source
from onoma.scoring.tags import is_tag

_NUMBER = re.compile(r"\d{1,9}(?:\.0)?|\d(?:[.,]\d+)?[Ee]\+0\d")
"""pandas saves whole numbers as 1.0 if some rows are empty, and a spreadsheet may write 1E+00."""
_SAMPLE = slice(500)


def sample_numbered_rows(source: Source) -> list[list[str]]:
    """Return the first rows, if they start with numbers that count tokens or sentences."""
    sampled = sample_rows(source, is_comment_or_docstart).values()
    found = [row for row in sampled if len(row) > 2 and _NUMBER.fullmatch(row[0])]
    numbers = [-1, *(int(float(row[0].replace(",", "."))) for row in found)]
    counting = sum(number in (0, 1, before, before + 1) for before, number in pairwise(numbers))
    # Tokens may be numbers too, and then their tags come next.
    counted = 2 * counting > len(sampled) and not all(is_tag(row[1]) for row in found)
    return found if counted else []


def recognises(source: Source) -> bool:
    return bool(sample_numbered_rows(source))


def read_labelled_table(source: Source) -> LabelledTable:
    found = infer_columns(source, is_comment_or_docstart, word=1)
    return found._replace(table=_split_at_sentence_numbers(found.table))


def _split_at_sentence_numbers(table: Table) -> Table:
    """A first column that repeats holds sentence numbers. Rounded ones such as 1E+01 do not."""
    first = table.cells(0, _SAMPLE)
    # Token numbers repeat too, after a sentence of one token, so sentence starts are not counted.
    sentence_starts = set(table.sentences[: len(first)].tolist())
    repeats = sum(
        one == other and "+" not in one and row not in sentence_starts
        for row, (one, other) in enumerate(pairwise(first), 1)
    )
    if 4 * repeats < len(first):
        return table
    starts = [row for row, (a, b) in enumerate(pairwise(table.column(0)), 1) if a != b]
    return table._replace(sentences=np.union1d(table.sentences, starts).astype(np.int32))


def read(source: Source) -> Corpus:
    return table_to_corpus(read_labelled_table(source))


def write(documents: Iterable[Document], options: rows.WriteOptions) -> Iterator[bytes]:
    return rows.write_columns(documents, options, _cells, _document_marker, min_levels=2)


def _cells(document: Document) -> list[list[str]]:
    sentences = rows.tokens_of(document).sentences()
    numbers = [str(n) for first, last in sentences for n in range(1, last - first + 1)]
    return [numbers, rows.token_texts(document)]


def _document_marker(name: str) -> str:
    return f"# newdoc id = {name}\n" if name else "# newdoc\n"
