"""From a file's bytes to a `Source`."""

import codecs
import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from onoma.errors import OnomaError
from onoma.formats import docbin, parquet, wic
from onoma.formats.columns.spreadsheet import csv_to_tsv
from onoma.formats.source import Finding, Source, quoted
from onoma.runtime.decoding import decode

_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Reading(NamedTuple):
    """How to read a corpus: the options of `onoma.read`."""

    format: str | None = None
    strict: bool = False
    ignore: str | None = None
    sentence_end: str | None = None
    encoding: str | None = None
    tags: Sequence[str] | None = None
    findings: list[Finding] | None = None
    """If given, it collects the faults that a reader can read past."""

    def source(self, data: bytes, name: str) -> Source:
        patterns = _compiled(self.ignore, "ignore"), _compiled(self.sentence_end, "sentence end")
        source = Source(name, "", self.strict, *patterns, self.tags, self.findings)
        if is_binary(data):
            return source._replace(data=data)
        encoding = "latin-1" if wic.is_published_sera(data) else self.encoding
        text = decode(data, name, encoding)
        if encoding is None and not data.startswith(_ORDER_MARKS) and b"\r" not in data:
            return source._replace(text=text, data=data)
        return source._replace(text=with_line_feeds(text))

    @contextmanager
    def opened(self, data: bytes, name: str) -> Iterator[Source]:
        source = self.source(data, name)
        # A corpus is very many objects and no garbage, so looking for some would only take time.
        collecting = gc.isenabled()
        gc.disable()
        try:
            yield csv_to_tsv(source)
        except OnomaError:
            if (place := source.text.find("\0")) < 0:
                raise
            raise source.error(
                source.text.count("\n", 0, place) + 1,
                "there is a NUL byte, so this is a binary file, or UTF-16 without a byte order "
                "mark; save it as UTF-8, or name its encoding, as in --encoding utf-16-le.",
            ) from None
        finally:
            if collecting:
                gc.enable()


def is_binary(head: bytes) -> bool:
    return docbin.is_docbin(head) or parquet.is_parquet(head)


def with_line_feeds(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if "\r" in text:  # old Mac line ends, or Windows ones that were converted twice
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text


def _compiled(pattern: str | None, role: str) -> re.Pattern[str] | None:
    try:
        return re.compile(pattern) if pattern else None
    except re.error as error:
        cause = f"is not a regular expression: {error}."
        raise OnomaError(f"The {role} pattern {quoted(pattern or '')} {cause}") from None
