"""The part-of-speech tagger that users call, and loading one by name or path."""

from collections.abc import Iterable
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from onoma.annotators.pos.stored import StoredTagger, read_stored
from onoma.document import Document
from onoma.languages import FOLDER
from onoma.model.base import StoredModel, read_named
from onoma.model.batching import annotate_group
from onoma.model.inputs import Group
from onoma.runtime.paths import PathLike
from onoma.runtime.threads import thread_count


class PosTagger(StoredModel):
    """Adds columns, such as parts of speech and lemmas, to documents."""

    def __init__(self, stored: StoredTagger, threads: int | None = None) -> None:
        super().__init__(stored.language, threads)
        self.stored = stored

    @property
    def columns(self) -> list[str]:
        """The names under which its results stand in a document's `columns`."""
        return self.stored.pos_tagger.attributes()

    @property
    def card(self) -> dict[str, Any]:
        """What it was trained on, and whatever else its maker wrote here before saving it."""
        return self.stored.card

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._to_bytes(), self._threads)

    def __repr__(self) -> str:
        return f"<onoma.PosTagger: {', '.join(self.columns)}>"

    @property
    def _content(self) -> object:
        return self.stored

    def _tag_group(self, group: Group, offset: int) -> list[Document]:
        layout, batch = annotate_group(group, self.language, annotators=())
        found: dict[str, list[str]] = {name: [] for name in self.columns}
        if len(batch):
            found = self.stored.pos_tagger.texts(batch)
        bounds = pairwise(layout.first_tokens.tolist())
        tagged = []
        for given, tokens, (first, last) in zip(
            group.documents or map(Document, group.texts),
            layout.tokens_by_text(),
            bounds,
            strict=True,
        ):
            columns = {name: values[first:last] for name, values in found.items()}
            tagged.append(replace(given, tokens=tokens, columns=(given.columns or {}) | columns))
        return tagged

    def _join_excerpts(self, document: Document, tagged: Iterable[Document]) -> Document:
        found: dict[str, list[str]] = {name: [] for name in self.columns}
        for excerpt in tagged:
            assert excerpt.columns
            for name, values in found.items():
                values += excerpt.columns[name]
        return replace(document, columns=(document.columns or {}) | found)


def ready_taggers() -> dict[str, Path]:
    """`de` for de/pos.onoma, and `am-hmm` for am/pos-hmm.onoma."""
    paths = FOLDER.glob("*/pos*.onoma")
    return dict(sorted((path.parent.name + path.stem.removeprefix("pos"), path) for path in paths))


def load_pos(tagger: PathLike, *, threads: int | None = None) -> PosTagger:
    """A ready part-of-speech tagger by its name, such as "de", or a file from `train_pos`."""
    thread_count(threads)
    return PosTagger(read_named(tagger, ready_taggers(), "tagger", read_stored), threads)


def _unpickled(data: bytes, threads: int | None) -> PosTagger:
    return PosTagger(read_stored(BytesIO(data), "The pickled tagger"), threads)
