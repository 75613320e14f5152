"""The rows of a Parquet file, a batch at a time. It needs pyarrow."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

import msgspec

from onoma.errors import OnomaError
from onoma.formats.json.records import Record
from onoma.runtime.compression import max_decompressed_size, ratio_error
from onoma.runtime.extras import require_extra

_ROWS_AT_ONCE = 256
_BUFFER = 1 << 20


def is_parquet(head: bytes) -> bool:
    """A Parquet file starts with PAR1, and then with a page's header or the footer."""
    return head.startswith(b"PAR1\x15")


def open_table(stream: BinaryIO, name: str) -> Any:
    with require_extra("parquet", f"Reading {name}"):
        from pyarrow.parquet import ParquetFile

    with _explain_errors(name):
        table = ParquetFile(stream, buffer_size=_BUFFER, pre_buffer=False)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
    _require_within_ratio(size, stream.seek(0, 2), name)
    return table


def read_records(table: Any, name: str) -> Iterator[tuple[int, Record]]:
    """Yield each row with its number, which counts from 1."""
    number, size = 1, 0
    groups = map(table.metadata.row_group, range(table.num_row_groups))
    packed = sum(g.column(n).total_compressed_size for g in groups for n in range(g.num_columns))
    with _explain_errors(name):
        for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            # Repeated values are stored once, so only the rows themselves show their size.
            _require_within_ratio(size := size + max(batch.nbytes, len(batch)), packed, name)
            yield from enumerate(batch.to_pylist(), number)
            number += len(batch)


def huggingface_features(table: Any) -> Record:
    """Return each column's description, if Hugging Face's `datasets` wrote the file."""
    with suppress(LookupError, TypeError, ValueError, RecursionError):
        metadata = msgspec.json.decode(table.schema_arrow.metadata[b"huggingface"])
        return dict(metadata["info"]["features"])
    return {}


def _require_within_ratio(size: int, compressed_size: int, name: str) -> None:
    if size > max_decompressed_size(compressed_size):
        raise ratio_error(name, "If you trust it, save it as JSON Lines or CSV.")


@contextmanager
def _explain_errors(name: str) -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except (ArrowException, OSError, UnicodeError) as error:
        raise OnomaError(f"Cannot read {name} as Parquet: {error}") from None
