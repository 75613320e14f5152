"""Reading text as it arrives, from a file or a pipe."""

import os
import select
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader, BytesIO, StringIO
from itertools import chain
from pathlib import Path
from typing import cast

import webencodings

from onoma.cli.outputs import STANDARD
from onoma.errors import OnomaError
from onoma.formats.json import records
from onoma.formats.opening import with_line_feeds
from onoma.formats.source import Source
from onoma.runtime.compression import require_holdable, rest_of
from onoma.runtime.decoding import codec, undecodable

_CHUNK = 1 << 18


@contextmanager
def opened(path: str) -> Iterator[tuple[BufferedReader, str]]:
    """A file or standard input, and its name for messages."""
    if path == STANDARD:
        yield cast(BufferedReader, sys.stdin.buffer), "<stdin>"
        return
    with Path(path).open("rb") as file:
        # A name that is not in the locale's encoding has to be made valid text.
        yield file, path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def seekable(stream: BufferedReader, name: str) -> BufferedReader | BytesIO:
    return stream if stream.seekable() else BytesIO(rest_of(stream, name))


class Blocks:
    """A text in runs of whole lines, of which the first is at hand. It can be read once."""

    def __init__(self, stream: BufferedReader, name: str, encoding: str | None) -> None:
        rest = _blocks(stream, name, encoding)
        number, self.head = next(rest, (1, ""))
        self.name = name
        self.numbered: Iterator[tuple[int, str]] = chain([(number, self.head)], rest)
        """Each run, after the number of its first line."""

    def start(self) -> Source:
        return Source(self.name, with_line_feeds(self.head))

    def lines(self) -> Iterator[str]:
        """With their ends."""
        return chain.from_iterable(StringIO(block, newline="") for _, block in self.numbered)

    def sources(self) -> Iterator[Source]:
        for line, block in self.numbered:
            yield Source(self.name, with_line_feeds(block), first_line=line)

    def whole(self) -> str:
        held, size = [], 0
        for _, block in self.numbered:
            require_holdable(size := size + len(block), self.name)
            held.append(block)
        return "".join(held)

    def record_runs(self) -> Iterable[Iterator[tuple[int, records.Record]]]:
        """JSON's objects: run by run if each has a line of its own, and else all in one."""
        if records.are_lines(self.start()):
            return map(records.in_lines, self.sources())
        return [records.records(Source(self.name, with_line_feeds(self.whole())))]


def _blocks(stream: BufferedReader, name: str, encoding: str | None) -> Iterator[tuple[int, str]]:
    number, waiting = 1, 0
    unfinished: list[str] = []
    try:
        chunks = iter(partial(stream.read1, _CHUNK), b"")
        for piece in webencodings.iter_decode(chunks, codec(encoding), errors="strict")[0]:
            if piece.count("\0") > max(len(piece) // 5, 1):
                raise OnomaError(
                    f"{name}:{number}: full of NUL bytes. It is a binary file, or UTF-16 without "
                    "a byte order mark, which needs --encoding utf-16-le."
                )
            finished, line_feed, rest = piece.rpartition("\n")
            if line_feed:
                yield number, "".join([*unfinished, finished, line_feed])
                number, waiting = number + piece.count("\n"), 0
                unfinished.clear()
            unfinished.append(rest)
            require_holdable(waiting := waiting + len(rest), f"{name}:{number}: the line")
    except UnicodeError as error:
        raise undecodable(error, name, number, encoding) from None
    last = "".join(unfinished)
    unfinished.clear()
    if last:
        yield number, last


def would_wait(stream: BufferedReader) -> bool:
    """Whether the next read may block. Windows cannot be asked."""
    if stream.seekable() and not stream.isatty():
        return False
    return os.name == "nt" or not select.select([stream], [], [], 0)[0]
