"""What the recogniser, the part-of-speech tagger and the grammar matcher have in common."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TypeVar

from msgspec.structs import replace

from onoma.document import Document
from onoma.errors import OnomaError
from onoma.model.inputs import Group, Item, excerpts, groups
from onoma.runtime import container
from onoma.runtime.atomic import atomic_file
from onoma.runtime.paths import PathLike
from onoma.runtime.threads import parallel_map, thread_count
from onoma.text.language import Language
from onoma.text.tokeniser import divide

Content = TypeVar("Content")


class TextModel(ABC):
    """Takes texts, and returns documents. It never changes, so threads may share it."""

    def __init__(self, language: Language, threads: int | None) -> None:
        self.language, self._threads = language, threads

    def __call__(self, item: Item) -> Document:
        """Tag a text, one sentence as a list of tokens, or a Document, which stays unchanged."""
        return self._tag(Group.of(item), self._threads)[0]

    def pipe(self, items: Iterable[Item], *, threads: int | None = None) -> Iterator[Document]:
        """Tag many items, lazily and in order. This is much faster than a call for each."""
        if isinstance(items, str | Document):
            raise TypeError("pipe takes many items. For one, call the model itself.")
        count = self._thread_count(threads)
        tagged = parallel_map(lambda group: self._tag(group, count), self._groups(items), count)
        return chain.from_iterable(tagged)

    @abstractmethod
    def _tag_group(self, group: Group, offset: int) -> list[Document]:
        """Tag the group as one batch. `offset` is where it starts in a longer text."""

    def _join_excerpts(self, document: Document, tagged: Iterable[Document]) -> Document:
        """Return a long document with the results of its excerpts."""
        entities = chain.from_iterable(excerpt.entities for excerpt in tagged)
        return replace(document, entities=list(entities))

    def _groups(self, items: Iterable[Item]) -> Iterator[Group]:
        return groups(items)

    def _thread_count(self, threads: int | None) -> int:
        return thread_count(self._threads if threads is None else threads)

    def _tag(self, group: Group, threads: int | None) -> list[Document]:
        if not group.is_one_long_text:
            return self._tag_group(group, 0)

        def tag(excerpt: tuple[int, Document]) -> Document:
            return self._tag_group(Group.of(excerpt[1]), excerpt[0])[0]

        document = next(iter(group.documents), Document(group.texts[0]))
        tokens = document.tokens or divide(document.text, self.language)
        tagged = parallel_map(tag, excerpts(document, tokens), thread_count(threads))
        return [self._join_excerpts(replace(document, tokens=tokens), tagged)]


class StoredModel(TextModel):
    """A model that is kept in one file.

    A pickle holds that file's bytes, and names the `_unpickled` function in its class's module.
    Users store pickles, so those functions must keep their names and modules.
    """

    @property
    @abstractmethod
    def _content(self) -> object:
        """The struct that the file holds."""

    def save(self, path: PathLike) -> None:
        """Write the model's one file. If that fails, whatever was at the path is still there."""
        with atomic_file(path) as stream:
            self.dump(stream)

    def dump(self, stream: BinaryIO) -> None:
        container.write(self._content, stream)

    def _to_bytes(self) -> bytes:
        self.dump(stream := BytesIO())
        return stream.getvalue()


def read_named(
    given: PathLike, ready: Mapping[str, Path], noun: str, read: Callable[[BinaryIO, str], Content]
) -> Content:
    """Read the ready model that has this name, or else the file at this path."""
    name = os.fspath(given)
    path = ready.get(given, Path(given)) if isinstance(given, str) else Path(given)
    if not path.exists() or path.is_dir():
        raise OnomaError(f'"{name}" is no {noun} file and no ready {noun} ({", ".join(ready)}).')
    with path.open("rb") as stream:
        return read(stream, name)
