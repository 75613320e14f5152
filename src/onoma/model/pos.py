"""A part-of-speech tagger as its users hold it: text in, documents with columns out."""

import os
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, BinaryIO

from msgspec.structs import replace

from onoma.annotators.pos.stored import Stored, read_stored
from onoma.document import Document
from onoma.errors import OnomaError
from onoma.languages import FOLDER
from onoma.model.inputs import Group, Item, excerpts, groups
from onoma.model.sentences import batch_of
from onoma.runtime import container
from onoma.runtime.atomic import replacing
from onoma.runtime.paths import PathLike
from onoma.runtime.threads import in_order, thread_count
from onoma.text.tokeniser import divide


class PosTagger:
    """It never changes, so threads and processes may share it."""

    def __init__(self, stored: Stored, threads: int | None = None) -> None:
        self.stored, self._threads = stored, threads

    @property
    def columns(self) -> list[str]:
        """The names under which its results stand in a document's `columns`."""
        return self.stored.pos_tagger.attributes()

    @property
    def card(self) -> dict[str, Any]:
        """What it was trained on, and whatever else its maker wrote here before saving it."""
        return self.stored.card

    def __call__(self, item: Item) -> Document:
        """Tag a text, one sentence as a list of tokens, or a Document, which stays unchanged."""
        return self._tag(Group.of(item))[0]

    def pipe(self, items: Iterable[Item]) -> Iterator[Document]:
        """Tag many items, lazily and in order. Much faster than a call for each."""
        if isinstance(items, str | Document):
            raise TypeError("pipe takes many items. For one, call the tagger itself.")
        return chain.from_iterable(in_order(self._tag, groups(items), thread_count(self._threads)))

    def save(self, path: PathLike) -> None:
        with replacing(path) as stream:
            self.dump(stream)

    def dump(self, stream: BinaryIO) -> None:
        container.write(self.stored, stream)

    def __reduce__(self) -> tuple[Any, ...]:
        self.dump(stream := BytesIO())
        return _unpickled, (stream.getvalue(), self._threads)

    def __repr__(self) -> str:
        return f"<onoma.PosTagger: {', '.join(self.columns)}>"

    def _tag(self, group: Group) -> list[Document]:
        if group.is_one_long_text:
            return [self._tag_long(next(iter(group.documents), Document(group.texts[0])))]
        return self._tag_at_once(group)

    def _tag_at_once(self, group: Group) -> list[Document]:
        language = self.stored.language
        layout = group.layout(language)
        found: dict[str, list[str]] = {name: [] for name in self.columns}
        if len(layout.starts):
            found = self.stored.pos_tagger.texts(batch_of(layout, [], language, []))
        bounds = pairwise(layout.first_tokens.tolist())
        tagged = []
        for given, tokens, (first, last) in zip(
            group.documents or map(Document, group.texts), layout.divisions(), bounds, strict=True
        ):
            columns = {name: values[first:last] for name, values in found.items()}
            tagged.append(replace(given, tokens=tokens, columns=(given.columns or {}) | columns))
        return tagged

    def _tag_long(self, document: Document) -> Document:
        tokens = document.tokens or divide(document.text, self.stored.language)
        found: dict[str, list[str]] = {name: [] for name in self.columns}
        for _, excerpt in excerpts(document, tokens):
            columns = self._tag_at_once(Group.of(excerpt))[0].columns or {}
            for name, values in found.items():
                values += columns[name]
        return replace(document, tokens=tokens, columns=(document.columns or {}) | found)


def ready_taggers() -> dict[str, Path]:
    """`de` for de/pos.onoma, and `am-hmm` for am/pos-hmm.onoma."""
    paths = FOLDER.glob("*/pos*.onoma")
    return dict(sorted((path.parent.name + path.stem.removeprefix("pos"), path) for path in paths))


def load_pos(tagger: PathLike, *, threads: int | None = None) -> PosTagger:
    """A ready part-of-speech tagger by its name, such as "de", or a file from `train_pos`."""
    name, ready = os.fspath(tagger), ready_taggers()
    path = ready.get(tagger, Path(tagger)) if isinstance(tagger, str) else Path(tagger)
    if not path.exists() or path.is_dir():
        raise OnomaError(f'"{name}" is no tagger file and no ready tagger ({", ".join(ready)}).')
    thread_count(threads)
    with path.open("rb") as stream:
        return PosTagger(read_stored(stream, name), threads)


def _unpickled(data: bytes, threads: int | None) -> PosTagger:
    return PosTagger(read_stored(BytesIO(data), "The pickled tagger"), threads)
