"""The tables of all formats: their names, signatures, suffixes, readers and writers."""

from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from onoma.document import Corpus, Document
from onoma.errors import OnomaError, choices
from onoma.formats import ccl, csv_records, docbin, html, parquet, wic, wordpos
from onoma.formats.columns import conll, conllu, germeval, liner2, uner
from onoma.formats.json import doccano, huggingface, jsonl, labelstudio, poleval, prodigy, records
from onoma.formats.rows import WriteOptions
from onoma.formats.source import Source
from onoma.runtime.paths import PathLike

Writer = Callable[[Iterable[Document], WriteOptions], Iterator[bytes]]


class Reader(NamedTuple):
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Corpus]
    encoding: Callable[[bytes], str | None] | None = None
    """Given a file's first bytes, it returns the encoding if the format fixes one."""


TEXT, LINES, CSV, PARQUET, JSONL = "text", "lines", "csv", "parquet", "jsonl"
WORKBOOK, DELA = "workbook", "dela"

SIGNATURES = {PARQUET: parquet.is_parquet, "spacy": docbin.is_docbin}
"""The binary formats, each with a test of a file's first bytes."""

READERS = {
    "spacy": Reader(docbin.recognises, docbin.read),
    "poleval": Reader(poleval.recognises, poleval.read),
    "labelstudio": Reader(labelstudio.recognises, labelstudio.read),
    "prodigy": Reader(prodigy.recognises, prodigy.read),
    "huggingface": Reader(huggingface.recognises, huggingface.read),
    "doccano": Reader(doccano.recognises, doccano.read),
    "jsonl": Reader(records.is_json, jsonl.read),
    "liner2": Reader(liner2.recognises, liner2.read),
    "ccl": Reader(ccl.recognises, ccl.read),
    "wic": Reader(wic.recognises, wic.read, wic.encoding_of),
    "wordpos": Reader(wordpos.recognises, wordpos.read),
    "conllu": Reader(conllu.recognises, conllu.read),
    "uner": Reader(uner.recognises, uner.read),
    "germeval": Reader(germeval.recognises, germeval.read),
    "conll": Reader(lambda source: True, conll.read),
}
"""The formats of labelled corpora. A file is in the first that recognises it."""
_ENCODING_TESTS = [reader.encoding for reader in READERS.values() if reader.encoding]

WRITERS: dict[str, Writer] = {
    "ccl": ccl.write,
    "conll": conll.write,
    "conllu": conllu.write,
    "csv": csv_records.write,
    "doccano": doccano.write,
    "germeval": germeval.write,
    "html": html.write,
    "huggingface": huggingface.write,
    "jsonl": jsonl.write,
    "labelstudio": labelstudio.write,
    "liner2": liner2.write,
    "prodigy": prodigy.write,
    "spacy": docbin.write,
}

BRAT = "brat"
"""brat is neither in READERS nor in WRITERS, because it is a folder and not a file."""
READABLE, WRITABLE = sorted([*READERS, BRAT]), sorted([*WRITERS, BRAT])
TAGGABLE = [TEXT, LINES, CSV, PARQUET, *READABLE]

INPUT_SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv"), CSV),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), WORKBOOK),
    ".dic": DELA,
}
"""The formats that are told by a file's name, since their content does not show them."""
_OUTPUT_SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json", ".txt", ""), "jsonl"),
    **dict.fromkeys((".conll", ".tsv", ".iob", ".iob2", ".bio"), "conll"),
    **dict.fromkeys((".html", ".htm"), "html"),
    **dict.fromkeys((".ccl", ".xml"), "ccl"),
    **{f".{name}": name for name in ("conllu", "csv", "spacy")},
}


def binary_format(first_bytes: bytes) -> str | None:
    for format, matches in SIGNATURES.items():
        if matches(first_bytes):
            return format
    return None


def required_encoding(first_bytes: bytes) -> str | None:
    """Return the encoding that a reader demands for a file that starts like this, if any does."""
    for encoding_of in _ENCODING_TESTS:
        if encoding := encoding_of(first_bytes):
            return encoding
    return None


def parse_name(name: str, valid: list[str], role: str) -> str:
    """Accept a format's name in any case and spelling, as `Label-Studio` for `labelstudio`."""
    plain = "".join(filter(str.isalnum, name.lower()))
    if plain not in valid:
        raise OnomaError(f'There is no {role} format "{name}". {choices(plain, valid)}')
    return plain


def require_columns(format: str | None, json_formats: Collection[str]) -> None:
    """Refuse a chosen column if the input is to be read in a format that has none."""
    if format not in (None, CSV, PARQUET, *json_formats):
        raise OnomaError(f"--column is for tables and JSON, but the input is read as {format}.")


def output_suffix(path: PathLike) -> str:
    """Return the suffix before any .gz, which is the only compression that is written."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def format_for(path: PathLike) -> str:
    """Return the format that the name of a file to be written asks for."""
    suffix = output_suffix(path)
    if suffix not in _OUTPUT_SUFFIXES:
        raise OnomaError(
            f'Cannot tell what to write in {path} from "{suffix}". End the name in .jsonl, .csv, '
            f".html or .conll, or name a format: {', '.join(WRITABLE)}."
        )
    return _OUTPUT_SUFFIXES[suffix]
