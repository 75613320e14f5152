"""The data and the method of an experiment, under which recipes are scored."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from itertools import compress

from msgspec.structs import replace

from onoma import languages
from onoma.document import Corpus, Document
from onoma.errors import OnomaError
from onoma.experiments.bench import Bench, Corpora
from onoma.experiments.journal import Journal, fingerprint
from onoma.experiments.mapping import LabelMapping, Rules
from onoma.experiments.scores import Fold, Method, Scores
from onoma.experiments.splits import Split
from onoma.formats.corpora import Labelled, corpus_of, labels_in, require_entities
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
        mapping: Rules | None = None,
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
        training = labelled(corpus, "training")
        if test is None:
            source, self.split = training, Split.folded(training, rules, by, folds, seed)
        else:
            source = labelled(test, "test")
            folds, self.split = 1, Split.whole(source, rules, by)
        units = self.split.units
        self.method = Method(folds, self.split.by, len(units), self.split.unit, seed)
        held_out = None if dev is None else labelled(dev, "dev")
        self._corpora = Corpora(units if test is None else training, held_out, units)
        self._repairs = source.repairs
        self._mapping = None
        if mapping is not None:
            self._mapping = LabelMapping.of(mapping, labels_in(units), labels_in(training))
        elif labels_in(units).isdisjoint(labels_in(training)):
            raise OnomaError("The training and the test corpus share no label. Give a mapping.")
        self._wanted = self._mapped(units)
        self.metric = metric or default_metric(self._wanted)
        metric_named(self.metric)
        self._journal = None if journal is None else Journal(journal, self._fingerprint())
        self._bench: Bench | None = None

    def recipe(self, recipe: PathLike | Recipe) -> Recipe:
        """As training reads it: `default` is that of the study's language."""
        return load_recipe(recipe, self._language)

    def score(self, recipe: PathLike | Recipe = "default") -> Scores:
        return next(self.score_each({"": recipe}))[1]

    def score_each(
        self, recipes: Mapping[str, PathLike | Recipe], stage: str = "Training"
    ) -> Iterator[tuple[str, Scores]]:
        """Lazily, under one stage of progress."""
        loaded = {name: self.recipe(recipe) for name, recipe in recipes.items()}
        done, total = 0, len(loaded) * self.method.folds

        def advance(training_stage: str, part: float, whole: float) -> None:
            # The inner levels of nesting are quick, and count as the end of the outermost.
            share = part / whole if training_stage == "Training" else 1
            self._progress(stage, done + share, total)

        for name, recipe in loaded.items():
            bench, folds = self.bench(recipe), []
            for number in range(self.method.folds):
                self._progress(stage, done, total)
                folds.append(self._fold(bench, recipe, number, advance))
                done += 1
            self._progress(stage, done, total)
            yield name, Scores(folds, self.method)

    def bench(self, recipe: Recipe) -> Bench:
        """The corpora as this recipe annotates them. Only the latest is kept."""
        if self._bench is None or not self._bench.suits(recipe):
            language = languages.language(self._language or recipe.settings.language)
            trainer = Trainer.of(recipe, self._corpora.training, language, self._resources)
            if self._bench is None or not self._bench.adopts(trainer):
                self._bench = Bench(trainer, self._corpora)
        return self._bench

    def _fold(self, bench: Bench, recipe: Recipe, number: int, progress: Progress) -> Fold:
        key = fingerprint([bench.fingerprint, recipe.settings, number])
        if self._journal and (known := self._journal.get(key)):
            return known
        chosen = self.split.folds == number
        gold = bench.without(chosen) if self.method.folds > 1 else bench.gold
        if not len(gold.levels[0].starts):
            raise OnomaError(f"Fold {number + 1} holds every entity, so there is none to train on.")
        trainer = bench.trainer._replace(recipe=recipe)
        parts = trainer.fit(gold, bench.dev, self._threads, progress)
        wanted = Corpus(compress(self._wanted, chosen))
        wanted.repairs = 0 if number else self._repairs
        found = [
            replace(document, entities=entities)
            for document, entities in zip(wanted, bench.predict(parts, chosen), strict=True)
        ]
        fold = Fold.of(score(wanted, self._mapped(found), self.metric))
        if self._journal:
            self._journal.put(key, fold)
        return fold

    def _mapped(self, documents: Sequence[Document]) -> Sequence[Document]:
        return self._mapping.apply(documents) if self._mapping else documents

    def _fingerprint(self) -> str:
        corpora = [fingerprint(list(map(_content, corpus or ()))) for corpus in self._corpora]
        return fingerprint(
            [version("onoma"), corpora, self.split.folds, self.metric, self._mapping]
        )


def labelled(source: Labelled, name: str) -> Corpus:
    require_entities(corpus := corpus_of(source), name)
    return corpus


def _content(document: Document) -> object:
    """All but where it was read, so that files may move."""
    tokens = document.tokens
    arrays = (tokens.starts, tokens.ends, tokens.sentence_ends) if tokens else ()
    return document.text, document.entities, document.columns, list(map(bytes, arrays))
