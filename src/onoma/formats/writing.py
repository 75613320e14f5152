"""Writing documents in any format."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, BinaryIO, NamedTuple

from onoma.document import Document
from onoma.errors import OnomaError
from onoma.formats import brat, csv_records, kinds, marked
from onoma.formats.rows import WriteOptions
from onoma.runtime.atomic import atomic_file, atomic_folder
from onoma.runtime.compression import compress_by_name
from onoma.runtime.paths import PathLike
from onoma.scoring.tags import scheme_named

MARKED = "marked"
"""The view for terminals. It cannot be read back, and so is not among the formats in `kinds`."""


class DocumentWriter(NamedTuple):
    write: Callable[[Iterable[Document]], None]
    """Call it once, with all the documents."""
    flush: Callable[[], None]


def write(
    documents: Iterable[Document] | Document,
    path: PathLike,
    *,
    format: str | None = None,
    scheme: str = "iob2",
    language: str | None = None,
    predicted: bool = False,
) -> None:
    """Write a file, or for brat a folder, that appears only once it is complete.

    Without a `format`, the name tells. `scheme` is for formats with tags. Where a format has
    tokens, a document without any is divided by the rules of `language`. `predicted` has Label
    Studio and Prodigy offer the entities for correction.
    """
    format = (
        kinds.parse_name(format, kinds.WRITABLE, "output") if format else kinds.format_for(path)
    )
    with open_writer(path, format, scheme=scheme, language=language, predicted=predicted) as writer:
        writer.write(_as_iterable(documents))


@contextmanager
def open_writer(path: PathLike, format: str, **options: Any) -> Iterator[DocumentWriter]:
    """Open a file, or for brat a folder, that appears once the block ends without an error.

    Entering fails at once if the path cannot be written. `options` are those of `dump`.
    """
    if format == kinds.BRAT:
        with atomic_folder(path) as folder:
            yield DocumentWriter(partial(brat.write, folder=folder), lambda: None)
        return
    with atomic_file(path) as file, compress_by_name(path, file) as stream:
        stream.write(csv_records.BYTE_ORDER_MARK if format == kinds.CSV else b"")
        yield stream_writer(stream, format, **options)


def stream_writer(stream: BinaryIO, format: str, **options: Any) -> DocumentWriter:
    if format == MARKED:
        return DocumentWriter(partial(marked.write, stream=stream), stream.flush)
    return DocumentWriter(partial(dump, stream=stream, format=format, **options), stream.flush)


def dump(
    documents: Iterable[Document] | Document,
    stream: IO[bytes],
    format: str = "jsonl",
    *,
    scheme: str = "iob2",
    language: str | None = None,
    predicted: bool = False,
) -> None:
    """Write to a binary stream. All formats but spaCy's hold one document in memory at a time."""
    format = kinds.parse_name(format, kinds.WRITABLE, "output")
    if format == kinds.BRAT:
        raise OnomaError("brat is a folder of files, and no stream. Name a folder to write.")
    options = WriteOptions(scheme_named(scheme), language, predicted)
    for piece in kinds.WRITERS[format](_as_iterable(documents), options):
        stream.write(piece)


def _as_iterable(documents: Iterable[Document] | Document) -> Iterable[Document]:
    return [documents] if isinstance(documents, Document) else documents
