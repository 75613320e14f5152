"""doccano's JSON Lines. Its offsets are JavaScript's: they count UTF-16 units."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from onoma.document import Corpus, Document
from onoma.formats.json import records
from onoma.formats.json.records import Record, first_item
from onoma.formats.offsets import UTF16, Label, Span, spans_to_entities
from onoma.formats.rows import WriteOptions
from onoma.formats.source import Source, format_count

_EXAMPLE = '{"text": "in Bonn", "label": [[3, 7, "LOC"]]}'
# The names have changed between versions, and projects with relations have their own.
_SPAN_KEYS = ("label", "labels", "entities", "annotations")
_OWN_KEYS = frozenset({*_SPAN_KEYS, "text", "relations", "Comments"})


class _Span(Struct, gc=False):
    start_offset: int
    end_offset: int
    label: Label | int
    label_name: Label | None = None


class _Example(Struct, gc=False):
    text: str
    spans: list[tuple[int, int, Label] | _Span]


def recognises(source: Source) -> bool:
    return any(map(_has_spans, records.sample_records(source)))


def _has_spans(record: Record) -> bool:
    firsts = [first_item(record, key) for key in _SPAN_KEYS]
    filled = any("start_offset" in x if isinstance(x, dict) else len(x) == 3 for x in firsts)
    empty = [] in (record.get("label"), record.get("labels"), record.get("relations"))
    return (filled or empty) and isinstance(record.get("text", record.get("data")), str)


def read(source: Source) -> Corpus:
    corpus, relations = Corpus(), 0
    for line, record in records.read_records(source):
        if "text" not in record and "data" in record:
            record["text"] = record.pop("data")
        given: Record = {
            "text": record.get("text"),
            "spans": next(filter(None, map(record.get, _SPAN_KEYS)), []),
        }
        example = records.convert_record(source, line, given, _Example, _EXAMPLE)
        spans = [Span(*x) if isinstance(x, tuple) else _span(x) for x in example.spans]
        entities = spans_to_entities(source, line, example.text, spans, UTF16)
        name, fields = records.record_id(record), records.other_fields(record, _OWN_KEYS)
        origin = f"{source.name}:{line}"
        corpus.append(Document(example.text, entities, id=name, origin=origin, fields=fields))
        relations += bool(record.get("relations"))
    if relations:
        source.warn(f"the relations in {format_count(relations, 'document')} are left out.")
    return corpus


def _span(span: _Span) -> Span:
    return Span(span.start_offset, span.end_offset, span.label_name or str(span.label))


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[bytes]:
    for document in documents:
        units = UTF16.writer(document.text)
        spans = [(units(e.start), units(e.end), e.label) for e in document.entities]
        yield records.encode_line(
            records.add_document_fields({"text": document.text, "label": spans}, document)
        )
