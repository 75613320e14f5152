"""Scoring across domains, where the gold and the model name their types differently."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from operator import attrgetter
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from onoma.document import UNKNOWN, Corpus, Document, Entity
from onoma.errors import OnomaError, OnomaWarning, choices
from onoma.formats.corpora import Labelled, as_corpus, labels_in
from onoma.formats.nesting import assign_depths
from onoma.model.recogniser import Model
from onoma.runtime.decoding import read_text
from onoma.runtime.paths import PathLike
from onoma.scoring.metrics import Report, score

MappingRules = Mapping[str, str] | PathLike
"""Maps a label, or a pattern with `*`, to a label or O. A dict, "a=b,c=d" or a TOML file."""

_DROPPED = ("O", "")


class LabelMapping(NamedTuple):
    names: dict[str, str]
    """The name that each label is scored under. A label that is not here is not scored."""

    @classmethod
    def of(
        cls, rules: MappingRules, gold: Collection[str], *models: Collection[str]
    ) -> "LabelMapping":
        """Rename the labels of the gold and of the models alike.

        The rules' targets are scored, and so are the labels that all sides share after renaming.
        """
        table = read_rules(rules)
        labels = sorted({*gold, *(label for model in models for label in model)})
        names = {label: _rename(label, table) for label in labels}
        predictable = sorted({names[label] for model in models for label in model} - {*_DROPPED})
        for pattern, target in table.items():
            if not any(_matches(label, pattern) for label in labels):
                message = f'No label matches "{pattern}" of the mapping. {choices(pattern, labels)}'
                warnings.warn(message, OnomaWarning, stacklevel=3)
            elif target not in (*predictable, *_DROPPED):
                raise OnomaError(
                    f'The mapping has {pattern}={target}, but the model finds no "{target}". '
                    f"{choices(target, predictable)}"
                )
        sides = [{names[label] for label in side} for side in (gold, *models)]
        scored = (set.intersection(*sides) | set(table.values())) - {*_DROPPED}
        if not scored & sides[0]:
            raise OnomaError(
                f"The mapping leaves no gold entity to score. The gold has "
                f"{', '.join(sorted(gold))}, and the model {', '.join(predictable)}."
            )
        if unshared := [label for label in labels if names[label] not in (*scored, *_DROPPED)]:
            message = f"Not scored, as only one side has them: {', '.join(unshared)}."
            warnings.warn(message, OnomaWarning, stacklevel=3)
        return cls({label: name for label, name in names.items() if name in scored})

    def apply(self, documents: Iterable[Document]) -> Corpus:
        """Return relabelled copies.

        An entity whose parent is dropped moves up, and entities that become equal merge.
        """
        mapped, names = Corpus(), {**self.names, UNKNOWN: UNKNOWN}
        mapped.repairs = documents.repairs if isinstance(documents, Corpus) else 0
        for document in documents:
            kept: dict[tuple[int, int, str], Entity] = {}
            for entity in sorted(document.entities, key=attrgetter("depth")):
                if name := names.get(entity.label):
                    kept.setdefault((entity.start, entity.end, name), replace(entity, label=name))
            annotated = document.annotated and frozenset(
                filter(None, map(names.get, document.annotated))
            )
            mapped.append(
                replace(document, entities=assign_depths(kept.values()), annotated=annotated)
            )
        return mapped


def evaluate_mapped(
    model: Model, gold: Labelled, mapping: MappingRules, *, metric: str | None = None
) -> Report:
    """`onoma.evaluate`, after renaming the labels of both sides."""
    documents = as_corpus(gold)
    names = LabelMapping.of(mapping, labels_in(documents), model.labels)
    return score(names.apply(documents), names.apply(model.pipe(documents)), metric)


def read_rules(rules: MappingRules) -> dict[str, str]:
    if isinstance(rules, Mapping):
        return dict(rules)
    if isinstance(rules, str) and "=" in rules and not rules.endswith(".toml"):
        table: dict[str, str] = {}
        for pair in filter(str.strip, rules.split(",")):
            label, *target = map(str.strip, pair.split("="))
            if len(target) != 1 or table.setdefault(label, target[0]) != target[0]:
                raise OnomaError(f'"{pair}" in the mapping: expected OLD=NEW, once for each OLD.')
        return table
    text = read_text(rules)
    try:
        return msgspec.toml.decode(text, type=dict[str, str])
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise OnomaError(
            f'{rules}: not a label mapping: {error}. Expected lines such as city = "LOC".'
        ) from None


def _matches(label: str, pattern: str) -> bool:
    return label == pattern or fnmatchcase(label, pattern)


def _rename(label: str, table: Mapping[str, str]) -> str:
    """Apply the label's own rule, or else the first matching pattern. A target keeps its name."""
    if label in table or label in table.values():
        return table.get(label, label)
    return next((name for pattern, name in table.items() if _matches(label, pattern)), label)
