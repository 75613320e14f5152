"""From a table's tokens and tag columns to documents."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple, TypeVar

import numpy as np

from onoma.document import Corpus, Document, Entity, Tokens
from onoma.formats.columns import markers
from onoma.formats.columns.table import LINE_FEED, SPACE, TAB, Marker, Table
from onoma.formats.columns.tag_decoding import Level, decode_levels
from onoma.formats.nesting import assign_depths
from onoma.formats.source import Source
from onoma.runtime.arrays import Ints, bounds_of
from onoma.scoring import tags

Sliced = TypeVar("Sliced", str, list[Entity], "array[int]")


class LabelledTable(NamedTuple):
    """A table, and the role of each of its columns. Columns count from 0."""

    table: Table
    word: int
    levels: Sequence[int]
    """The columns of tags, outermost first."""
    extras: dict[str, int]
    documents: list[Marker]
    """The line and the id, or "", of each document's marker."""


class JoinedText(NamedTuple):
    """All of a file's sentences, one character apart, and where the tokens are."""

    text: str
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, words: list[str]) -> "JoinedText":
        """Join the words with spaces."""
        bounds = bounds_of(np.fromiter(map(len, words), np.int32, len(words)) + 1)
        return cls(" ".join(words), bounds[:-1], bounds[1:] - 1)


class Segmentation(NamedTuple):
    """How a file's tokens make up documents."""

    sentences: Ints
    """The sentences' bounds, as indices of tokens."""
    documents: Ints
    """The documents' bounds, as indices of sentences."""
    ids: list[str | None]
    lines: Ints
    """Each token's line in the file."""


def table_to_corpus(labelled: LabelledTable) -> Corpus:
    columns = {name: labelled.table.column(position) for name, position in labelled.extras.items()}
    return assemble(labelled, join_tokens(labelled.table, labelled.word), columns)


def assemble(
    labelled: LabelledTable,
    joined: JoinedText,
    columns: dict[str, list[str]],
    more: Sequence[Level] = (),
) -> Corpus:
    """Make a document for each document marker, or else for each sentence."""
    table = labelled.table
    if len(empty := table.lines[table.lengths(labelled.word) == 0]):
        raise table.source.error(int(empty[0]), "the token is empty. Fill it in, or drop the line.")
    tagged = {level: table.rows_other_than(level, "O") for level in labelled.levels}
    levels = [*((table.cells(level, rows), rows) for level, rows in tagged.items()), *more]
    readings, repairs = decode_levels(
        table.source,
        levels,
        table.sentences,
        table.lines,
        lambda row: table.row(row)[labelled.word],
    )
    segments = Segmentation(table.sentences, *_document_bounds(labelled), table.lines)
    corpus = make_documents(table.source, joined, segments, readings, columns)
    corpus.repairs = repairs
    return corpus


def make_documents(
    source: Source,
    joined: JoinedText,
    segments: Segmentation,
    readings: list[tags.DecodedSpans],
    columns: dict[str, list[str]],
) -> Corpus:
    bounds = segments.sentences[segments.documents]
    firsts, lasts = joined.starts[bounds[:-1]], joined.ends[bounds[1:] - 1]
    shifts = firsts.repeat(np.diff(bounds))
    sentence_ends = segments.sentences[1:] - bounds[:-1].repeat(np.diff(segments.documents))
    rows = _slices(bounds[:-1], bounds[1:])
    tokens = map(
        Tokens,
        _slice_each(array("i", (joined.starts - shifts).tobytes()), rows),
        _slice_each(array("i", (joined.ends - shifts).tobytes()), rows),
        _slice_each(
            array("i", sentence_ends.tobytes()), _slices(segments.documents, segments.documents[1:])
        ),
    )
    extras: list[dict[str, list[str]]] = [{} for _ in rows] if columns else []
    for name, values in columns.items():
        for own, part in zip(extras, rows, strict=True):
            own[name] = values[part]
    corpus = Corpus(
        map(
            Document,
            _slice_each(joined.text, _slices(firsts, lasts)),
            _entities_by_document(readings, joined, shifts, bounds),
            tokens,
            extras or repeat(None),
            segments.ids,
            [f"{source.name}:{line}" for line in segments.lines[bounds[:-1]].tolist()],
        )
    )
    if source.findings is not None:
        starts, lines = (joined.starts - shifts).tolist(), segments.lines.tolist()
        for document, part in zip(corpus, rows, strict=True):
            document.lines = dict(zip(starts[part], lines[part], strict=True))
    return corpus


def join_tokens(table: Table, word: int, unspaced: list[int] | None = None) -> JoinedText:
    """Put a line feed after each sentence, and a space after other tokens but `unspaced` ones."""
    data = table.column_bytes(word)
    places = np.flatnonzero(data == TAB)
    data[places] = SPACE
    data[places[table.sentences[1:] - 1]] = LINE_FEED
    # In UTF-8 each character has exactly one byte that is not 10xxxxxx.
    ends = np.cumsum((data & 0xC0) != 0x80, dtype=np.int32)[places] - 1
    starts = np.zeros_like(ends)
    starts[1:] = ends[:-1] + 1
    if unspaced:
        removed = bounds_of(np.bincount(unspaced, minlength=len(places)))[:-1]
        data, starts, ends = np.delete(data, places[unspaced]), starts - removed, ends - removed
    return JoinedText(str(data.data, "utf-8"), starts, ends)


def markers_by_sentence(table: Table, found: list[Marker]) -> dict[int, str]:
    """Return, for each sentence that follows markers, the text of the last of them."""
    first_lines = table.lines[table.sentences[:-1]]
    sentences = first_lines.searchsorted(list(map(itemgetter(0), found))).tolist()
    return dict(zip(sentences, map(itemgetter(1), found), strict=True))


def _document_bounds(labelled: LabelledTable) -> tuple[Ints, list[str | None]]:
    """Return the documents' bounds among the sentences, and their ids."""
    count = len(labelled.table.sentences) - 1
    ids = markers_by_sentence(
        labelled.table,
        labelled.documents or markers.comment_values(labelled.table.markers, "sent_id"),
    )
    bounds = sorted({0, *ids, count}) if labelled.documents else range(count + 1)
    return np.array(bounds, np.int32), [ids.get(first) or None for first in bounds[:-1]]


def _entities_by_document(
    readings: list[tags.DecodedSpans], joined: JoinedText, shifts: Ints, bounds: Ints
) -> Iterator[list[Entity]]:
    """Yield each document's entities. `shifts` has, for each token, where its document starts."""
    if not readings:
        return ([] for _ in bounds[1:])
    firsts = np.concatenate([reading.firsts for reading in readings])
    order = firsts.argsort(kind="stable")
    firsts = firsts[order]
    starts = joined.starts[firsts]
    ends = joined.ends[np.concatenate([reading.lasts for reading in readings])[order] - 1]
    labels = [label for reading in readings for label in reading.labels]
    depths = np.arange(len(readings)).repeat([len(reading.labels) for reading in readings])
    entities = map(
        Entity,
        (starts - shifts[firsts]).tolist(),
        (ends - shifts[firsts]).tolist(),
        _slice_each(joined.text, _slices(starts, ends)),
        map(labels.__getitem__, order.tolist()),
        depths[order].tolist(),
    )
    first_entities = firsts.searchsorted(bounds).astype(np.int32)
    groups = _slice_each(list(entities), _slices(first_entities, first_entities[1:]))
    return map(assign_depths, groups) if any(reading.stacked for reading in readings) else groups


def _slices(starts: Ints, ends: Ints) -> list[slice]:
    return list(map(slice, starts.tolist(), ends.tolist()))


def _slice_each(values: Sliced, segments: list[slice]) -> Iterator[Sliced]:
    return iter([values[part] for part in segments])
