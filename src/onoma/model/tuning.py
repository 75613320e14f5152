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
    parts: Pipeline[Annotator],
    labels: str | None,
    min_confidence: float | None,
    recall: float | None,
) -> Pipeline[Annotator]:
    if labels not in (None, *_LABEL_SETS):
        raise OnomaError(f'There is no label set "{labels}". {choices(str(labels), _LABEL_SETS)}')
    parts = copy(parts)
    parts.card = deepcopy(parts.card)
    if labels == "coarse":
        parts = _coarse(parts)
    if min_confidence is not None:
        if not 0 <= min_confidence <= 1:
            raise OnomaError(f"The least confidence is {min_confidence}. Expected 0 to 1.")
        selection = replace(parts.selection, min_confidence=float(min_confidence))
        parts = replace(parts, selection=selection)
    if recall is not None:
        if not abs(recall) <= MAX_RECALL:
            raise OnomaError(f"recall is {recall}. Expected -{MAX_RECALL} to {MAX_RECALL}.")
        taggers = (replace(level.tagger, recall=float(recall)) for level in parts.levels)
        levels = [replace(old, tagger=new) for old, new in zip(parts.levels, taggers, strict=True)]
        parts = replace(parts, levels=levels)
    return parts


def rename_labels(parts: Pipeline[Annotator], names: dict[str, str]) -> Pipeline[Annotator]:
    """Return a pipeline that shows these labels under other names, or hides them."""
    labels = list(dict.fromkeys([*parts.labels, *filter(None, names.values())]))
    selection = replace(parts.selection, names=parts.selection.names | names)
    return replace(parts.with_labels(labels), selection=selection)


def _coarse(parts: Pipeline[Annotator]) -> Pipeline[Annotator]:
    """Labels that the user's own rules add stay as they are."""
    forced = {number for rules in parts.overrides for number in rules.always.values()}
    names = {
        label: coarse_label(label) or (label if number in forced else "")
        for number, label in enumerate(parts.labels)
    }
    if not COARSE_LABELS.keys() & names.values():
        raise OnomaError(
            f"None of the model's labels ({', '.join(parts.shown_labels())}) is a known name for "
            "persons, places or organisations, so it has no coarse labels."
        )
    parts = rename_labels(parts, names)
    return replace(parts, selection=replace(parts.selection, flat=True))
