"""A checkpoint of the folds scored so far, from which an interrupted experiment can resume."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO

import xxhash

from onoma.errors import OnomaError
from onoma.experiments.scores import Fold
from onoma.runtime import container
from onoma.runtime.paths import PathLike

_DATA_KEY = "data"
_PUT = "INSERT OR REPLACE INTO onoma_journal VALUES (?, ?)"


def fingerprint(content: object) -> str:
    """Return a hash of anything that a model file could hold."""
    container.write(content, stream := BytesIO())
    return xxhash.xxh3_128_hexdigest(stream.getbuffer())


class Journal:
    """It is an SQLite file, so that it stays intact if the process is killed while writing."""

    def __init__(self, path: PathLike, data: str) -> None:
        """`data` is the fingerprint of everything that a score depends on, except the recipe."""
        self._path = os.fspath(path)
        with self._connect() as database:
            if not database.execute("SELECT name FROM sqlite_master").fetchall():
                database.execute("CREATE TABLE onoma_journal (key TEXT PRIMARY KEY, value BLOB)")
            if not database.execute(
                "SELECT 1 FROM onoma_journal WHERE key != ?", (_DATA_KEY,)
            ).fetchone():
                database.execute(_PUT, (_DATA_KEY, data.encode()))
        if self._value(_DATA_KEY) != data.encode():
            raise OnomaError(
                f"The journal {path} was made with other data, folds, scoring or another release. "
                "Repeat the first run's arguments, or delete it to start afresh."
            )

    def get(self, key: str) -> Fold | None:
        value = self._value(key)
        if value is None:
            return None
        return container.decode(container.read(BytesIO(zlib.decompress(value)), self._path), Fold)

    def put(self, key: str, fold: Fold) -> None:
        container.write(fold, stream := BytesIO())
        with self._connect() as database:
            database.execute(_PUT, (key, zlib.compress(stream.getbuffer())))

    def _value(self, key: str) -> bytes | None:
        with self._connect() as database:
            rows = database.execute("SELECT value FROM onoma_journal WHERE key = ?", (key,))
            return next((bytes(value) for (value,) in rows), None)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise OnomaError(
                f"Cannot use {self._path} as a journal: {error}. Name a new file."
            ) from None
