"""Reading and writing files. Each format has a module, which converts to and from `Document`."""

from onoma.formats.documents import read_documents
from onoma.formats.kinds import READABLE, WRITABLE, format_for
from onoma.formats.reading import read, read_pair
from onoma.formats.writing import dump, write

__all__ = [
    "READABLE",
    "WRITABLE",
    "dump",
    "format_for",
    "read",
    "read_documents",
    "read_pair",
    "write",
]
