"""Word vectors in the text form of word2vec, fastText and GloVe."""

import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import webencodings

from onoma.annotators.vectors.compression import MOST_WORDS, word_table
from onoma.annotators.vectors.table import Table, read_table
from onoma.errors import OnomaError, OnomaWarning
from onoma.runtime import container
from onoma.runtime.arrays import Floats
from onoma.runtime.compression import unpacked
from onoma.text.language import Language
from onoma.text.strings import Strings
from onoma.text.words import normalised

_MOST_DIMENSIONS = 4096
_LONGEST_LINE = 32 * _MOST_DIMENSIONS
_HEADER = re.compile(r"(\d{1,12})[ \t]+(\d{1,9})")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ENTRY = re.compile(rf"[^ \t]+(?:[ \t]+{_NUMBER}){{8,}}")
_FAST_TEXT_MODEL = (793712314).to_bytes(4, "little")


def holds_vectors(path: Path) -> bool:
    """Whether a file is meant as vectors, usable or not, and not as running text."""
    with path.open("rb") as stream:
        head = unpacked(stream, str(path)).read(_LONGEST_LINE)
    first = webencodings.decode(head, "utf-8")[0].lstrip().partition("\n")[0].rstrip()
    is_binary = container.is_stored(head) or head.startswith(_FAST_TEXT_MODEL)
    return is_binary or bool(_HEADER.fullmatch(first) or _ENTRY.fullmatch(first))


def table_in(path: Path, language: Language) -> Table:
    """A saved table, or a text file's first MOST_WORDS words, taken to be in order of frequency."""
    with path.open("rb") as stream:
        if container.is_stored(stream.peek(16)):
            return read_table(path)
    entries = list(islice(_entries(path), MOST_WORDS))
    if len(entries) < 2:
        raise OnomaError(f"{path} has fewer than two vectors.")
    words, vectors = zip(*entries, strict=True)
    return word_table(normalised(Strings.of(words), language), np.array(vectors))


def _entries(path: Path) -> Iterator[tuple[str, Floats]]:
    size = promised = count = 0
    for number, line in _lines(path):
        # Only these divide: a word may hold any other white space.
        fields = list(filter(None, line.replace("\t", " ").split(" ")))
        if not size:
            header = _HEADER.fullmatch(" ".join(fields))
            promised, size = map(int, header.groups()) if header else (0, len(fields) - 1)
            if not 2 <= size <= _MOST_DIMENSIONS:
                raise _refusal(path, number, f"2 to {_MOST_DIMENSIONS}")
            if header:
                continue
        try:
            vector = np.array(fields[-size:], np.float64)
        except ValueError:
            raise _refusal(path, number, size) from None
        words, count = fields[:-size], count + 1
        too_many = len(words) > 1 and all(re.fullmatch(_NUMBER, word) for word in words[1:])
        too_few = len(fields) < size + (line[0] not in " \t")
        if too_many or too_few or not (abs(vector) < 1e9).all():
            raise _refusal(path, number, size)
        if len(words) == 1:  # GloVe has a few phrases, which no token can match
            yield words[0], vector.astype(np.float32)
    if count < promised:
        message = f"{path} has {count:,} vectors, and its first line says {promised:,}."
        warnings.warn(message, OnomaWarning, stacklevel=2)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are not blank. A word may hold a character that elsewhere ends a line."""
    number, rest = 0, ""
    with path.open("rb") as file:
        stream = unpacked(file, str(path))
        try:
            chunks = iter(lambda: stream.read(_LONGEST_LINE), b"")
            for text in webencodings.iter_decode(chunks, "utf-8", errors="strict")[0]:
                *lines, rest = (rest + text).split("\n")
                rows = enumerate(map(str.rstrip, lines), number + 1)
                yield from (row for row in rows if row[1])
                number += len(lines)
                if len(rest) > _LONGEST_LINE:
                    raise _refusal(path, number + 1, f"at most {_MOST_DIMENSIONS}")
        except UnicodeError:
            raise OnomaError(
                f"{path} is not UTF-8 text. Save it as that, or, if it is a binary model, use the "
                "vectors' text file, which often ends in .vec."
            ) from None
    if rest.strip():
        yield number + 1, rest.rstrip()


def _refusal(path: Path, number: int, size: object) -> OnomaError:
    return OnomaError(f"{path}:{number}: expected a word and {size} numbers, with spaces between.")
