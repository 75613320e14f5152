"""Writing documents in any format."""

from collections.abc import Iterable
from typing import IO

from onoma.document import Document
from onoma.errors import OnomaError
from onoma.formats import brat, kinds, tabular
from onoma.formats.rows import Options
from onoma.runtime.atomic import new_folder, replacing
from onoma.runtime.compression import packed_as
from onoma.runtime.paths import PathLike
from onoma.scoring.tags import scheme_named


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
    format = kinds.named(format, kinds.WRITABLE, "output") if format else kinds.format_for(path)
    if format == kinds.BRAT:
        with new_folder(path) as folder:
            brat.write(_each(documents), folder)
        return
    with replacing(path) as file, packed_as(path, file) as stream:
        stream.write(tabular.SIGNATURE if format == "csv" else b"")
        dump(documents, stream, format, scheme=scheme, language=language, predicted=predicted)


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
    format = kinds.named(format, kinds.WRITABLE, "output")
    if format == kinds.BRAT:
        raise OnomaError("brat is a folder of files, and no stream. Name a folder to write.")
    options = Options(scheme_named(scheme), language, predicted)
    for piece in kinds.WRITERS[format](_each(documents), options):
        stream.write(piece)


def _each(documents: Iterable[Document] | Document) -> Iterable[Document]:
    return [documents] if isinstance(documents, Document) else documents
