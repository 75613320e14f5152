"""Onoma's JSON Lines: one document a line, with entities at character offsets."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from onoma.document import Corpus, Document
from onoma.formats.json.records import (
    add_document_fields,
    convert_record,
    encode_line,
    other_fields,
    read_records,
    record_id,
    refuse_spacy_pairs,
)
from onoma.formats.offsets import CODE_POINTS, Span, spans_to_entities
from onoma.formats.rows import WriteOptions
from onoma.formats.source import Source

_EXAMPLE = '{"text": "in Bonn", "entities": [{"start": 3, "end": 7, "label": "LOC"}]}'
# Where other tools keep their spans. Such a line must not pass for a text without entities.
_FOREIGN_KEYS = ("annotations", "ents", "label", "labels", "ner", "ner_tags", "spans", "tags")


class _Line(Struct, gc=False):
    text: str
    entities: list[Span] | None = None


def read(source: Source) -> Corpus:
    corpus = Corpus()
    for number, record in read_records(source):
        if "text" not in record:
            refuse_spacy_pairs(source)
        line = convert_record(source, number, record, _Line, _EXAMPLE)
        if line.entities is None and (key := next(filter(record.get, _FOREIGN_KEYS), None)):
            cause = f'there is "{key}", but no "entities". A document is written as {_EXAMPLE}'
            raise source.error(number, cause)
        entities = spans_to_entities(source, number, line.text, line.entities or (), CODE_POINTS)
        origin, fields = f"{source.name}:{number}", other_fields(record, ("text", "entities"))
        corpus.append(
            Document(line.text, entities, id=record_id(record), origin=origin, fields=fields)
        )
    return corpus


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[bytes]:
    return map(line_of, documents)


def line_of(document: Document) -> bytes:
    return encode_line(
        add_document_fields({"text": document.text, "entities": document.entities}, document)
    )
