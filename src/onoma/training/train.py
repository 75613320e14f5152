"""`onoma.train`: training a recogniser by a recipe, from scratch or by fine-tuning another."""

from collections.abc import Iterable

from msgspec.structs import replace

from onoma import languages
from onoma.annotators.base import Annotator
from onoma.document import Document
from onoma.errors import OnomaError
from onoma.formats.corpora import (
    Labelled,
    as_corpus,
    labels_in,
    partial_corpus_of,
    require_entities,
)
from onoma.model.pipeline import Pipeline
from onoma.model.recipe import load_recipe, recipe_of
from onoma.model.recogniser import Model, load
from onoma.recipes.reading import read_recipe
from onoma.recipes.recipe import Recipe
from onoma.runtime.paths import PathLike, as_list
from onoma.runtime.threads import thread_count
from onoma.training import fine_tuning
from onoma.training.highlights import add_highlights
from onoma.training.pseudo_labels import PseudoLabels, depth_of
from onoma.training.trainer import Progress, Trainer
from onoma.training.word_vectors import with_vectors


def train(
    corpus: Labelled = (),
    *,
    dev: Labelled | None = None,
    partial: Labelled = (),
    recipe: PathLike | Recipe | None = None,
    language: str | None = None,
    vectors: PathLike | Iterable[PathLike] = (),
    start: Model | PathLike | None = None,
    keep_labels: bool | None = None,
    resources: PathLike | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train a model. The same data and recipe give the same model on any number of threads.

    Each `partial` corpus says nothing about the labels that do not occur in it. `vectors` are
    tables or word2vec text files to add to the recipe. With `start`, that model is continued by
    its own recipe. `keep_labels` says whether it keeps the labels that the corpus lacks. By default
    it does, unless the corpus has its own names for persons, places and organisations.
    """
    count = thread_count(threads)
    earlier = start if isinstance(start, Model | None) else load(start)
    if earlier is None and keep_labels is not None:
        raise OnomaError("There are no labels to keep or drop without a model to continue from.")
    loaded_recipe = _choose_recipe(recipe, language, earlier)
    for path in as_list(vectors):
        loaded_recipe = with_vectors(loaded_recipe, path)
    language_rules = (
        earlier.language
        if earlier
        else languages.language(language or loaded_recipe.settings.language)
    )
    documents = [*as_corpus(corpus), *partial_corpus_of(partial)]
    held_out = None if dev is None else as_corpus(dev)
    require_entities(documents, "training")
    if held_out is not None:
        require_entities(held_out, "dev")
    trainer = Trainer.of(
        loaded_recipe, documents, language_rules, resources, earlier.parts if earlier else None
    )
    if earlier:
        pipeline = _fine_tune(trainer, earlier, keep_labels, documents, held_out, count, progress)
    else:
        dev_gold = trainer.gold(held_out) if held_out else None
        gold = trainer.gold(documents)
        pipeline = add_highlights(trainer.fit(gold, dev_gold, count, progress), gold, documents)
    return Model(pipeline, threads)


def _choose_recipe(
    given: PathLike | Recipe | None, language: str | None, earlier: Model | None
) -> Recipe:
    if earlier is None:
        return load_recipe("default" if given is None else given, language)
    if not earlier.parts.levels:
        raise OnomaError("The model has only chunkers, so there is nothing to continue.")
    if language and languages.language(language).code != earlier.language.code:
        raise OnomaError(
            f"The model's language is {earlier.language.code or 'not set'}, and continuing "
            f"cannot make it {language}. Leave the language out."
        )
    old = fine_tuning.without_miss_cost(recipe_of(earlier.parts))
    if not isinstance(given, Recipe | None):
        given = read_recipe(given, earlier.language.code, base=old)
    new = old if given is None else load_recipe(given)
    fine_tuning.check_recipe_extends(old, new)
    return new


def _fine_tune(
    trainer: Trainer,
    earlier: Model,
    keep: bool | None,
    documents: list[Document],
    dev: list[Document] | None,
    threads: int,
    progress: Progress | None,
) -> Pipeline[Annotator]:
    old, labels = earlier.parts, labels_in(documents)
    predictions = PseudoLabels.of(old, documents, threads)
    keep = not predictions.replaces_label_set(earlier.labels) if keep is None else keep
    similar, depths = predictions.map_similar_labels(old.labels), depth_of(documents) + 1
    warm_start = fine_tuning.WarmStart(
        old, keep, labels, similar, depths, predictions.novelty(similar)
    )
    if keep:
        renames = fine_tuning.inherited_renames(old, labels)
        documents = predictions.add_pseudo_labels(old.labels, renames)
        if dev:  # the model's own entities count for stopping early, but not for calibration
            dev_labels = labels_in(dev)
            completed = PseudoLabels.of(old, dev, threads).add_pseudo_labels(old.labels, renames)
            dev = [replace(document, annotated=dev_labels) for document in completed]
    else:
        documents = predictions.documents
    dev_gold = trainer.gold(dev) if dev else None
    gold = trainer.gold(documents)
    pipeline = trainer.fit(gold, dev_gold, threads, progress, warm_start)
    return add_highlights(warm_start.inherit(pipeline), gold, documents)
