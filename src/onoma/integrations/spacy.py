"""The spaCy component "onoma".

spaCy imports this module for every pipeline, so nothing heavy is imported until a model is needed.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from io import BytesIO
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

import onoma
from onoma.document import Entity, outermost
from onoma.errors import OnomaError
from onoma.runtime.extras import require_extra

with require_extra("spacy", "The spaCy component"):
    from spacy.language import Language
    from spacy.scorer import get_ner_prf
    from spacy.tokens import Doc, Span, SpanGroup
    from spacy.training import Example
    from spacy.util import filter_spans, minibatch

_MODEL_FILE = "model.onoma"
_TOKEN_ANNOTATIONS = ("TAG", "POS", "MORPH", "LEMMA", "DEP")


@Language.factory(
    "onoma",
    default_config={"model": None, "labels": None, "min_confidence": None},
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    retokenizes=True,
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def create(
    nlp: Language, name: str, model: str | None, labels: str | None, min_confidence: float | None
) -> "Component":
    return Component(name, model or nlp.lang or "", labels, min_confidence)


class Component:
    """Puts the outermost entities in `doc.ents`, and all of them in `doc.spans[name]`."""

    def __init__(
        self, name: str, source: str, labels: str | None, min_confidence: float | None
    ) -> None:
        self.name, self._source = name, source
        self._labels, self._min_confidence = labels, min_confidence

    @cached_property
    def _stored(self) -> "onoma.Model":
        # Loading is lazy, because `spacy.load` makes the component before it passes in the saved
        # model, and the configured file may no longer exist.
        return onoma.load(self._source)

    @cached_property
    def _tuned(self) -> "onoma.Model":
        return self._stored.tuned(labels=self._labels, min_confidence=self._min_confidence)

    @property
    def labels(self) -> tuple[str, ...]:
        try:
            return tuple(self._tuned.labels)
        except OnomaError:  # `spacy.load` reads the labels before it passes in the saved model
            return ()

    def __call__(self, doc: Doc) -> Doc:
        return _set_entities(doc, self._tuned(doc.text).entities, self.name)

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            # One thread, since spaCy's way to more cores is `n_process`.
            tagged = self._tuned.pipe([doc.text for doc in batch], threads=1)
            for doc, document in zip(batch, tagged, strict=True):
                yield _set_entities(doc, document.entities, self.name)

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._stored.dump(stream := BytesIO())
        return stream.getvalue()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        from onoma.model.pipeline import read_pipeline

        return self._set_model(onoma.Model(read_pipeline(BytesIO(data), "The pipeline's model")))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        self._stored.save(Path(path, _MODEL_FILE))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._set_model(onoma.load(Path(path, _MODEL_FILE)))

    def _set_model(self, model: "onoma.Model") -> Self:
        self._stored = model
        vars(self).pop("_tuned", None)
        return self


def _set_entities(doc: Doc, entities: list[Entity], key: str) -> Doc:
    misaligned = [entity for entity in entities if doc.char_span(entity.start, entity.end) is None]
    # Splitting would spoil what other components have attached to the tokens.
    if misaligned and not (
        doc.ents or doc.spans or any(map(doc.has_annotation, _TOKEN_ANNOTATIONS))
    ):
        _split_tokens(doc, {cut for entity in misaligned for cut in (entity.start, entity.end)})
    spans = [
        cast(Span, doc.char_span(entity.start, entity.end, entity.label, alignment_mode="expand"))
        for entity in entities
    ]
    attributes = {
        "scores": [entity.confidence for entity in entities],
        "depths": [entity.depth for entity in entities],
    }
    doc.spans[key] = SpanGroup(doc, name=key, spans=spans, attrs=attributes)
    # As with spaCy's own recogniser, the entities of earlier components stay.
    earlier = doc.ents
    taken = {index for span in earlier for index in range(span.start, span.end)}
    outer = map(dict(zip(entities, spans, strict=True)).__getitem__, outermost(entities))
    free = [span for span in outer if taken.isdisjoint(range(span.start, span.end))]
    # Two entities overlap if both were widened to the same token.
    doc.set_ents([*earlier, *filter_spans(free)])
    return doc


def _split_tokens(doc: Doc, cuts: set[int]) -> None:
    """Make a token begin or end at each of these character offsets."""
    sentence_starts = dict(doc.to_array(["IDX", "SENT_START"]).tolist())
    with doc.retokenize() as retokenizer:
        for token in doc:
            bounds = [0, *(i for i in range(1, len(token)) if token.idx + i in cuts), len(token)]
            if len(bounds) > 2:
                pieces = [token.text[start:end] for start, end in pairwise(bounds)]
                retokenizer.split(token, pieces, [(token, i) for i in range(len(pieces))])
    # Splitting derives the sentences anew from a parse, and there is none.
    restored = [sentence_starts.get(token.idx, 0) for token in doc]
    doc.from_array(["SENT_START"], np.array(restored, np.uint64))  # type: ignore[arg-type]


def _confidence(span: Span) -> float | None:
    """Look the span's confidence up in its span group.

    The scores are kept there because a group is serialised with the doc, and can hold two spans of
    the same extent.
    """
    for group in span.doc.spans.values():
        if "depths" in group.attrs:
            for index in range(bisect_left(group, span.start, key=attrgetter("start")), len(group)):
                if (other := group[index]).start != span.start:
                    break
                if (other.end, other.label) == (span.end, span.label):
                    return float(group.attrs["scores"][index])
    return None


Span.set_extension("onoma_confidence", getter=_confidence, force=True)
