"""spaCy's DocBin. It is read as arrays, which is many times faster than by way of Doc objects."""

import struct
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import compress, pairwise
from typing import Any

import msgspec
import numpy as np

from onoma.document import UNKNOWN, Corpus, Document, Entity, Tokens
from onoma.errors import OnomaError
from onoma.formats import rows
from onoma.formats.nesting import assign_depths
from onoma.formats.source import Source
from onoma.runtime.arrays import Ints, bounds_of
from onoma.runtime.compression import MAX_FILE_SIZE, max_decompressed_size, ratio_error
from onoma.runtime.extras import require_extra

_SPAN_GROUP = "sc"
"""The span group that spaCy's span categoriser uses. Unlike `ents`, it can hold nested spans."""
_SPAN = struct.Struct(">Qllll")
"""The end of a stored span: its label, its tokens, and its characters."""
_MISSING, _INSIDE, _OUTSIDE, _BEGIN = range(4)
_COLUMNS = {"lemma": "LEMMA", "upos": "POS", "xpos": "TAG"}


class _DocBin(msgspec.Struct):
    attrs: list[int]
    tokens: bytes
    spaces: bytes
    lengths: bytes
    strings: list[str]
    flags: list[dict[str, bool]] = []
    span_groups: list[bytes] = []


class _SpanGroup(msgspec.Struct):
    name: str
    spans: list[bytes]


def is_docbin(head: bytes) -> bool:
    """A DocBin starts with zlib's usual header, which no UTF-8 text does."""
    return head.startswith(b"\x78\x9c")


def recognises(source: Source) -> bool:
    return is_docbin(source.data)


def read(source: Source) -> Corpus:
    with require_extra("spacy", f"Reading {source.name}"):
        from spacy.attrs import IDS
        from spacy.strings import StringStore

    try:
        stored = msgspec.msgpack.decode(_decompress(source), type=_DocBin)
        table = np.frombuffer(stored.tokens, np.uint64).reshape(-1, len(stored.attrs))
        columns = dict(zip(stored.attrs, table.T, strict=True))
        absent = np.zeros(len(table), np.uint64)
        strings = StringStore(stored.strings)
        return _corpus(source, stored, lambda name: columns.get(IDS[name], absent), strings)
    except OnomaError:
        raise
    except (zlib.error, struct.error, ValueError, LookupError, RecursionError) as error:
        raise OnomaError(f"{source.name} is no spaCy DocBin, or a damaged one: {error}") from None


def _decompress(source: Source) -> bytes:
    most = min(max_decompressed_size(len(source.data)), MAX_FILE_SIZE)
    data = zlib.decompressobj().decompress(source.data, most)
    if len(data) == most:
        raise ratio_error(source.name, "Or it is over 1 GB. Split it.")
    return data


def _corpus(source: Source, stored: _DocBin, column: Callable[[str], Any], strings: Any) -> Corpus:
    bounds = bounds_of(np.frombuffer(stored.lengths, np.int32))
    words = _look_up_strings(column("ORTH"), strings)
    if bounds[-1] != len(words) or (np.diff(bounds) < 0).any():
        raise ValueError("its lengths do not add up")
    spaced = np.frombuffer(stored.spaces, bool).copy()
    for number, flags in enumerate(stored.flags):
        if flags.get("has_unknown_spaces"):
            spaced[bounds[number] : bounds[number + 1]] = True
    whole = "".join(map(str.__add__, words, map(("", " ").__getitem__, spaced.tolist())))
    sizes = np.fromiter(map(len, words), np.int32, len(words))
    offsets = bounds_of(sizes + spaced)
    shifts = offsets[bounds[:-1]].repeat(np.diff(bounds))
    starts = offsets[:-1] - shifts
    ends = starts + sizes

    # spaCy has tokens of white space, and Onoma has none.
    non_space = ~np.fromiter(map(str.isspace, words), bool, len(words))
    non_space_before = bounds_of(non_space.view(np.uint8))
    breaks = np.unique(
        non_space_before[np.append(np.flatnonzero(column("SENT_START") == 1), bounds)]
    )
    extras = {
        name: list(compress(_look_up_strings(column(attribute), strings), non_space.tolist()))
        for name, attribute in _COLUMNS.items()
        if column(attribute).any()
    }
    kept_starts, kept_ends = (
        array("i", starts[non_space].tobytes()),
        array("i", ends[non_space].tobytes()),
    )
    kept, break_list = non_space_before[bounds].tolist(), breaks.tolist()
    first_breaks = breaks.searchsorted(kept, "right").tolist()
    spans = _entity_spans(column, strings, bounds, starts, ends)

    corpus = Corpus()
    for number, (start, end) in enumerate(pairwise(offsets[bounds].tolist())):
        text, own = whole[start:end], slice(kept[number], kept[number + 1])
        found = spans.get(number, [])
        if (
            group := _read_span_group(
                stored.span_groups[number] if stored.span_groups else b"", strings
            )
        ) is not None:
            # Data for the span categoriser alone has no `ents`, which leaves every tag missing.
            ents = [span for span in found if span[2] != UNKNOWN or len(found) > 1]
            found = list(dict.fromkeys([*group, *ents]))
        entities = assign_depths([Entity(a, b, text[a:b], label) for a, b, label in found])
        sentence_ends = break_list[first_breaks[number] : first_breaks[number + 1]]
        tokens = Tokens(
            kept_starts[own], kept_ends[own], array("i", [x - own.start for x in sentence_ends])
        )
        values = {name: cells[own] for name, cells in extras.items()} or None
        corpus.append(
            Document(text, entities, tokens, values, origin=f"{source.name}:{number + 1}")
        )
    return corpus


def _look_up_strings(keys: Any, strings: Any) -> list[str]:
    distinct, places = np.unique(keys, return_inverse=True)
    return list(map([strings[key] for key in distinct.tolist()].__getitem__, places.tolist()))


def _entity_spans(
    column: Callable[[str], Any], strings: Any, bounds: Ints, starts: Ints, ends: Ints
) -> dict[int, list[tuple[int, int, str]]]:
    """Return each document's `ents`, and its runs of tokens whose tag is missing."""
    marks, types = column("ENT_IOB"), column("ENT_TYPE")
    missing = marks == _MISSING
    continues = np.zeros(len(marks) + 1, bool)
    continues[1:-1] = (marks[1:] == _INSIDE) | (missing[1:] & missing[:-1])
    continues[bounds] = False
    edges = np.flatnonzero(~continues)
    wanted = missing[edges[:-1]] | ((marks[edges[:-1]] != _OUTSIDE) & (types[edges[:-1]] != 0))
    firsts, lasts = edges[:-1][wanted], edges[1:][wanted] - 1
    labels = _look_up_strings(np.where(missing[firsts], np.uint64(0), types[firsts]), strings)
    owners = (bounds.searchsorted(firsts, "right") - 1).tolist()
    spans: dict[int, list[tuple[int, int, str]]] = {}
    for owner, start, end, label in zip(
        owners, starts[firsts].tolist(), ends[lasts].tolist(), labels, strict=True
    ):
        spans.setdefault(owner, []).append((start, end, label or UNKNOWN))
    return spans


def _read_span_group(data: bytes, strings: Any) -> list[tuple[int, int, str]] | None:
    """Groups are stored as a list or, since spaCy 3.3.1, as the keys that each has."""
    groups = msgspec.msgpack.decode(data, type=dict[bytes, list[str]] | list[bytes]) if data else []
    for packed in groups:
        group = msgspec.msgpack.decode(packed, type=_SpanGroup)
        if _SPAN_GROUP in (groups[packed] if isinstance(groups, dict) else [group.name]):
            spans = (_SPAN.unpack(span[-_SPAN.size :]) for span in group.spans)
            return [(start, end, strings[label]) for label, _, _, start, end in spans if label]
    return None


def write(documents: Iterable[Document], options: rows.WriteOptions) -> Iterator[bytes]:
    with require_extra("spacy", "Writing a DocBin"):
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab

    stored, vocabulary = DocBin(), Vocab()
    for document in rows.align_documents(documents, options):
        try:
            stored.add(_make_doc(document, vocabulary))
        except ValueError as error:  # It refuses lone surrogates, and a upos that is not UD's.
            raise rows.unwritable_error(document, f"spaCy says {str(error)[:200]!r}") from None
    yield stored.to_bytes()


def _make_doc(document: Document, vocabulary: Any) -> Any:
    from spacy.tokens import Doc

    words, spaces, owners = _spacy_tokens(document)
    sentence_firsts = set(rows.tokens_of(document).sentence_ends)
    extras = {}
    for name, keyword in zip(_COLUMNS, ("lemmas", "pos", "tags"), strict=True):
        if values := rows.find_column(document, rows.TREEBANK_COLUMNS[name]):
            cells = [
                "" if owner is None or values[owner] == "_" else values[owner] for owner in owners
            ]
            # A token has one part of speech in spaCy, so that of `im` is ADP, and not ADP+DET.
            extras[keyword] = (
                [cell.partition("+")[0] for cell in cells] if name == "upos" else cells
            )
    sentence_starts: Any = [not n or owner in sentence_firsts for n, owner in enumerate(owners)]
    doc = Doc(vocabulary, words, spaces, sent_starts=sentence_starts, **extras)  # type: ignore[arg-type]
    flat: list[Any] = []
    known: list[Any] = []
    missing: list[Any] = []
    for entity in sorted(document.entities, key=lambda e: (e.start, -e.end, e.depth)):
        span: Any = doc.char_span(entity.start, entity.end, entity.label)
        if not flat or flat[-1].end <= span.start:
            flat.append(span)
        (missing if entity.label == UNKNOWN else known).append(span)
    doc.set_ents(
        [span for span in flat if span.label_ != UNKNOWN],
        missing=[span for span in flat if span.label_ == UNKNOWN],
    )
    if known or not missing:
        doc.spans[_SPAN_GROUP] = known
    return doc


def _spacy_tokens(document: Document) -> tuple[list[str], list[bool], list[int | None]]:
    """Return spaCy's tokens, whether a space follows each, and the index of each among ours."""
    text, tokens, position = document.text, rows.tokens_of(document), 0
    found: list[tuple[str, bool, int | None]] = []
    for number, (start, end) in enumerate(zip(tokens.starts, tokens.ends, strict=True)):
        if position < start:
            found.append((text[position:start], False, None))
        spaced = text[end : end + 1] == " " and end not in tokens.starts[number + 1 : number + 2]
        found.append((text[start:end], spaced, number))
        position = end + spaced
    if position < len(text):
        found.append((text[position:], False, None))
    return [x[0] for x in found], [x[1] for x in found], [x[2] for x in found]
