"""A model as its users hold it: text in, documents with entities out."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.document import Document, Entity
from onoma.errors import OnomaError
from onoma.languages import FOLDER
from onoma.mentions.coarse import coarse_label
from onoma.model.entities import entities_of
from onoma.model.inputs import Group, Item, excerpts, groups
from onoma.model.known import Known, completed, with_known
from onoma.model.pipeline import Pipeline, read_pipeline
from onoma.model.sentences import batch_of
from onoma.model.tuning import tuned
from onoma.runtime import container
from onoma.runtime.atomic import replacing
from onoma.runtime.paths import PathLike
from onoma.runtime.threads import in_order, thread_count
from onoma.tagger.tagger import whole_sentences
from onoma.text.language import Language
from onoma.text.layout import Layout
from onoma.text.tokeniser import divide


class Model:
    """A trained recogniser. It never changes, so threads and processes may share it."""

    def __init__(self, parts: Pipeline[Annotator], threads: int | None = None) -> None:
        self.parts, self._threads = parts, threads

    @property
    def labels(self) -> list[str]:
        return self.parts.shown_labels()

    @property
    def coarse(self) -> dict[str, str]:
        """PER, LOC or ORG, for each of its labels that is for proper names of such a kind."""
        return {label: coarse for label in self.labels if (coarse := coarse_label(label))}

    @property
    def language(self) -> Language:
        return self.parts.language

    @property
    def recipe(self) -> dict[str, Any]:
        """The content of the TOML that it was trained with."""
        return self.parts.recipe

    @property
    def card(self) -> dict[str, Any]:
        """What it was trained on, and whatever else its maker wrote here before saving it."""
        return self.parts.card

    def __call__(self, item: Item, *, known: Iterable[Known] | None = None) -> Document:
        """Tag a text, one sentence as a list of tokens, or a Document, which stays unchanged.

        The result has the `known` (start, end, label) spans, and no entity where a label is "O".
        """
        if known is not None:
            return next(self.complete([with_known(item, known, self.language)]))
        return self._tag(Group.of(item), self._threads)[0]

    def pipe(self, items: Iterable[Item], *, threads: int | None = None) -> Iterator[Document]:
        """Tag many items, lazily and in order. Much faster than a call for each."""
        if isinstance(items, str | Document):
            raise TypeError("pipe takes many items. For one, call the model itself.")
        count = thread_count(self._threads if threads is None else threads)
        tags = max((len(level.tagger.tags) for level in self.parts.levels), default=0)
        tagged = in_order(lambda group: self._tag(group, count), groups(items, tags), count)
        return chain.from_iterable(tagged)

    def complete(
        self, documents: Iterable[Document], *, threads: int | None = None
    ) -> Iterator[Document]:
        """Like `pipe`, but each document's own entities are known, and the rest adapts to them."""
        count = thread_count(self._threads if threads is None else threads)
        tagged = in_order(partial(completed, self.parts), groups(documents), count)
        return chain.from_iterable(tagged)

    def only(self, *names: str) -> "Model":
        """The model with only these of its finders: "crf", and its chunkers by their names."""
        return Model(self.parts.only(names), self._threads)

    def tuned(
        self,
        *,
        labels: str | None = None,
        min_confidence: float | None = None,
        recall: float | None = None,
    ) -> "Model":
        """The model with "coarse" labels, without doubtful entities, or keener to find some.

        `recall` is added to the score of each tag that is part of an entity.
        """
        return Model(tuned(self.parts, labels, min_confidence, recall), self._threads)

    def with_rules(
        self,
        *,
        always: Mapping[str, PathLike | Iterable[str]] | None = None,
        never: Mapping[str, PathLike | Iterable[str]] | PathLike | Iterable[str] | None = None,
        grammars: PathLike | Iterable[PathLike] = (),
        lists: Mapping[str, PathLike | Iterable[str]] | None = None,
        ignore_case: bool = False,
    ) -> "Model":
        """The model, overruled by names to tag `always` or `never`, and by grammars.

        Names are a file or the names themselves, by label. `lists` are for the grammars' @NAME.
        """
        from onoma.model.rules import amended  # tagging needs no compilers

        parts = amended(self.parts, always or {}, never or {}, grammars, lists or {}, ignore_case)
        return Model(parts, self._threads)

    def save(self, path: PathLike) -> None:
        """Write the model's one file. If that fails, whatever was at the path is still there."""
        with replacing(path) as stream:
            self.dump(stream)

    def dump(self, stream: BinaryIO) -> None:
        container.write(self.parts, stream)

    def __reduce__(self) -> tuple[Any, ...]:
        self.dump(stream := BytesIO())
        return _unpickled, (stream.getvalue(), self._threads)

    def __repr__(self) -> str:
        return f"<onoma.Model: {', '.join(self.labels)}>"

    def _tag(self, group: Group, threads: int | None) -> list[Document]:
        given = group.documents
        if group.is_one_long_text:
            return [self._tag_long(given[0] if given else Document(group.texts[0]), threads)]
        layout = group.layout(self.language)
        return group.tagged(layout, self._entities(layout, group, 0))

    def _tag_long(self, document: Document, threads: int | None) -> Document:
        def tag(excerpt: tuple[int, Document]) -> list[Entity]:
            group = Group.of(excerpt[1])
            return self._entities(group.layout(self.language), group, excerpt[0])[0]

        tokens = document.tokens or divide(document.text, self.language)
        found = in_order(tag, excerpts(document, tokens), thread_count(threads))
        return replace(document, entities=list(chain.from_iterable(found)), tokens=tokens)

    def _entities(self, layout: Layout, group: Group, offset: int) -> list[list[Entity]]:
        if not len(layout.starts):
            return [[] for _ in group.texts]
        batch = batch_of(layout, group.documents, self.language, self.parts.columns)
        self.parts.annotate(batch)
        found = self.parts.find(batch, whole_sentences(batch))
        return entities_of(found, self.parts.labels, layout, group.texts, offset)


def ready_models() -> dict[str, Path]:
    return {
        path.stem: path
        for path in sorted(FOLDER.glob("*/*.onoma"))
        if path.stem == path.parent.name
    }


def load(
    model: PathLike,
    *,
    labels: str | None = None,
    min_confidence: float | None = None,
    recall: float | None = None,
    threads: int | None = None,
) -> Model:
    """A ready model by its name, such as "de", or a model file. See also `Model.tuned`."""
    name, ready = os.fspath(model), ready_models()
    path = ready.get(model, Path(model)) if isinstance(model, str) else Path(model)
    if not path.exists() or path.is_dir():
        raise OnomaError(f'"{name}" is no model file and no ready model ({", ".join(ready)}).')
    thread_count(threads)
    with path.open("rb") as stream:
        return Model(tuned(read_pipeline(stream, name), labels, min_confidence, recall), threads)


def _unpickled(data: bytes, threads: int | None) -> Model:
    return Model(read_pipeline(BytesIO(data), "The pickled model"), threads)
