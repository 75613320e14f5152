"""Prodigy's tasks, as `db-out` writes them and `db-in` reads them."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Final, Literal

from msgspec import Struct, field

from onoma.document import UNKNOWN, Corpus, Document, Entity
from onoma.formats import rows
from onoma.formats.json import records
from onoma.formats.json.records import Record
from onoma.formats.nesting import sort_entities
from onoma.formats.offsets import CODE_POINTS, Span, spans_to_entities
from onoma.formats.source import Source, format_count

_EXAMPLE = '{"text": "in Bonn", "spans": [{"start": 3, "end": 7, "label": "LOC"}]}'
_OWN_KEYS = frozenset(
    {"text", "spans", "tokens", "answer", "_input_hash", "_task_hash", "_is_binary", "_view_id"}
    | {"_timestamp", "_annotator_id", "_session_id"}
)
_Answer = Literal["accept", "reject", "ignore"]
_ACCEPT: Final = "accept"


class _Span(Span):
    answer: _Answer = _ACCEPT


class _Task(Struct, gc=False):
    text: str
    spans: list[_Span] | None = None
    answer: _Answer = _ACCEPT
    view: str | None = field(name="_view_id", default=None)


def recognises(source: Source) -> bool:
    return any("spans" in task or "_task_hash" in task for task in records.sample_records(source))


def read(source: Source) -> Corpus:
    corpus, refused = Corpus(), 0
    for line, record in records.read_records(source):
        task = records.convert_record(source, line, record, _Task, _EXAMPLE)
        if task.answer != _ACCEPT:
            refused += 1
            continue
        spans = [span for span in task.spans or () if span.answer == _ACCEPT]
        entities = spans_to_entities(source, line, task.text, spans, CODE_POINTS)
        # In this view an annotator only accepts or rejects spans, and judges no other text.
        if task.view == "ner" and entities:
            entities = sort_entities([*entities, *_unknown_between(task.text, entities)])
        name, fields = records.record_id(record), records.other_fields(record, _OWN_KEYS)
        origin = f"{source.name}:{line}"
        corpus.append(Document(task.text, entities, id=name, origin=origin, fields=fields))
    if refused:
        source.warn(f"left out {format_count(refused, 'task')} whose answer is not {_ACCEPT}.")
    return corpus


def _unknown_between(text: str, entities: list[Entity]) -> Iterator[Entity]:
    start = 0
    for end, after in [*((e.start, e.end) for e in entities), (len(text), 0)]:
        if stretch := text[start:end].strip():
            first = text.index(stretch[0], start)
            yield Entity(first, first + len(stretch), stretch, UNKNOWN)
        start = max(start, after)


def write(documents: Iterable[Document], options: rows.WriteOptions) -> Iterator[bytes]:
    """Write tokens too, since Prodigy refuses a span that its own tokeniser does not fit."""
    for document in rows.align_documents(documents, options):
        task = {"text": document.text, "tokens": _tokens(document), "spans": _spans(document)}
        answer = {} if options.predicted else {"answer": _ACCEPT}
        yield records.encode_line(records.add_document_fields(task | answer, document))


def _tokens(document: Document) -> list[Record]:
    text, tokens = document.text, rows.tokens_of(document)
    return [
        {
            "text": text[start:end],
            "start": start,
            "end": end,
            "id": n,
            "ws": text[end : end + 1].isspace(),
        }
        for n, start, end in zip(count(), tokens.starts, tokens.ends)
    ]


def _spans(document: Document) -> list[Record]:
    ranges = rows.token_spans(document, document.entities)
    return [
        {
            "start": e.start,
            "end": e.end,
            "token_start": first,
            "token_end": last - 1,
            "label": label,
        }
        for e, (first, last, label) in zip(document.entities, ranges, strict=True)
    ]
