"""What a model says about itself: its card, labels, recipe and strongest features."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import attrgetter
from typing import Any

from msgspec import Struct, json
from msgspec.structs import replace

from onoma.annotators.base import run_annotators
from onoma.document import Document
from onoma.model.inputs import Item
from onoma.model.pipeline import Highlight
from onoma.model.recogniser import Model
from onoma.model.selection import Selection
from onoma.training.gold import Gold
from onoma.training.highlights import add_highlights

_WIDTH = 100


class Inspection(Struct):
    card: dict[str, Any]
    labels: list[str]
    language: str | None
    columns: list[str]
    """The extra columns that its input must have."""
    recipe: dict[str, Any]
    features: list[Highlight]

    def __str__(self) -> str:
        about = {"labels": self.labels, "language": self.language, "columns": self.columns}
        lines = ["Card", *_outline({k: v for k, v in about.items() if v} | self.card, "  ")]
        lines += ["", "Recipe", *_outline(self.recipe, "  ")]
        for (label, depth), features in groupby(self.features, attrgetter("label", "depth")):
            lines += ["", f"Strongest features of {label}" + f", at depth {depth}" * bool(depth)]
            lines += [f"  {f.weight:+6.2f}  {f.position}  {f.name}" for f in features]
        return "\n".join(lines)


def inspect(model: Model, texts: Iterable[Item] | None = None) -> Inspection:
    """Describe a model.

    With `texts`, the features are the strongest of those that occur there, names included.
    """
    pipeline, features = model.parts, model.parts.highlights
    if texts is not None and pipeline.levels:
        unfiltered = Model(replace(pipeline, selection=Selection(), overrides=[], chunkers=[]))
        documents: list[Document] = list(unfiltered.pipe(texts))
        gold = Gold.of(documents, pipeline.language, pipeline.columns)
        features = []
        if len(gold.batch):
            run_annotators(pipeline.annotators, gold.batch)
            features = add_highlights(pipeline, gold, documents, common=False).highlights
    visible = [f for f in features if pipeline.levels and pipeline.selection.shown_as(f.label)]
    language = pipeline.language.code or None
    return Inspection(model.card, model.labels, language, pipeline.columns, model.recipe, visible)


def _outline(table: Mapping[Any, Any], indent: str) -> Iterator[str]:
    """Yield the lines of a nested table. Inner tables are indented, and long values wrapped."""
    for key, value in table.items():
        if isinstance(value, dict) and not all(isinstance(v, int | float) for v in value.values()):
            yield f"{indent}{key}:"
            yield from _outline(value, indent + "  ")
        elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
            for item in value:
                yield from _outline({key: item}, indent)
        elif isinstance(value, list) and any(" " in str(item) for item in value):
            yield f"{indent}{key}:"
            for item in value:
                yield from _wrap(f"- {_format_value(item)}", indent + "  ")
        else:
            yield from _wrap(f"{key}: {_format_value(value)}", indent)


def _wrap(text: str, indent: str) -> list[str]:
    return textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _format_value(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_format_value(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_format_value, value))
    return json.encode(value).decode() if isinstance(value, bool) else str(value)
