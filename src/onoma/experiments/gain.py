"""The information gain of each template, and pruning by it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from onoma.errors import OnomaError
from onoma.experiments import charts
from onoma.experiments.comparison import Comparison, compare
from onoma.experiments.results import Result
from onoma.experiments.study import Study
from onoma.experiments.variants import drop_templates, expand_templates
from onoma.features.templates import Template, TokenKeys
from onoma.recipes.recipe import Recipe
from onoma.runtime.arrays import Keys
from onoma.runtime.keys import key_of
from onoma.runtime.paths import PathLike
from onoma.runtime.tabulation import format_table
from onoma.scoring.schemes import TagSet
from onoma.training.gold import Gold

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HASH_MULTIPLIER = key_of("tag") | np.uint64(1)
"""It is odd, so that multiplying by it modulo 2**64 loses no information."""


@dataclass
class Gains(Result):
    recipe: Recipe
    entropy: float
    """The entropy of the tags in bits, which is the most that a template can gain."""
    bits: dict[Template, float]
    """The gain of each template at each of its offsets, best first."""
    comparison: Comparison | None = None
    """Compares the recipe with its pruned forms, if thresholds were given."""
    threshold: float = 0.0
    """The given threshold that scored best."""

    def pruned(self, threshold: float) -> Recipe:
        """The recipe without the templates that gain less than this."""
        if not threshold <= (most := max(self.bits.values())):
            raise OnomaError(
                f"No template gains {threshold:g} bits: the best has {most:.4g}. "
                "Lower the threshold."
            )
        return drop_templates(self.recipe, {t for t, bits in self.bits.items() if bits < threshold})

    def as_dict(self) -> dict[str, Any]:
        return {
            "entropy": self.entropy,
            "gains": {str(template): bits for template, bits in self.bits.items()},
            "pruning": self.comparison.as_dict() if self.comparison else None,
        }

    def figure(self) -> "Figure":
        rows: dict[str, dict[int, float]] = {}
        for template, bits in self.bits.items():
            first = template.offsets[0]
            parts = zip(template.attributes, template.offsets, strict=True)
            name = "/".join(f"{a}[{o - first:+}]" if o != first else a for a, o in parts)
            rows.setdefault(name, {})[first] = bits
        return charts.plot_heatmap(
            rows, f"Information gain in bits, of the tags' {self.entropy:.3g}"
        )

    def __str__(self) -> str:
        rows = [["template", "gain"], *([str(t), f"{bits:.8f}"] for t, bits in self.bits.items())]
        text = f"{format_table(rows)}\n\nIn bits. The tags' entropy is {self.entropy:.8f}."
        return f"{text}\n\n{self.comparison}" if self.comparison else text


def information_gain(
    study: Study, recipe: PathLike | Recipe = "default", thresholds: Iterable[float] = ()
) -> Gains:
    """H(tag) + H(value) - H(tag, value) over the tokens of the study's training corpus.

    For each threshold, the study also scores the recipe without the templates below it.
    """
    recipe = study.recipe(recipe)
    gold = study.annotate(recipe).gold
    tags = _tag_keys(gold)
    entropy, bits = _entropy(tags), {}
    for template in expand_templates(recipe):
        values = TokenKeys(template).extract(gold.batch)
        bits[template] = max(entropy + _entropy(values) - _entropy(values + tags), 0.0)
    gains = Gains(recipe, entropy, dict(sorted(bits.items(), key=lambda item: -item[1])))
    variants = {f"all {len(bits)} templates": recipe}
    thresholds = sorted(set(thresholds))
    for threshold in thresholds:
        pruned = gains.pruned(threshold)
        variants[f"{len(expand_templates(pruned))} that gain {threshold} or more"] = pruned
    if len(variants) > 1:
        gains.comparison = compare(study, variants)
        _, *scores = (scores.f1 for scores in gains.comparison.scores.values())
        gains.threshold = max(zip(scores, thresholds, strict=True))[1]
    return gains


def _tag_keys(gold: Gold) -> Keys:
    """Return one key for each token, which hashes its BIO tags at all depths."""
    tag_set, keys = TagSet("bio", tuple(gold.labels)), np.zeros(len(gold.batch), np.uint64)
    for spans in gold.levels:
        keys = (keys + tag_set.encode(*spans, len(keys)).astype(np.uint64)) * _HASH_MULTIPLIER
    return keys


def _entropy(keys: Keys) -> float:
    shares = np.unique_counts(keys).counts / len(keys)
    return float(-(shares * np.log2(shares)).sum())
