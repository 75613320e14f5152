"""Hugging Face's token classification: `tokens` and `ner_tags`, in JSON Lines or Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from onoma.document import Corpus, Document
from onoma.formats import parquet, rows
from onoma.formats.columns.assembly import JoinedText, Segmentation, make_documents
from onoma.formats.columns.tag_decoding import decode_levels
from onoma.formats.json import records
from onoma.formats.json.records import Record
from onoma.formats.source import Source, quote
from onoma.runtime.arrays import bounds_of

_EXAMPLE = '{"tokens": ["in", "Bonn"], "ner_tags": ["O", "B-LOC"]}'
_TAG_KEYS = ("ner_tags", "ner", "tags", "labels")
_INNER = "nested_ner_tags"
"""The second level, as GermEval has it on the Hub."""


class _Sentence(msgspec.Struct, gc=False):
    tokens: list[str]
    levels: list[list[str | int]]


def recognises(source: Source) -> bool:
    return parquet.is_parquet(source.data) or any(map(is_sentence, records.sample_records(source)))


def is_sentence(record: Record) -> bool:
    return isinstance(record.get("tokens"), list) and any(key in record for key in _TAG_KEYS)


def read(source: Source) -> Corpus:
    features: Record = {}
    if parquet.is_parquet(source.data):
        table = parquet.open_table(BytesIO(source.data), source.name)
        given, features = (
            list(parquet.read_records(table, source.name)),
            parquet.huggingface_features(table),
        )
    else:
        given = list(records.read_records(source))
    first = given[0][1] if given else {}
    keys = [next((key for key in _TAG_KEYS if key in first), _TAG_KEYS[0])]
    keys += [_INNER] * (_INNER in first)
    names = [source.tags or _class_names(features.get(key)) for key in keys]
    given = [(line, record) for line, record in given if record.get("tokens") != []]
    sentences = [_sentence(source, line, record, keys) for line, record in given]

    words = list(chain.from_iterable(sentence.tokens for sentence in sentences))
    bounds = bounds_of(np.array([len(sentence.tokens) for sentence in sentences], np.int32))
    lines = np.array([line for line, _ in given], np.int32).repeat(np.diff(bounds))
    if "" in words:
        raise source.error(int(lines[words.index("")]), "a token is empty. Fill it in, or drop it.")
    levels = [
        _tag_names(
            source, list(chain.from_iterable(s.levels[n] for s in sentences)), names[n], lines
        )
        for n in range(len(keys))
    ]
    readings, repairs = decode_levels(
        source, [(level, None) for level in levels], bounds, lines, words.__getitem__
    )
    ids = [records.record_id(record) for _, record in given]
    parts = Segmentation(bounds, np.arange(len(bounds), dtype=np.int32), ids, lines)
    corpus = make_documents(source, JoinedText.of(words), parts, readings, {})
    own = {"tokens", *keys}
    for document, (_, record) in zip(corpus, given, strict=True):
        document.fields = records.other_fields(record, own)
    corpus.repairs = repairs
    return corpus


def _sentence(source: Source, line: int, record: Record, keys: list[str]) -> _Sentence:
    given = {"tokens": record.get("tokens"), "levels": list(map(record.get, keys))}
    if None in given["levels"] or given["tokens"] is None:  # type: ignore[operator]
        wanted = " and ".join(map(quote, ["tokens", *keys]))
        raise source.error(line, f"a sentence needs {wanted}, as in {_EXAMPLE}")
    sentence = records.convert_record(source, line, given, _Sentence, _EXAMPLE)
    for level in sentence.levels:
        if len(level) != len(sentence.tokens):
            cause = f"there are {len(sentence.tokens)} tokens, but {len(level)} tags."
            raise source.error(line, f"{cause} Give each token one.")
    return sentence


def _class_names(feature: Any) -> list[str] | None:
    """Find a ClassLabel's names inside the Sequence, List or list that describes a column."""
    while isinstance(feature, dict | list) and feature:
        if isinstance(feature, dict) and isinstance(feature.get("names"), list):
            return list(map(str, feature["names"]))
        feature = feature.get("feature") if isinstance(feature, dict) else feature[0]
    return None


def _tag_names(
    source: Source, cells: list[str | int], names: Sequence[str] | None, lines: Any
) -> list[str]:
    spellings = {}
    for cell in dict.fromkeys(cells):
        if isinstance(cell, int) and not 0 <= cell < len(names or ()):
            known = f"only {len(names)} have names" if names else "the file does not name them"
            raise source.error(
                int(lines[cells.index(cell)]),
                f"the tag is the number {cell}, and {known}. Name them all in order, as in "
                "--tags O,B-PER,I-PER.",
            )
        spellings[cell] = cell if isinstance(cell, str) else (names or ())[cell]
    return list(map(spellings.__getitem__, cells))


def write(documents: Iterable[Document], options: rows.WriteOptions) -> Iterator[bytes]:
    """Write a line for each sentence, as Hugging Face's examples expect."""
    for document in rows.taggable_documents(documents, options):
        tokens = rows.tokens_of(document)
        outer, inner = rows.tag_columns(document, options.scheme, 2, most=2)
        words = list(chain.from_iterable(document.sentences()))
        for number, (first, last) in enumerate(tokens.sentences(), 1):
            columns = {"tokens": words, _TAG_KEYS[0]: outer, _INNER: inner}
            record = records.add_document_fields(
                {k: v[first:last] for k, v in columns.items()}, document
            )
            if document.id is not None and len(tokens.sentence_ends) > 1:
                record["id"] = f"{document.id}-{number}"
            yield records.encode_line(record)
