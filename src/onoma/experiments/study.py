"""The data and the method of an experiment, under which recipes are scored."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from itertools import compress

from msgspec.structs import replace

from onoma import languages
from onoma.document import Corpus, Document
from onoma.errors import OnomaError
from onoma.experiments.annotated_corpora import AnnotatedCorpora, Corpora
from onoma.experiments.journal import Journal, fingerprint
from onoma.experiments.mapping import LabelMapping, MappingRules
from onoma.experiments.scores import Fold, Method, Scores
from onoma.experiments.splits import Split
from onoma.formats.corpora import Labelled, as_corpus, labels_in, require_entities
from onoma.model.recipe import load_recipe
from onoma.recipes.recipe import Recipe
from onoma.runtime.paths import PathLike
from onoma.runtime.threads import thread_count
from onoma.scoring.metrics import default_metric, metric_named, score
from onoma.training.trainer import Progress, Trainer


class Study:
    """Scores recipes by cross-validation, or, given `test`, by training once and scoring on it.

    Every recipe meets the same folds, so that their scores can be paired.
    """

    def __init__(
        self,
        corpus: Labelled,
        *,
        folds: int = 10,
        by: str | None = None,
        test: Labelled | None = None,
        dev: Labelled | None = None,
        mapping: MappingRules | None = None,
        metric: str | None = None,
        language: str | None = None,
        resources: PathLike | None = None,
        seed: int = 0,
        journal: PathLike | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._language, self._resources = language, resources
        self._threads, self._progress = thread_count(threads), progress or (lambda *_: None)
        rules = languages.language(language)
        training = read_labelled(corpus, "training")
        if test is None:
            source, self.split = training, Split.k_fold(training, rules, by, folds, seed)
        else:
            source = read_labelled(test, "test")
            folds, self.split = 1, Split.single_fold(source, rules, by)
        units = self.split.units
        self.method = Method(folds, self.split.by, len(units), self.split.unit, seed)
        dev_corpus = None if dev is None else read_labelled(dev, "dev")
        self._corpora = Corpora(units if test is None else training, dev_corpus, units)
        self._repairs = source.repairs
        self._mapping = None
        if mapping is not None:
            self._mapping = LabelMapping.of(mapping, labels_in(units), labels_in(training))
        elif labels_in(units).isdisjoint(labels_in(training)):
            raise OnomaError("The training and the test corpus share no label. Give a mapping.")
        self._gold = self._map_labels(units)
        self.metric = metric or default_metric(self._gold)
        metric_named(self.metric)
        self._journal = None if journal is None else Journal(journal, self._fingerprint())
        self._annotated: AnnotatedCorpora | None = None

    def recipe(self, recipe: PathLike | Recipe) -> Recipe:
        """Load a recipe as training would: `default` is that of the study's language."""
        return load_recipe(recipe, self._language)

    def score(self, recipe: PathLike | Recipe = "default") -> Scores:
        return next(self.score_each({"": recipe}))[1]

    def score_each(
        self, recipes: Mapping[str, PathLike | Recipe], stage: str = "Training"
    ) -> Iterator[tuple[str, Scores]]:
        """Score the recipes lazily, and report their progress as one stage."""
        loaded = {name: self.recipe(recipe) for name, recipe in recipes.items()}
        done, total = 0, len(loaded) * self.method.folds

        def advance(training_stage: str, part: float, whole: float) -> None:
            # The taggers for inner depths train quickly, so the fold counts as done by then.
            share = part / whole if training_stage == "Training" else 1
            self._progress(stage, done + share, total)

        for name, recipe in loaded.items():
            annotated, folds = self.annotate(recipe), []
            for number in range(self.method.folds):
                self._progress(stage, done, total)
                folds.append(self._score_fold(annotated, recipe, number, advance))
                done += 1
            self._progress(stage, done, total)
            yield name, Scores(folds, self.method)

    def annotate(self, recipe: Recipe) -> AnnotatedCorpora:
        """Return the corpora as this recipe annotates them. Only the latest result is cached."""
        if self._annotated is None or not self._annotated.can_serve(recipe):
            language = languages.language(self._language or recipe.settings.language)
            trainer = Trainer.of(recipe, self._corpora.training, language, self._resources)
            if self._annotated is None or not self._annotated.try_adopt(trainer):
                self._annotated = AnnotatedCorpora(trainer, self._corpora)
        return self._annotated

    def _score_fold(
        self, annotated: AnnotatedCorpora, recipe: Recipe, number: int, progress: Progress
    ) -> Fold:
        key = fingerprint([annotated.fingerprint, recipe.settings, number])
        if self._journal and (saved := self._journal.get(key)):
            return saved
        is_held_out = self.split.folds == number
        gold = annotated.gold_without(is_held_out) if self.method.folds > 1 else annotated.gold
        if not len(gold.levels[0].starts):
            raise OnomaError(f"Fold {number + 1} holds every entity, so there is none to train on.")
        trainer = annotated.trainer._replace(recipe=recipe)
        pipeline = trainer.fit(gold, annotated.dev, self._threads, progress)
        expected = Corpus(compress(self._gold, is_held_out))
        expected.repairs = 0 if number else self._repairs
        found = annotated.predict(pipeline, is_held_out)
        predicted = [replace(d, entities=own) for d, own in zip(expected, found, strict=True)]
        fold = Fold.of(score(expected, self._map_labels(predicted), self.metric))
        if self._journal:
            self._journal.put(key, fold)
        return fold

    def _map_labels(self, documents: Sequence[Document]) -> Sequence[Document]:
        return self._mapping.apply(documents) if self._mapping else documents

    def _fingerprint(self) -> str:
        corpora = [fingerprint(list(map(_content, corpus or ()))) for corpus in self._corpora]
        return fingerprint(
            [version("onoma"), corpora, self.split.folds, self.metric, self._mapping]
        )


def read_labelled(source: Labelled, name: str) -> Corpus:
    require_entities(corpus := as_corpus(source), name)
    return corpus


def _content(document: Document) -> object:
    """Return what a score depends on. That leaves out the origin, so that files may move."""
    tokens = document.tokens
    arrays = (tokens.starts, tokens.ends, tokens.sentence_ends) if tokens else ()
    return document.text, document.entities, document.columns, list(map(bytes, arrays))
