"""Word vectors in the text form of word2vec, fastText and GloVe."""

import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from onoma.annotators.vectors.compression import MAX_WORDS, word_table
from onoma.annotators.vectors.table import Table, read_table
from onoma.errors import OnomaError, OnomaWarning
from onoma.formats.input_file import open_input
from onoma.runtime import container
from onoma.runtime.arrays import Floats
from onoma.runtime.decoding import decode
from onoma.text.language import Language
from onoma.text.strings import Strings
from onoma.text.words import normalise

_MOST_DIMENSIONS = 4096
_LONGEST_LINE = 32 * _MOST_DIMENSIONS
_HEADER = re.compile(r"(\d{1,12})[ \t]+(\d{1,9})")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ENTRY = re.compile(rf"[^ \t]+(?:[ \t]+{_NUMBER}){{8,}}")
_ENCODING_REMEDY = "save it as UTF-8, or for a binary model use its text file, often named .vec"
_FAST_TEXT_MODEL = (793712314).to_bytes(4, "little")


def holds_vectors(path: Path) -> bool:
    """Return whether a file is meant as vectors, even unusable ones, and not as running text."""
    with open_input(path) as file:
        head = file.read_start(_LONGEST_LINE)
    first = decode(head, file.name, errors="replace").lstrip().partition("\n")[0].rstrip()
    is_binary = container.is_stored(head) or head.startswith(_FAST_TEXT_MODEL)
    return is_binary or bool(_HEADER.fullmatch(first) or _ENTRY.fullmatch(first))


def read_vector_file(path: Path, language: Language) -> Table:
    """Read a saved table, or a text file's first MAX_WORDS words, which are the commonest."""
    with path.open("rb") as stream:
        if container.is_stored(stream.peek(16)):
            return read_table(path)
    entries = list(islice(_read_entries(path), MAX_WORDS))
    if len(entries) < 2:
        raise OnomaError(f"{path} has fewer than two vectors.")
    words, vectors = zip(*entries, strict=True)
    return word_table(normalise(Strings.of(words), language), np.array(vectors))


def _read_entries(path: Path) -> Iterator[tuple[str, Floats]]:
    size = promised = count = 0
    for number, line in _read_lines(path):
        # Only spaces and tabs divide fields, since a word may hold any other white space.
        fields = list(filter(None, line.replace("\t", " ").split(" ")))
        if not size:
            header = _HEADER.fullmatch(" ".join(fields))
            promised, size = map(int, header.groups()) if header else (0, len(fields) - 1)
            if not 2 <= size <= _MOST_DIMENSIONS:
                raise _line_error(path, number, f"2 to {_MOST_DIMENSIONS}")
            if header:
                continue
        try:
            vector = np.array(fields[-size:], np.float64)
        except ValueError:
            raise _line_error(path, number, size) from None
        words, count = fields[:-size], count + 1
        too_many = len(words) > 1 and all(re.fullmatch(_NUMBER, word) for word in words[1:])
        too_few = len(fields) < size + (line[0] not in " \t")
        if too_many or too_few or not (abs(vector) < 1e9).all():
            raise _line_error(path, number, size)
        if len(words) == 1:  # GloVe has a few phrases, which no token can match
            yield words[0], vector.astype(np.float32)
    if count < promised:
        message = f"{path} has {count:,} vectors, and its first line says {promised:,}."
        warnings.warn(message, OnomaWarning, stacklevel=2)


def _read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers."""
    with open_input(path, remedy=_ENCODING_REMEDY) as file:
        for number, line in enumerate(map(str.rstrip, file.lines()), 1):
            if len(line) > _LONGEST_LINE:
                raise _line_error(path, number, f"at most {_MOST_DIMENSIONS}")
            if line:
                yield number, line


def _line_error(path: Path, number: int, size: object) -> OnomaError:
    return OnomaError(f"{path}:{number}: expected a word and {size} numbers, with spaces between.")
