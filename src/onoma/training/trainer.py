"""A recipe with its resources built, and fitting a model's levels on it."""

import functools
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.annotators.base import Annotator, BuildContext
from onoma.crf.lattice import token_count
from onoma.document import Document
from onoma.errors import OnomaError, OnomaWarning
from onoma.formats.corpora import labels_in
from onoma.model.calibration import Curve, fit_curves
from onoma.model.chunking import check_chunkers
from onoma.model.nesting import EntityArrays, Level, Parents, find_nested
from onoma.model.pipeline import Pipeline
from onoma.model.recipe import recipe_of
from onoma.recipes.columns import numbered_columns
from onoma.recipes.recipe import Recipe
from onoma.runtime.paths import PathLike
from onoma.scoring.schemes import TagSet
from onoma.tagger.training import train_tagger
from onoma.text.language import Language
from onoma.training.augmentation import with_swaps
from onoma.training.fine_tuning import WarmStart
from onoma.training.gold import Gold
from onoma.training.samples import (
    hosts_at,
    labels_at,
    numbers_of,
    sample_of,
    single_token_leaf_labels,
)

Progress = Callable[[str, float, float], None]
"""Told a stage's name, how much of it is done, and of how much."""


class Trainer(NamedTuple):
    """A recipe with its resources built. Experiments fit many models on one."""

    recipe: Recipe
    language: Language
    annotators: list[Annotator]
    columns: list[str]

    @classmethod
    def of(
        cls,
        recipe: Recipe,
        documents: Sequence[Document],
        language: Language,
        resources: PathLike | None = None,
        earlier: Pipeline[Annotator] | None = None,
    ) -> "Trainer":
        """An earlier model, whose recipe this one extends, supplies what it has already built."""
        if resources is not None and not Path(resources).is_dir():
            raise OnomaError(f"The resources folder {resources} is not there.")
        if recipe.settings.tokeniser == "coarse":
            language = replace(language, fine_grained=False)
        folders = [Path(resources)] if resources is not None else []
        folders += [source.path.parent for source in recipe.sources]
        columns = list(dict.fromkeys(name for d in documents for name in d.columns or ()))
        columns += numbered_columns(recipe, columns)
        context = BuildContext(language, folders, columns=columns)
        context.built += earlier.annotators if earlier else ()
        done = len(list(recipe_of(earlier).specs())) if earlier else 0
        for spec in list(recipe.specs())[done:]:
            context.built.append(spec.build(context))
        written = [name for annotator in context.built for name in annotator.attributes()]
        forms = [name for annotator in context.built for name in annotator.forms()]
        vectors = [name for annotator in context.built for name in annotator.vectors()]
        recipe.check_attributes(list(dict.fromkeys([*written, *columns])), forms, vectors)
        if recipe.settings.chunker:
            matched = [name for annotator in context.built for name in annotator.spans()]
            check_chunkers(
                recipe, matched, labels_in(documents).union(earlier.labels if earlier else ())
            )
        if context.lacked:
            lacked = ", ".join(context.lacked)
            message = f"Training without the optional {lacked}. --resources DIR supplies them."
            warnings.warn(message, OnomaWarning, stacklevel=3)
        read = recipe.attributes().union(*(annotator.reads() for annotator in context.built))
        needed = [name for name in columns if name in read and name not in written]
        return cls(recipe, language, context.built, needed)

    def gold(self, documents: Sequence[Document]) -> Gold:
        """The documents as annotated arrays."""
        gold = Gold.of(documents, self.language, self.columns)
        for annotator in self.annotators:
            annotator.annotate(gold.batch)
        return gold

    def fit(
        self,
        gold: Gold,
        dev: Gold | None = None,
        threads: int = 1,
        progress: Progress | None = None,
        warm_start: WarmStart | None = None,
    ) -> Pipeline[Annotator]:
        """Each inner level learns inside the true entities of the level above."""
        counts = [len(spans.starts) for spans in gold.levels if len(spans.starts)]
        if not counts:
            raise OnomaError("The training data has no entities.")
        depths = min(len(counts), warm_start.depths) if warm_start else len(counts)
        inherited = [warm_start.tagged(depth) if warm_start else set() for depth in range(depths)]
        labels = sorted(set(gold.labels).union(*inherited))
        levels: list[Level] = []
        hosts: set[str] = set()
        swaps = self.recipe.settings.swap_names
        taught = with_swaps(gold, self.recipe.attributes()) if swaps else gold
        for depth in range(depths):
            own = tuple(sorted(labels_at(gold, depth) | inherited[depth]))
            tags, design = TagSet(self.recipe.settings.scheme, own), self.recipe.design(depth)
            start = warm_start.start(depth, tags) if warm_start else None
            sample = sample_of(taught, depth, tags, hosts)
            if warm_start and start:
                design = warm_start.adapted(design, start, token_count(sample.sequences))
            stage = f"Training, depth {depth}" if depth else "Training"
            tagger = train_tagger(
                tags,
                design,
                sample,
                sample_of(dev, depth, tags, hosts) if dev and depth < len(dev.levels) else None,
                threads,
                functools.partial(progress or (lambda *_: None), stage),
                start,
            )
            hosts = hosts_at(gold, depth) | (warm_start.hosts(depth) if warm_start else set())
            levels.append(level := Level.of(tagger, hosts, labels))
            if hosts and not warm_start:  # which spares most sentences the next level
                level.hosts[numbers_of(single_token_leaf_labels(gold, depth), labels)] *= 2
        card = {
            "recipe": Path(self.recipe.name).name,
            "sentences": len(gold.sentences),
            "tokens": int((gold.sentences[:, 1] - gold.sentences[:, 0]).sum()),
            "entities": sum(counts),
        }
        return Pipeline(
            labels,
            self.language,
            self.columns,
            self.annotators,
            levels,
            self.recipe.table,
            card,
            self.recipe.settings.chunker,
            curves=_curves(levels, labels, dev) if dev else [],
        )


def _curves(levels: Sequence[Level], labels: list[str], dev: Gold) -> list[Curve]:
    found = find_nested(levels, Parents(labels), dev.batch, dev.sentences)
    own = numbers_of(dev.labels, labels)
    truth = [spans._replace(labels=own[spans.labels]) for spans in dev.levels]
    if dev.gaps:  # only what was annotated can be wrong
        known = [[name in kind for name in labels] for kind in dev.gaps.annotated]
        judged = np.array([*known, [True] * len(labels)])[
            dev.gaps.kinds[found.starts], found.labels
        ]
        found = EntityArrays(*(column[judged] for column in found))
    return fit_curves(found, truth, len(levels))
