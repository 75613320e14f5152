"""Explaining what the stages after the CRF did to a span: chunkers, selection and overrides."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from onoma.analysis.explain.attribution import Contribution
from onoma.annotators.base import Annotator
from onoma.annotators.overrides import ANY_LABEL, Override
from onoma.features.batch import Batch, Spans, whole_sentences
from onoma.mentions.coarse import HIDDEN
from onoma.model.nesting import EntityArrays
from onoma.model.pipeline import Pipeline
from onoma.model.selection import Selection


def rule_decisions(
    pipeline: Pipeline[Annotator], batch: Batch, first: int, last: int, words: Sequence[str]
) -> Iterator[Contribution]:
    """Yield the decisions about these tokens, in order of precedence. They have no amount."""

    def touching(spans: Spans) -> list[str]:
        ranges = zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
        return [" ".join(words[start:end]) for start, end in ranges if start < last and first < end]

    whole, span = whole_sentences(batch), Spans(*np.array([[first], [last], [0]], np.int32))
    for override in reversed(pipeline.overrides):
        for source, label in override.never.items():
            alone = Override({}, {source: ANY_LABEL})
            if not len(alone.apply(span, np.ones(1, np.float32), batch, whole)[1]):
                kind = "an entity" if label == ANY_LABEL else pipeline.labels[label]
                yield Contribution(f"a list says that this is never {kind}", "override", 0.0)
        for source, label in override.always.items():
            rule = source.split("_", 2)[2:]  # as model/rules.py names them
            who = f"the rule {rule[0]}" if rule else "a list"
            for text in touching(batch.spans[source]):
                name = f'{who} says that "{text}" is always {pipeline.labels[label]}'
                yield Contribution(name, "override", 0.0)
    for reason in _selected(pipeline, batch, first, last):
        yield Contribution(reason, "selection", 0.0)
    for chunker in pipeline.chunkers:
        for source, label in chunker.label_numbers(pipeline.labels).items():
            for spans in chunker.chunks(batch, {source: label}, whole):
                for text in touching(spans):
                    name = (
                        f'{chunker.name} takes "{text}" for {pipeline.labels[label]}, by {source}'
                    )
                    yield Contribution(name, "chunker", 0.0)


def _selected(pipeline: Pipeline[Annotator], batch: Batch, first: int, last: int) -> Iterator[str]:
    """What the selection does to each entity that has this extent."""

    def found(selection: Selection) -> list[tuple[str, float]]:
        every: EntityArrays = replace(pipeline, selection=selection, overrides=[]).find(
            batch, whole_sentences(batch)
        )
        own = (every.starts == first) & (every.ends == last)
        labels = [pipeline.labels[label] for label in every.labels[own]]
        return list(zip(labels, every.confidences[own].tolist(), strict=True))

    selection = pipeline.selection
    kept = found(selection)
    for label, confidence in found(Selection()):
        shown = selection.shown_as(label)
        if shown == HIDDEN:
            yield f"{label} was found, but that label is not shown"
        elif (shown, confidence) in kept:
            if shown != label:
                yield f"{label} is shown as {shown}"
        elif confidence < selection.min_confidence:
            least = selection.min_confidence
            yield f"{label} was found with confidence {confidence:.4f}, below the least of {least}"
        else:
            yield f"{label} was found, but is not shown inside another entity"
