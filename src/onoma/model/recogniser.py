"""The named-entity recogniser that users call, and loading one by name or path."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

from onoma.annotators.base import Annotator
from onoma.document import Document
from onoma.features.batch import whole_sentences
from onoma.languages import FOLDER
from onoma.mentions.coarse import coarse_label
from onoma.model.base import StoredModel, read_named
from onoma.model.entities import entities_of
from onoma.model.inputs import Group, Item, groups
from onoma.model.known import Known, complete_documents, with_known
from onoma.model.pipeline import Pipeline, read_pipeline
from onoma.model.settings import apply_settings
from onoma.runtime.paths import PathLike
from onoma.runtime.threads import parallel_map, thread_count
from onoma.tagger.decoding import Decoder, viterbi_decoder


class Model(StoredModel):
    """A trained recogniser. It never changes, so threads and processes may share it."""

    def __init__(self, pipeline: Pipeline[Annotator], threads: int | None = None) -> None:
        super().__init__(pipeline.language, threads)
        self.parts = pipeline
        self._decoder: Decoder = viterbi_decoder

    @property
    def labels(self) -> list[str]:
        return self.parts.shown_labels()

    @property
    def coarse(self) -> dict[str, str]:
        """PER, LOC or ORG, for each of its labels that marks proper names of that kind."""
        return {label: coarse for label in self.labels if (coarse := coarse_label(label))}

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
        return super().__call__(item)

    def complete(
        self, documents: Iterable[Document], *, threads: int | None = None
    ) -> Iterator[Document]:
        """Like `pipe`, but each document's own entities are known, and the rest adapts to them."""
        count = self._thread_count(threads)
        tagged = parallel_map(partial(complete_documents, self.parts), groups(documents), count)
        return chain.from_iterable(tagged)

    def only(self, *names: str) -> "Model":
        """Return the model with only these components: "crf", or chunkers by their names."""
        return Model(self.parts.only(names), self._threads)

    def tuned(
        self,
        *,
        labels: str | None = None,
        min_confidence: float | None = None,
        recall: float | None = None,
    ) -> "Model":
        """Return the model with "coarse" labels, a minimum confidence, or a bias for recall.

        `recall` is added to the score of each tag that is part of an entity, so a positive value
        finds more entities.
        """
        return Model(apply_settings(self.parts, labels, min_confidence, recall), self._threads)

    def with_rules(
        self,
        *,
        always: Mapping[str, PathLike | Iterable[str]] | None = None,
        never: Mapping[str, PathLike | Iterable[str]] | PathLike | Iterable[str] | None = None,
        grammars: PathLike | Iterable[PathLike] = (),
        lists: Mapping[str, PathLike | Iterable[str]] | None = None,
        ignore_case: bool = False,
    ) -> "Model":
        """Return the model with rules that overrule it: names to always or never tag, and grammars.

        Names are a file or the names themselves, by label. `lists` are for the grammars' @NAME.
        """
        from onoma.model.rules import add_rules  # tagging needs no compilers

        pipeline = add_rules(
            self.parts, always or {}, never or {}, grammars, lists or {}, ignore_case
        )
        return Model(pipeline, self._threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._to_bytes(), self._threads)

    def __repr__(self) -> str:
        return f"<onoma.Model: {', '.join(self.labels)}>"

    @property
    def _content(self) -> object:
        return self.parts

    def _groups(self, items: Iterable[Item]) -> Iterator[Group]:
        return groups(
            items, max((len(level.tagger.tags) for level in self.parts.levels), default=0)
        )

    def _tag_group(self, group: Group, offset: int) -> list[Document]:
        layout, batch = self.parts.prepare(group)
        found = self.parts.find(batch, whole_sentences(batch), self._decoder)
        return group.tagged(
            layout, entities_of(found, self.parts.labels, layout, group.texts, offset)
        )


def with_decoder(model: Model, decoder: Decoder) -> Model:
    """Return the model with another way to choose spans, such as redaction's.

    Saving, pickling and copying drop the decoder, as do `tuned`, `only` and `with_rules`.
    `complete` and calls with `known` spans use a decoder of their own.
    """
    other = Model(model.parts, model._threads)
    other._decoder = decoder
    return other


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
    thread_count(threads)
    pipeline = read_named(model, ready_models(), "model", read_pipeline)
    return Model(apply_settings(pipeline, labels, min_confidence, recall), threads)


def _unpickled(data: bytes, threads: int | None) -> Model:
    return Model(read_pipeline(BytesIO(data), "The pickled model"), threads)
