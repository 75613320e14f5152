"""Rebuild the tables of the Amharic thesis on ANEC and the WIC corpus, beside its figures."""

from pathlib import Path
from statistics import mean

import onoma
from onoma import Document
from onoma.experiments import Comparison, Scores, Study, compare, compare_models
from onoma.model.recipe import load_recipe
from onoma.recipes.recipe import Recipe
from papers.tables import parser, show
from papers.walta import SPLITS, THESIS_TOKENS, Walta, drawn

RECIPE = "amharic-thesis"
SAMPLES = FOLDS = 10
TAGGER_TEST_TOKENS, TAGGER_ACCURACY = 3_936, 81.555
TABLE_4_1 = {"Documents": 1_065, "Sentences": 7_003, "Words": 210_000, "Tags": 30}
TABLE_5_1 = {"train": 8_005, "dev": 1_439, "test": 961}
TABLE_5_6 = {
    "All features": 73.47,
    "Without POS": 69.70,
    "Without prefixes": 74.61,
    "Without suffixes": 70.65,
}
Splits = dict[str, list[Document]]


def anec(data: Path) -> Splits:
    return {split: onoma.read(data / f"am/anec/{split}.tsv") for split in SPLITS}


def variants() -> dict[str, Recipe]:
    """The four scenarios, the other suffix lengths of section 5.1, and no edge feature."""
    recipe = load_recipe(RECIPE)
    changed = [
        {},
        {"features": {"pos": []}, "transitions": None},
        {"features": {"prefixes": []}},
        {"features": {"suffixes": []}},
    ]
    changes = dict(zip(TABLE_5_6, changed, strict=True))
    for longest in (3, 4, 6):
        suffixes = [f"decomposed_suffix{size}[-1..1]" for size in range(1, longest + 1)]
        changes[f"Suffixes up to {longest}"] = {"features": {"suffixes": suffixes}}
    changes["Without the edge feature"] = {"transitions": None}
    return {name: recipe.changed(**keys) for name, keys in changes.items()}


def small_hmm_accuracies(walta: Walta) -> list[float]:
    """Of taggers that are trained and tested on as many tokens as the thesis's."""
    sizes = [THESIS_TOKENS, TAGGER_TEST_TOKENS]
    samples = (drawn(walta.sentences, sizes, seed) for seed in range(SAMPLES))
    return [_accuracy("hmm", training, test) for training, test in samples]


def fold_accuracy(walta: Walta, method: str, fold: int) -> float:
    """Whole articles are dealt to the folds in turn."""
    training = [article for n, article in enumerate(walta.articles) if n % FOLDS != fold]
    return _accuracy(method, training, walta.articles[fold::FOLDS])


def _accuracy(method: str, training: list[Document], test: list[Document]) -> float:
    return onoma.evaluate_pos(onoma.train_pos(training, method=method, language="am"), test)["pos"]


def taggers(data: Path) -> None:
    walta = Walta.read(data)
    tags = {tag for sentence in walta.sentences for tag in sentence.columns["pos"]}
    ours = len(walta.articles), len(walta.sentences), _tokens(walta.sentences), len(tags)
    rows = [("Thesis", *TABLE_4_1.values()), ("Ours", *ours)]
    show("Table 4.1: the WIC corpus", ["", *TABLE_4_1], rows)

    thesis_size = f"{THESIS_TOKENS:,} / {TAGGER_TEST_TOKENS:,} tokens"
    results = {("HMM", f"{thesis_size}, {SAMPLES} samples"): small_hmm_accuracies(walta)}
    for method in ("hmm", "crf"):
        folds = [fold_accuracy(walta, method, fold) for fold in range(FOLDS)]
        results[method.upper(), f"all of WIC, {FOLDS} folds"] = folds
    rows = [("Thesis's HMM", thesis_size, TAGGER_ACCURACY, None)]
    rows += [(*name, mean(each), _range(each)) for name, each in results.items()]
    headings = ["Tagger", "Data", "Accuracy", "Range"]
    show("Table 4.2 and section 5.2: parts of speech", headings, rows)


def thesis_sized(splits: Splits) -> list[Splits]:
    """Samples of sentences with an entity. No two share a training or a test sentence."""
    pools = {name: [s for s in corpus if s.entities] for name, corpus in splits.items()}
    train, test = (drawn(pools[name], [TABLE_5_1[name]] * SAMPLES, 0) for name in ("train", "test"))
    dev = (drawn(pools["dev"], [TABLE_5_1["dev"]], seed)[0] for seed in range(SAMPLES))
    return [dict(zip(SPLITS, sample, strict=True)) for sample in zip(train, dev, test, strict=True)]


def sizes(splits: Splits, samples: list[Splits]) -> None:
    rows = [
        (name, size, _tokens(splits[name]), round(mean(_tokens(s[name]) for s in samples)))
        for name, size in TABLE_5_1.items()
    ]
    show("Table 5.1: tokens", ["Part", "Thesis", "ANEC", "A sample, on average"], rows)


def pooled(samples: list[Splits]) -> Comparison:
    """The samples' counts together, as if they were folds."""
    recipes = variants()
    results = [compare(Study(s["train"], dev=s["dev"], test=s["test"]), recipes) for s in samples]
    units = sum(result.baseline.method.units for result in results)
    method = results[0].baseline.method._replace(folds=len(samples), units=units)
    folds = {name: [result.scores[name].folds[0] for result in results] for name in recipes}
    return Comparison({name: Scores(each, method) for name, each in folds.items()})


def scenarios(title: str, comparison: Comparison) -> None:
    rows = []
    for name, scores in comparison.scores.items():
        counts = scores.report.measures["exact"]
        figures = counts.tp, counts.fp, counts.fn, counts.precision, counts.recall, counts.f1
        rows.append([name, *figures, TABLE_5_6.get(name), comparison.differences.get(name)])
        if len(scores.folds) > 1:
            rows[-1].append(_range([fold.report.f1 for fold in scores.folds]))
    headings = ["Features", "TP", "FP", "FN", "Precision", "Recall", "F1", "Thesis", "Change"]
    show(title, [*headings, "Range of F1"][: len(rows[0])], rows)


def scripts(splits: Splits) -> None:
    fidel = splits["train"], splits["test"]
    sera = [[onoma.transliterate(sentence, "sera") for sentence in part] for part in fidel]
    written = {"fidel": fidel, "SERA": sera}
    models = {name: onoma.train(train, recipe=RECIPE) for name, (train, _) in written.items()}
    results = [compare_models(models, test) for _, test in written.values()]
    rows = [(name, *(result.scores[name].f1 for result in results)) for name in models]
    show("F1 in either script", ["Trained on", *(f"Tested on {name}" for name in written)], rows)


def _tokens(sentences: list[Document]) -> int:
    return sum(len(sentence.tokens) for sentence in sentences)


def _range(values: list[float]) -> str:
    return f"{min(values):.1f} to {max(values):.1f}"


def main() -> None:
    data = parser("amharic", __doc__).parse_args().data
    taggers(data)
    splits = anec(data)
    samples = thesis_sized(splits)
    sizes(splits, samples)
    whole = compare(Study(splits["train"], test=splits["test"]), variants())
    scenarios("Table 5.6 and section 5.1, on all of ANEC", whole)
    scenarios(f"The same at the thesis's size, {SAMPLES} samples together", pooled(samples))
    scripts(splits)


if __name__ == "__main__":
    main()
