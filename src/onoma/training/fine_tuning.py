"""Continuing a model: what it passes on to the one that is trained from it."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.annotators.overrides import ANY_LABEL, Override
from onoma.crf.online import Online
from onoma.model.nesting import Level
from onoma.model.pipeline import Pipeline
from onoma.model.recipe import recipe_of
from onoma.model.selection import Selection
from onoma.recipes.recipe import Recipe
from onoma.scoring.schemes import TagSet
from onoma.tagger.training import Design
from onoma.tagger.warm_start import TaggerWarmStart

_GUARDED_RATE = 0.15
"""The share of the recipe's rate at which a network learns if it has labels to preserve."""
_LOWEST_RATE = 0.02
_TOKENS_FOR_FULL_RATE = 500_000
_LEAST_DROPOUT = {"dropout": 0.35, "vector_dropout": 0.4}
"""A trained network fits a small corpus sooner than a new one does."""
_FEWEST_TOKENS = 120_000
"""Over all epochs. A few sentences need many passes to outweigh what the network has learnt."""
_MOST_EPOCHS = 600


class WarmStart(NamedTuple):
    parts: Pipeline[Annotator]
    keep: bool
    """Whether the labels that the corpus lacks stay, and the levels deeper than it nests."""
    annotated: frozenset[str]
    """The corpus's own labels."""
    likes: dict[str, str]
    """The old label that a new one resembles."""
    depths: int
    """How many levels the corpus has something to say about."""
    novelty: float
    """The share of the corpus's entities that the model misses."""

    def tagged(self, depth: int) -> set[str]:
        """The old labels that stay at this depth."""
        return {label for level in self._kept(depth) for label in level.tagger.tags.labels}

    def hosts(self, depth: int) -> set[str]:
        numbers = (n for level in self._kept(depth) for n in np.flatnonzero(level.hosts))
        return {self.parts.labels[number] for number in numbers}

    def start(self, depth: int, tags: TagSet) -> TaggerWarmStart | None:
        if depth >= len(self.parts.levels):
            return None
        network = recipe_of(self.parts).design(depth).network
        share = network.share if network else 0.0
        return TaggerWarmStart.of(
            self.parts.levels[depth].tagger, share, tags, self.likes, self.annotated
        )

    def adapted(self, design: Design, start: TaggerWarmStart, tokens: int) -> Design:
        """With labels to preserve there is no decay, which would wear them away.

        Adam takes full steps even where there is little to learn, and at the full rate would soon
        overwrite the network. So the rate goes by how new the corpus is, or else by how large.
        """
        if not (network := design.network):
            return design
        pace = max(2 * self.novelty**2, tokens / _TOKENS_FOR_FULL_RATE, _LOWEST_RATE)
        epochs = max(network.epochs, min(_FEWEST_TOKENS // max(tokens, 1), _MOST_EPOCHS))
        if start.untaught.any():
            pace, network = min(pace, _GUARDED_RATE), replace(network, decay=0.0)
        else:
            dropouts = {key: max(getattr(network, key), x) for key, x in _LEAST_DROPOUT.items()}
            network = replace(network, **dropouts)
        rate = network.rate * min(pace, 1)
        return design._replace(network=replace(network, rate=rate, epochs=epochs))

    def handed_on(self, new: Pipeline[Annotator]) -> Pipeline[Annotator]:
        """The trained parts with the old model's inner levels, rules, names and calibration."""
        old = self.parts
        forced = (old.labels[number] for rules in old.overrides for number in rules.always.values())
        labels = list(dict.fromkeys([*(old.labels if self.keep else ()), *new.labels, *forced]))
        levels = [_renumbered(level, new.labels, labels) for level in new.levels]
        if self.keep:
            levels += [
                _renumbered(level, old.labels, labels) for level in old.levels[len(levels) :]
            ]
        names = names_of(old, self.annotated) if self.keep else {}
        least = old.selection.min_confidence
        return replace(
            new,
            labels=labels,
            levels=levels,
            card={**new.card, "continued_from": old.card},
            overrides=[_rules(rules, old.labels, labels) for rules in old.overrides],
            curves=[*new.curves, *old.curves[len(new.curves) : len(levels)]],
            selection=Selection(names, self.keep and old.selection.flat, least),
        )

    def _kept(self, depth: int) -> list[Level]:
        return self.parts.levels[depth : depth + self.keep]


def without_margins(recipe: Recipe) -> Recipe:
    """A trained network already leans to recall. Its `miss_cost` again would cost precision."""
    if not recipe.settings.network:
        return recipe
    keys = ["network", "trainer"] if isinstance(recipe.settings.trainer, Online) else ["network"]
    return recipe.changed(**{key: {"miss_cost": 0.0} for key in keys})


def names_of(parts: Pipeline[Annotator], annotated: Collection[str]) -> dict[str, str]:
    """The labels that the model shows under another name, unless the corpus itself has them."""
    return {own: name for own, name in parts.selection.names.items() if own not in annotated}


def check_continuable(old: Recipe, new: Recipe) -> None:
    """Require that all that the old recipe's weights rest on is still there."""
    kept = {
        key: getattr(old.settings, key) == getattr(new.settings, key)
        for key in ("tokeniser", "scheme", "transitions")
    }
    kept["annotator"] = _begins(list(new.specs()), list(old.specs()))
    for depth, key in product((0, 1), ("features", "network")):
        before, after = old.design(depth), new.design(depth)
        holds = set(before.templates) <= set(after.templates)
        kept["inner_" * depth + key] = holds if key == "features" else _grows(before, after)
    for key in (key for key, holds in kept.items() if not holds):
        raise new.mistake(
            (key,),
            f'The model that is continued rests on its own "{key}". A recipe for it may add '
            "groups of features and [[extra_annotator]] tables, and change rates and epochs.",
        )


def _grows(before: Design, after: Design) -> bool:
    old, new = before.network, after.network
    if not (old and new):
        return old is new
    sizes = {(network.reach, network.word_units, network.hidden_units) for network in (old, new)}
    inputs = _begins(new.vectors, old.vectors) and set(old.attributes) <= set(new.attributes)
    return len(sizes) == 1 and inputs


def _begins(whole: Sequence[object], beginning: Sequence[object]) -> bool:
    return whole[: len(beginning)] == beginning


def _renumbered(level: Level, old: Sequence[str], labels: list[str]) -> Level:
    hosts = {old[number] for number in np.flatnonzero(level.hosts).tolist()}
    return Level.of(level.tagger, hosts, labels)


def _rules(rules: Override, old: Sequence[str], labels: list[str]) -> Override:
    numbers = {n: labels.index(label) for n, label in enumerate(old) if label in labels}
    numbers[ANY_LABEL] = ANY_LABEL
    always, never = (
        {source: numbers[number] for source, number in side.items() if number in numbers}
        for side in (rules.always, rules.never)
    )
    return Override(always, never)
