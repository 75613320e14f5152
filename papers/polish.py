"""Rebuild the tables of Marcińczuk and Janicki's paper on Polish proper names."""

import sys
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import onoma
from onoma.annotators.base import BuildContext
from onoma.annotators.lists.spec import ListsSpec
from onoma.experiments import Comparison, Study, compare, information_gain, reduce_windows
from onoma.experiments.variants import expand_templates
from onoma.languages import language
from onoma.model.recipe import load_recipe
from onoma.recipes.recipe import Recipe
from onoma.scoring.report import Counts, Report
from papers import tables
from papers.polish_corpora import FROM_KPWR, five_types, portions
from papers.polish_variants import (
    LISTS,
    TEMPLATES,
    extended_from,
    reduced,
    with_chunkers,
    with_doubtful_cities,
    with_every_list,
    with_setting,
)

SECTIONS = (
    "segmentation",
    "gazetteers",
    "features",
    "construction",
    "selection",
    "reduction",
    "chunkers",
    "final",
    "domains",
    "poleval",
)
FIGURES = ("P", "R", "F1")
THRESHOLDS = (1e-5, 1e-4, 1e-3)
Published = Sequence[float | None]
"""The paper's F1 for each row of a table."""


class Paper:
    """A method for each of SECTIONS."""

    def __init__(
        self, data: Path, folder: Path, tokens: int, selection_tokens: int, steps: int
    ) -> None:
        self._data, self._folder, self._steps = data, folder, steps
        self._nkjp = onoma.read(data / "pl/nkjp/train.iob")
        self._five = list(map(five_types, self._nkjp))
        self._small, self._sample, self._rest = portions(self._five, selection_tokens, tokens)

    def corpora(self) -> None:
        named = {"NKJP": self._five, "Sample": self._sample, "Selection sample": self._small}
        rows = []
        for name, documents in named.items():
            labels = [entity.label for document in documents for entity in document.entities]
            tokens = sum(len(document.tokens) for document in documents)
            rows.append([name, len(documents), tokens, *map(labels.count, LISTS.values())])
        tables.show("Corpora", ["", "Documents", "Tokens", *LISTS.values()], rows)

    def segmentation(self) -> None:
        base = load_recipe("polish-base")
        recipes = {"Coarse (B1.2)": base, "Fine (B1.3)": base.changed(tokeniser="fine")}
        _show("Table 2: tokenisers, on PolEval", compare(self._poleval, recipes), [94.53, 94.66])

    def gazetteers(self) -> None:
        spec = next(s for s in self._improved.specs() if isinstance(s, ListsSpec) and s.extend)
        context = BuildContext(language("pl"), [self._data])
        sizes = spec.extend.apply(spec.entries(context), context).sizes()
        rows = [[stage, *own.values(), sum(own.values())] for stage, own in sizes.items()]
        rows.append(["Paper, base", 22_435, 371_379, 1_867, 77_873, 40_859, 514_413])
        rows.append(["Paper, extended", 46_351, 371_379, 4_086, 152_543, 62_106, 636_465])
        tables.show("Table 3: sizes of the lists", ["", *LISTS.values(), "Total"], rows)
        base = load_recipe("polish-base").changed(tokeniser="fine")
        recipes = {"Base (B1.3)": base, "Extended (B1.4)": self._extended}
        _show("Table 4: extended lists", compare(self._main, recipes), [94.66, 95.27])

    def features(self) -> None:
        recipes = {
            "B1.4": self._extended,
            "Longest matches only": with_setting(self._extended, "lists", nested=False),
            "Only what all senses share": with_setting(self._extended, "wordnet", senses="all"),
            "Both (B1.5)": self._improved,
            "B1.5 without the wordnet": self._improved.changed(features={"wordnet": []}),
        }
        comparison = compare(self._main, recipes)
        _show("Table 5: modified features", comparison, [95.27, 95.44, 95.23, 95.46])

    def construction(self) -> None:
        recipes = {
            name: self._improved.changed(features={"new": [template]})
            for name, template in TEMPLATES.items()
        }
        recipes["Another seed of the trainer"] = self._improved.changed(trainer={"seed": 1})
        self._beside_improved("Table 6: new features", recipes, [95.45, 95.38, 95.48, 95.42, None])

    def selection(self) -> None:
        gains = information_gain(self._main, self._improved)
        ranked = [[str(template), f"{bits:.8f}"] for template, bits in gains.bits.items()]
        rows = [[*top, *bottom] for top, bottom in zip(ranked[:12], ranked[-12:], strict=True)]
        tables.show("Table 7: information gain", ["Top", "Bits", "Bottom", "Bits"], rows)
        recipes = {f"All {len(ranked)}": self._improved}
        for threshold in THRESHOLDS:
            pruned = gains.pruned(threshold)
            recipes[f"{len(expand_templates(pruned))} that gain {threshold:.0e}"] = pruned
        title = "Table 8: pruning by gain, on the"
        on_small, on_main = compare(self._selection, recipes), compare(self._main, recipes)
        _show(f"{title} selection sample", on_small, [61.66, 61.32, 61.20, 61.64])
        _show(f"{title} sample", on_main, [95.46, 95.43, 95.51, 95.43])

    def reduction(self) -> None:
        search = reduce_windows(self._selection, self._improved, steps=self._steps)
        published = [61.66, 63.32, 64.03, 64.24, 64.66, 64.98, 65.51, 65.93, 66.36, 66.56, 66.67]
        _show("Table 9: window reduction, on the selection sample", search.comparison, published)
        recipes = {f"The paper's first {n}": reduced(self._improved, n) for n in (3, 6, 10)}
        found = len(search.recipes) - 1
        recipes |= {f"Our first {n}": search.recipes[n] for n in (3, 6) if n < found}
        recipes[f"All our {found}"] = search.recipe
        self._beside_improved("Table 10: the reductions verified", recipes, [95.55, 95.58, 95.50])

    def chunkers(self) -> None:
        recipe = with_every_list(self._chunkers)
        model = onoma.train(self._sample, recipe=recipe, resources=self._data)
        for title, name, published in (
            (
                "Table 11: unambiguous names",
                "every list",
                [41.0, 23.85, 75.46, 74.41, 47.56, 59.62],
            ),
            ("Table 13: heuristics", "heuristic", [6.97, 5.64, 0.0, 20.23, 75.81, 22.99]),
        ):
            report = onoma.evaluate(model.only(name), self._sample, metric="spans")
            _show_types(f"{title} alone", report, published)
        recipes = {
            f"With the {name} chunker": with_chunkers(self._chunkers, name)
            for name in ("gazetteer", "heuristic")
        }
        gazetteer = with_chunkers(self._chunkers, "gazetteer")
        recipes["Gazetteer, doubtful cities too"] = with_doubtful_cities(gazetteer)
        self._beside_improved("Table 12: each chunker joined to the CRF", recipes, [95.50, 95.57])

    def final(self) -> None:
        names = ("polish-chunkers", "polish-crf1", "polish-crf2")
        recipes = {"polish-improved": self._improved} | {
            n: self._without_test_leakage(n) for n in names
        }
        bare = self._study("bare-sample", self._sample, folds=10, metric="spans", resources=None)
        _show(
            "Table 14: final configurations",
            compare(self._main, recipes),
            [95.46, 95.58, 95.65, 95.57],
            as_installed=compare(bare, list(recipes)),
        )

    def domains(self) -> None:
        test, mapping = self._data / "pl/kpwr/test.iob", {**FROM_KPWR, "*": "O"}
        method = {"test": test, "mapping": mapping, "metric": "spans"}
        names = [f"polish-{name}" for name in ("base", "improved", "chunkers", "crf1", "crf2")]
        comparison = compare(self._study("kpwr", self._five, **method), names)
        bare = compare(self._study("bare-kpwr", self._five, **method, resources=None), names)
        _show("Table 15: from NKJP to KPWr", comparison, [70.86, None, 79.16, 79.54, 79.63], bare)
        labels = list(FROM_KPWR.values())
        rows = [
            [name, *(scores.report.types[label].f1 for label in labels)]
            for name, scores in comparison.scores.items()
        ]
        counts = [comparison.baseline.report.types[label] for label in labels]
        rows.append(["Gold entities", *(count.tp + count.fn for count in counts)])
        tables.show("F1 on KPWr by type", ["", *labels], rows)
        method["test"] = self._data / "pl/kpwr/train.txt"
        study = self._study("kpwr-train", self._five, **method)
        comparison = compare(study, ["polish-base", "polish-crf1"])
        _show("The same on KPWr's larger file", comparison, [70.86, 79.54])

    def poleval(self) -> None:
        scores = {"With the resources": self._poleval.score("polish-crf1")}
        bare = self._study("bare", self._nkjp, test=self._poleval.split.units, resources=None)
        scores["As installed"] = bare.score("polish-crf1")
        rows = [
            [name, *(own.report.measures[m].f1 for m in ("overlap", "exact")), own.f1, difference]
            for (name, own), difference in zip(
                scores.items(), [None, *Comparison(scores).differences.values()], strict=True
            )
        ]
        headings = ["", "Overlap F1", "Exact F1", "Final", "Difference"]
        tables.show("polish-crf1 on PolEval 2018", headings, rows)

    def _beside_improved(
        self, title: str, recipes: Mapping[str, Recipe], published: Published
    ) -> None:
        _show(title, compare(self._main, {"B1.5": self._improved, **recipes}), [95.46, *published])

    def _study(self, name: str, corpus: Sequence[onoma.Document], **keys: object) -> Study:
        keys = {"resources": self._data, "journal": self._folder / f"{name}.journal", **keys}
        return Study(corpus, language="pl", **keys)

    @cached_property
    def _main(self) -> Study:
        return self._study("sample", self._sample, folds=10, metric="spans")

    @cached_property
    def _selection(self) -> Study:
        return self._study("selection", self._small, folds=4, metric="spans")

    @cached_property
    def _poleval(self) -> Study:
        return self._study("poleval", self._nkjp, test=self._data / "pl/poleval/gold.json")

    @cached_property
    def _unscored_text(self) -> Path:
        path = self._folder.resolve() / "unscored.iob"
        onoma.write(self._rest, path, format="liner2")
        return path

    def _without_test_leakage(self, name: str) -> Recipe:
        """A built-in recipe whose lists take no inflected form from the text that is scored."""
        return extended_from(load_recipe(name), self._unscored_text)

    @cached_property
    def _chunkers(self) -> Recipe:
        return self._without_test_leakage("polish-chunkers")

    @cached_property
    def _improved(self) -> Recipe:
        """It keeps the grammar, which no feature reads, to share its annotated corpus."""
        return with_chunkers(self._chunkers)

    @cached_property
    def _extended(self) -> Recipe:
        nested = with_setting(self._improved, "lists", nested=True)
        return with_setting(nested, "wordnet", senses="first")


def _figures(scored: Report | Counts) -> list[float]:
    return [scored.precision, scored.recall, scored.f1]


def _show(
    title: str, comparison: Comparison, published: Published, as_installed: Comparison | None = None
) -> None:
    papers = iter(published)
    rows = [
        [name, *_figures(scores.report), comparison.differences.get(name), next(papers, None)]
        for name, scores in comparison.scores.items()
    ]
    headings = ["", *FIGURES, "Difference", "Paper's F1"]
    if as_installed:
        headings.append("F1 as installed")
        for row, scores in zip(rows, as_installed.scores.values(), strict=True):
            row.append(scores.f1)
    tables.show(title, headings, rows)


def _show_types(title: str, report: Report, published: Published) -> None:
    counts = {label: report.types.get(label, Counts()) for label in LISTS.values()}
    scored = zip({**counts, "Total": report}.items(), published, strict=True)
    rows = [[name, *_figures(own), paper] for (name, own), paper in scored]
    tables.show(title, ["", *FIGURES, "Paper's F1"], rows)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = tables.parser("polish", __doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="build only these tables")
    add("--tokens", type=int, default=120_000, help="the sample that is cross-validated")
    add("--selection-tokens", type=int, default=10_000, help="the sample that selects features")
    add("--steps", type=int, default=10, help="the most reductions to search for")
    add("--folder", type=Path, help="keep the scores here, and resume from them")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        paper = Paper(options.data, folder, options.tokens, options.selection_tokens, options.steps)
        paper.corpora()
        for section in options.only:
            getattr(paper, section)()


if __name__ == "__main__":
    warnings.formatwarning = lambda message, *_: f"{message}\n"
    try:
        main()
    except onoma.OnomaError as error:
        sys.exit(str(error))
