"""Changing how a finished model trades recall for precision, and which labels it gives."""

from copy import copy, deepcopy

from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.errors import OnomaError, choices
from onoma.mentions.coarse import COARSE_LABELS, coarse_label
from onoma.model.pipeline import Pipeline
from onoma.tagger.tagger import MAX_RECALL

_LABEL_SETS = ("all", "coarse")


def apply_settings(
    pipeline: Pipeline[Annotator],
    labels: str | None,
    min_confidence: float | None,
    recall: float | None,
) -> Pipeline[Annotator]:
    if labels not in (None, *_LABEL_SETS):
        raise OnomaError(f'There is no label set "{labels}". {choices(str(labels), _LABEL_SETS)}')
    pipeline = copy(pipeline)
    pipeline.card = deepcopy(pipeline.card)
    if labels == "coarse":
        pipeline = _with_coarse_labels(pipeline)
    if min_confidence is not None:
        if not 0 <= min_confidence <= 1:
            raise OnomaError(f"The least confidence is {min_confidence}. Expected 0 to 1.")
        selection = replace(pipeline.selection, min_confidence=float(min_confidence))
        pipeline = replace(pipeline, selection=selection)
    if recall is not None:
        if not abs(recall) <= MAX_RECALL:
            raise OnomaError(f"recall is {recall}. Expected -{MAX_RECALL} to {MAX_RECALL}.")
        taggers = (replace(level.tagger, recall=float(recall)) for level in pipeline.levels)
        levels = [
            replace(old, tagger=new) for old, new in zip(pipeline.levels, taggers, strict=True)
        ]
        pipeline = replace(pipeline, levels=levels)
    return pipeline


def rename_labels(pipeline: Pipeline[Annotator], names: dict[str, str]) -> Pipeline[Annotator]:
    """Return a pipeline that shows these labels under other names, or hides them."""
    labels = list(dict.fromkeys([*pipeline.labels, *filter(None, names.values())]))
    selection = replace(pipeline.selection, names=pipeline.selection.names | names)
    return replace(pipeline.with_labels(labels), selection=selection)


def _with_coarse_labels(pipeline: Pipeline[Annotator]) -> Pipeline[Annotator]:
    """Labels that the user's own rules add stay as they are."""
    forced = {number for rules in pipeline.overrides for number in rules.always.values()}
    names = {
        label: coarse_label(label) or (label if number in forced else "")
        for number, label in enumerate(pipeline.labels)
    }
    if not COARSE_LABELS.keys() & names.values():
        raise OnomaError(
            f"None of the model's labels ({', '.join(pipeline.shown_labels())}) is a known name "
            "for persons, places or organisations, so it has no coarse labels."
        )
    pipeline = rename_labels(pipeline, names)
    return replace(pipeline, selection=replace(pipeline.selection, flat=True))
