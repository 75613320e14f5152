"""JSON objects in and out: one a line, in an array, or indented one after another."""

import json
import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NoReturn, TypeVar

import msgspec
import numpy as np

from onoma.document import Document
from onoma.errors import OnomaError
from onoma.formats.source import DEEPEST, Source

Record = dict[str, Any]
NumberedRecords = Iterable[tuple[int, Record]]
"""Each record with the number of the line on which it starts."""
Shape = TypeVar("Shape")

_SAMPLED_RECORDS = 20
_START = re.compile(r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[?\s*\{\s*$|\[\s*$')
_SPACY_PAIR = re.compile(r"""["'],\s*\{\s*["']entities["']\s*:\s*\[""")
_SEPARATOR = re.compile(r"\s*(?:,\s*)?")
_NOT_BRACKETS_OR_QUOTES = bytes(set(range(256)) - set(b'"[]{}'))
_DEPTH_CHANGES = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)
# JSON allows these unescaped, but str.splitlines and some editors end a line at them.
_LINE_BREAKS = [(mark.encode(), b"\\u%04x" % ord(mark)) for mark in "\x85\u2028\u2029"]
_encode, _decode = msgspec.json.Encoder(enc_hook=str).encode, msgspec.json.Decoder().decode
# Unlike msgspec, it takes NaN, lone surrogates and bare tabs, and can stop inside a text.
_LENIENT = json.JSONDecoder(strict=False)


def is_json(source: Source) -> bool:
    return _START.match(next(source.lines(), (0, ""))[1].lstrip()) is not None


def is_json_lines(source: Source) -> bool:
    """Return whether each object has a line of its own, so that the file can be streamed."""
    lines = [line.strip() for _, line in islice(source.lines(), 2)]
    if not lines or lines[0] == "{" or not lines[0].startswith("{"):
        return not lines
    return lines[0].endswith("}") or lines[-1].startswith("{")


def read_records(source: Source) -> Iterator[tuple[int, Record]]:
    """Yield each object, and the line on which it starts."""
    return read_json_lines(source) if is_json_lines(source) else _read_json_sequence(source)


def read_json_lines(source: Source) -> Iterator[tuple[int, Record]]:
    for number, line in source.lines():
        if len(line) > 2 * DEEPEST and line.count("[") + line.count("{") > DEEPEST:
            require_shallow(source, number, line)
        try:
            record = _decode(line)
        except (ValueError, msgspec.DecodeError):
            try:
                record = _LENIENT.decode(line)
            except ValueError as error:
                raise _syntax_error(source, number, error) from None
        yield number, record if type(record) is dict else _refuse_non_object(source, number)


def sample_records(source: Source) -> list[Record]:
    """Return the first objects, to tell the format by, or none if they are in Onoma's format."""
    found: list[Record] = []
    if is_json(source):
        with suppress(OnomaError):
            found.extend(record for _, record in islice(read_records(source), _SAMPLED_RECORDS))
    if all(record.get("entities") == [] and "relations" not in record for record in found):
        return []
    return [] if any("start" in first_item(record, "entities") for record in found) else found


def first_item(record: Record, key: str) -> Record | list[Any]:
    """Return the first item of the list under the key, if that is an object or a list."""
    items = record.get(key)
    first = items[0] if isinstance(items, list) and items else None
    return first if isinstance(first, dict | list) else []


def convert_record(
    source: Source, line: int, record: Any, shape: type[Shape], example: str
) -> Shape:
    try:
        return msgspec.convert(record, shape, strict=False)  # This takes 3.0 and "3" for 3.
    except ValueError as error:
        raise source.error(line, f"{error}. A document is written as {example}") from None


def other_fields(record: Record, own: Container[str]) -> Record | None:
    """Return the fields outside `own`. An id that is no string is among them, to keep its type."""
    kept = {key: value for key, value in record.items() if key not in own}
    if isinstance(kept.get("id"), str):
        del kept["id"]
    return kept or None


def record_id(record: Record) -> str | None:
    name = record.get("id")
    return None if name is None else str(name)


def add_document_fields(record: Record, document: Document) -> Record:
    """Add the document's id and other fields. One whose name is taken becomes input_NAME."""
    if document.id is not None:
        record["id"] = document.id
    for key, value in document.fields.items() if document.fields else ():
        record[unique_name(key, record) if key in record and key != "id" else key] = value
    return record


def unique_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name = f"input_{name}"
    return name


def encode_line(value: object) -> bytes:
    try:
        line = _encode(value)
    except UnicodeEncodeError:  # The text has a lone surrogate.
        plain = msgspec.to_builtins(value, enc_hook=str)
        line = json.dumps(plain, separators=(",", ":")).encode()
    if 0xE2 in line or 0xC2 in line:
        for bare, escaped in _LINE_BREAKS:
            line = line.replace(bare, escaped)
    return line + b"\n"


def require_shallow(source: Source, line: int, text: str) -> None:
    data = text.encode(errors="replace")
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(data.translate(None, _NOT_BRACKETS_OR_QUOTES), np.uint8)
    outside_strings = ~np.logical_xor.accumulate(marks == ord('"'))
    if _DEPTH_CHANGES[marks[outside_strings]].cumsum(dtype=np.int32).max(initial=0) > DEEPEST:
        cause = f"the JSON nests more than {DEEPEST} deep, the limit"
        raise source.error(line, f"{cause}. Flatten it, or look for a missing quotation mark.")


def _read_json_sequence(source: Source) -> Iterator[tuple[int, Record]]:
    text = source.text.rstrip()
    position, line, counted = len(text) - len(text.lstrip()), source.first_line, 0
    in_array = text.startswith("[", position)
    position += in_array
    while True:
        position = _SEPARATOR.match(text, position).end()  # type: ignore[union-attr]
        if position == len(text) - in_array and text.endswith("]") == in_array:
            return
        line, counted = line + text.count("\n", counted, position), position
        try:
            record, position = _LENIENT.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            if isinstance(error, RecursionError):
                require_shallow(source, line, text[counted:])
            raise _syntax_error(source, getattr(error, "lineno", line), error) from None
        if text.count("[", counted, position) + text.count("{", counted, position) > DEEPEST:
            require_shallow(source, line, text[counted:position])
        yield line, record if type(record) is dict else _refuse_non_object(source, line)


def _refuse_non_object(source: Source, line: int) -> NoReturn:
    refuse_spacy_pairs(source)
    raise source.error(line, 'not a JSON object. Write each document as {"text": "..."}.')


def refuse_spacy_pairs(source: Source) -> None:
    if match := _SPACY_PAIR.search(source.text):
        raise source.error(
            source.first_line + source.text.count("\n", 0, match.start()),
            'these are spaCy\'s training pairs, [text, {"entities": spans}]. Write each on a line '
            'as {"text": text, "entities": spans}, or give a .spacy file.',
        )


def _syntax_error(source: Source, line: int, error: Exception) -> OnomaError:
    cause = str(error)
    if isinstance(error, json.JSONDecodeError):
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return source.error(line, f"not JSON: {cause}. Correct it, or export the file again.")
