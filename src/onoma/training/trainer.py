"""Building a recipe's annotators, and fitting one tagger for each depth with them."""

import functools
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.annotators.base import Annotator, BuildContext, run_annotators
from onoma.crf.lattice import token_count
from onoma.document import Document
from onoma.errors import OnomaError, OnomaWarning
from onoma.formats.corpora import labels_in
from onoma.model.calibration import fit_curves
from onoma.model.nesting import EntityArrays, Level
from onoma.model.pipeline import Pipeline
from onoma.model.recipe import recipe_of
from onoma.recipes.chunkers import check_chunkers
from onoma.recipes.columns import numbered_columns
from onoma.recipes.recipe import Recipe
from onoma.runtime.paths import PathLike
from onoma.scoring.schemes import TagSet
from onoma.tagger.training import train_tagger
from onoma.text.language import Language
from onoma.training.augmentation import augment_with_swapped_names
from onoma.training.fine_tuning import WarmStart
from onoma.training.gold import Gold
from onoma.training.samples import (
    labels_at,
    min_parent_lengths,
    numbers_of,
    parent_labels_at,
    sample_of,
)

Progress = Callable[[str, float, float], None]
"""Is called with a stage's name, the work done in it, and its total work."""


class Trainer(NamedTuple):
    """A recipe with its annotators built. Experiments fit many models with one trainer."""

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
        """Build the annotators, reusing those of an `earlier` model whose recipe this extends."""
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
        if context.missing:
            missing = ", ".join(context.missing)
            message = f"Training without the optional {missing}. --resources DIR supplies them."
            warnings.warn(message, OnomaWarning, stacklevel=3)
        read = recipe.attributes().union(*(annotator.reads() for annotator in context.built))
        needed = [name for name in columns if name in read and name not in written]
        return cls(recipe, language, context.built, needed)

    def gold(self, documents: Sequence[Document]) -> Gold:
        """Return the documents as arrays, with the annotators' columns."""
        gold = Gold.of(documents, self.language, self.columns)
        run_annotators(self.annotators, gold.batch)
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
        inherited = [
            warm_start.kept_labels(depth) if warm_start else set() for depth in range(depths)
        ]
        labels = sorted(set(gold.labels).union(*inherited))
        levels: list[Level] = []
        parent_labels: set[str] = set()
        augmented = self._augment(gold) if self.recipe.settings.swap_names else gold
        for depth in range(depths):
            own = tuple(sorted(labels_at(gold, depth) | inherited[depth]))
            tags, config = (
                TagSet(self.recipe.settings.scheme, own),
                self.recipe.tagger_config(depth),
            )
            sample = sample_of(augmented, depth, tags, parent_labels)
            start = warm_start.start(depth, tags, sample.spans) if warm_start else None
            if warm_start and start:
                config = warm_start.adapt_config(config, start, token_count(sample.sequences))
            stage = f"Training, depth {depth}" if depth else "Training"
            tagger = train_tagger(
                tags,
                config,
                sample,
                sample_of(dev, depth, tags, parent_labels)
                if dev and depth < len(dev.levels)
                else None,
                threads,
                functools.partial(progress or (lambda *_: None), stage),
                start,
            )
            parent_labels = parent_labels_at(gold, depth) | (
                warm_start.parent_labels(depth) if warm_start else set()
            )
            levels.append(level := Level.of(tagger, parent_labels, labels))
            if parent_labels and not warm_start:  # then `labels` are the gold's
                level.min_parent_length = min_parent_lengths(gold.levels, depth, len(labels))
        card = {
            "recipe": Path(self.recipe.name).name,
            "sentences": len(gold.sentences),
            "tokens": int((gold.sentences[:, 1] - gold.sentences[:, 0]).sum()),
            "entities": sum(counts),
        }
        chunkers = self.recipe.settings.chunker
        inputs = self.language, self.columns, self.annotators
        pipeline = Pipeline(labels, *inputs, levels, self.recipe.table, card, chunkers)
        return calibrate_on(pipeline, dev) if dev else pipeline

    def _augment(self, gold: Gold) -> Gold:
        """Encoder states depend on the context, so they are recomputed for the new sentences."""
        encoders = [annotator for annotator in self.annotators if annotator.states()]
        attributes = self.recipe.attributes().union(*(encoder.reads() for encoder in encoders))
        augmented = augment_with_swapped_names(gold, attributes)
        run_annotators(encoders, augmented.batch)
        return augmented


def calibrate_on(pipeline: Pipeline[Annotator], dev: Gold) -> Pipeline[Annotator]:
    """Return the pipeline with calibration curves that are fitted on annotated dev data."""
    uncalibrated, labels = replace(pipeline.taggers_only(), curves=[]), pipeline.labels
    found = uncalibrated.find(dev.batch, dev.sentences)
    own = numbers_of(dev.labels, labels)
    truth = [spans._replace(labels=own[spans.labels]) for spans in dev.levels]
    if dev.partial:  # only entities whose label was annotated there can be wrong
        known = [[name in label_set for name in labels] for label_set in dev.partial.label_sets]
        annotated = np.array([*known, [True] * len(labels)])
        checked = annotated[dev.partial.label_set_ids[found.starts], found.labels]
        found = EntityArrays(*(column[checked] for column in found))
    return replace(pipeline, curves=fit_curves(found, truth, len(pipeline.levels)))
