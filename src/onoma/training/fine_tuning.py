"""Fine-tuning (`train --from`): what the new model takes over from the old one."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.annotators.overrides import ANY_LABEL, Override
from onoma.crf.online import Online
from onoma.features.batch import Spans
from onoma.model.nesting import Level
from onoma.model.pipeline import Pipeline
from onoma.model.recipe import recipe_of
from onoma.model.selection import Selection
from onoma.recipes.recipe import Recipe
from onoma.scoring.schemes import TagSet
from onoma.tagger.training import TaggerConfig
from onoma.tagger.warm_start import TaggerWarmStart

_MAX_RATE_SCALE_WITH_KEPT_LABELS = 0.15
"""The largest share of the recipe's learning rate for a network that has labels to preserve."""
_MIN_RATE_SCALE = 0.02
_TOKENS_FOR_FULL_RATE = 500_000
_MIN_DROPOUT = {"dropout": 0.35, "vector_dropout": 0.4}
"""A trained network overfits a small corpus sooner than a new one, so it needs more dropout."""
_MIN_TOKENS = 120_000
"""The fewest tokens to train on, over all epochs. A small corpus needs many to have an effect."""
_MAX_EPOCHS = 600


class WarmStart(NamedTuple):
    pipeline: Pipeline[Annotator]
    keep: bool
    """Whether to keep the old labels that the corpus lacks, and the levels deeper than it nests."""
    annotated: frozenset[str]
    """The corpus's own labels."""
    similar: dict[str, str]
    """For each new label, the old label that it resembles."""
    depths: int
    """How many levels of nesting the corpus annotates."""
    novelty: float
    """The share of the corpus's entities that the model misses."""

    def kept_labels(self, depth: int) -> set[str]:
        """The old labels that stay at this depth."""
        return {label for level in self._kept_level(depth) for label in level.tagger.tags.labels}

    def parent_labels(self, depth: int) -> set[str]:
        kept = self._kept_level(depth)
        return {label for level in kept for label in level.parent_labels(self.pipeline.labels)}

    def start(self, depth: int, tags: TagSet, spans: Spans) -> TaggerWarmStart | None:
        if depth >= len(self.pipeline.levels):
            return None
        network = recipe_of(self.pipeline).tagger_config(depth).network
        share = network.share if network else 0.0
        return TaggerWarmStart.of(
            self.pipeline.levels[depth].tagger, share, tags, self.similar, self.annotated, spans
        )

    def adapt_config(
        self, config: TaggerConfig, start: TaggerWarmStart, tokens: int
    ) -> TaggerConfig:
        """Set the network's rate, epochs and regularisation for fine-tuning.

        Weight decay is off if there are labels to keep, since it would make the model forget them.

        Adam takes full steps even where there is little to learn, and at the full rate would soon
        overwrite the network. So the rate is scaled down, unless the old model misses many of the
        corpus's entities or the corpus is large.
        """
        if not (network := config.network):
            return config
        if not start.tagger.network:
            # Beside kept labels, a pretrained network would give the new label to every name.
            pretrained = network.pretrained and not start.frozen.any()
            return config._replace(network=replace(network, pretrained=pretrained))
        scale = max(2 * self.novelty**2, tokens / _TOKENS_FOR_FULL_RATE, _MIN_RATE_SCALE)
        epochs = max(network.epochs, min(_MIN_TOKENS // max(tokens, 1), _MAX_EPOCHS))
        if start.frozen.any():
            scale = min(scale, _MAX_RATE_SCALE_WITH_KEPT_LABELS)
            network = replace(network, decay=0.0)
        else:
            dropouts = {key: max(getattr(network, key), x) for key, x in _MIN_DROPOUT.items()}
            network = replace(network, **dropouts)
        rate = network.rate * min(scale, 1)
        return config._replace(network=replace(network, rate=rate, epochs=epochs))

    def inherit(self, new: Pipeline[Annotator]) -> Pipeline[Annotator]:
        """Add the old model's inner levels, rules, label names and calibration to the new one."""
        old = self.pipeline
        forced = (old.labels[number] for rules in old.overrides for number in rules.always.values())
        labels = list(dict.fromkeys([*(old.labels if self.keep else ()), *new.labels, *forced]))
        levels = [_renumber_level(level, new.labels, labels) for level in new.levels]
        if self.keep:
            levels += [
                _renumber_level(level, old.labels, labels) for level in old.levels[len(levels) :]
            ]
        renames = inherited_renames(old, self.annotated) if self.keep else {}
        min_confidence = old.selection.min_confidence
        return replace(
            new,
            labels=labels,
            levels=levels,
            card={**new.card, "continued_from": old.card},
            overrides=[_renumber_rules(rules, old.labels, labels) for rules in old.overrides],
            curves=[*new.curves, *old.curves[len(new.curves) : len(levels)]],
            selection=Selection(renames, self.keep and old.selection.flat, min_confidence),
        )

    def _kept_level(self, depth: int) -> list[Level]:
        """Return the old level at this depth, in a list that is empty if there is none to keep."""
        return self.pipeline.levels[depth : depth + 1] if self.keep else []


def without_miss_cost(recipe: Recipe) -> Recipe:
    """A trained network already favours recall, so applying `miss_cost` again costs precision."""
    if not recipe.settings.network:
        return recipe
    keys = ["network", "trainer"] if isinstance(recipe.settings.trainer, Online) else ["network"]
    return recipe.changed(**{key: {"miss_cost": 0.0} for key in keys})


def inherited_renames(pipeline: Pipeline[Annotator], annotated: Collection[str]) -> dict[str, str]:
    """Return the old model's renames of labels, except for labels that the corpus itself uses."""
    return {own: name for own, name in pipeline.selection.names.items() if own not in annotated}


def check_recipe_extends(old: Recipe, new: Recipe) -> None:
    """Require that the new recipe keeps everything that the old weights depend on."""
    kept = {
        key: getattr(old.settings, key) == getattr(new.settings, key)
        for key in ("tokeniser", "scheme", "transitions")
    }
    kept["annotator"] = _starts_with(list(new.specs()), list(old.specs()))
    for depth, key in product((0, 1), ("features", "network")):
        before, after = old.tagger_config(depth), new.tagger_config(depth)
        holds = set(before.templates) <= set(after.templates)
        kept["inner_" * depth + key] = (
            holds if key == "features" else _extends_network(before, after)
        )
    for key in (key for key, holds in kept.items() if not holds):
        raise new.error_at(
            (key,),
            f'The model that is continued rests on its own "{key}". A recipe for it may add '
            "groups of features and [[extra_annotator]] tables, and change rates and epochs.",
        )


def _extends_network(before: TaggerConfig, after: TaggerConfig) -> bool:
    old, new = before.network, after.network
    if not (old and new):
        return old is new
    sizes = {(network.reach, network.word_units, network.hidden_units) for network in (old, new)}
    inputs = _starts_with(new.vectors, old.vectors) and set(old.attributes) <= set(new.attributes)
    return len(sizes) == 1 and inputs


def _starts_with(whole: Sequence[object], beginning: Sequence[object]) -> bool:
    return whole[: len(beginning)] == beginning


def _renumber_level(level: Level, old: Sequence[str], labels: list[str]) -> Level:
    return Level.of(level.tagger, level.parent_labels(old), labels)


def _renumber_rules(rules: Override, old: Sequence[str], labels: list[str]) -> Override:
    numbers = {n: labels.index(label) for n, label in enumerate(old) if label in labels}
    numbers[ANY_LABEL] = ANY_LABEL
    always, never = (
        {source: numbers[number] for source, number in side.items() if number in numbers}
        for side in (rules.always, rules.never)
    )
    return Override(always, never)
