"""Rebuild the tables of Watrin et al.'s German paper on GermEval 2014, beside their figures."""

import warnings
from pathlib import Path

from msgspec.structs import replace

import onoma
from onoma import Document, languages
from onoma.annotators.base import BuildContext
from onoma.experiments import Comparison, Study, ablate, compare_models
from onoma.model.recipe import load_recipe
from onoma.scoring.report import Counts, Report
from papers.tables import parser, show

PLAIN, LINGUISTIC, AS_INSTALLED = "german-crf", "german-ling", "german-ling, as installed"

# The paper's dictionaries, with their sizes and the recipe's lists that stand for them.
TABLE_3 = {
    "Persons": (1_266_390, ["first_names", "surnames", "rare_surnames", "eponyms"]),
    "Places": (200_392, ["regions", "places", "villages", "foreign_towns", "localities"]),
    "Places deriv": (2_642, ["inhabitants", "villagers", "place_adjectives"]),
    "Organisations": (648_273, ["organisations", "firms"]),
    "Others": (2_617_902, ["others", "languages", "proper_nouns"]),
    "Common nouns": (None, ["nouns", "person_nouns"]),
}
MORPHY_ENTRIES = 749_212
TABLE_4 = {
    "ExB": (78.07, 74.75, 76.38),
    "UKP": (79.54, 71.10, 75.09),
    "MoSTNER": (79.20, 65.31, 71.59),
    "EarlyTracks (the paper)": (79.92, 64.65, 71.48),
    "The median of the 11 systems": (76.71, 63.25, 69.33),
}
# F1 of the plain CRF, and of that with resources.
TABLE_5 = {
    "strict": (68.47, 71.48),
    "loose": (69.14, 72.04),
    "outer": (70.07, 73.10),
    "inner": (45.05, 48.15),
}
# The same for the outer level, and then for the inner.
TABLE_6 = {
    "PER": ((76.63, 80.20), (4.49, 10.87)),
    "ORG": ((63.54, 66.34), (8.51, 8.89)),
    "LOC": ((75.54, 79.36), (56.09, 56.99)),
    "OTH": ((50.51, 52.46), (0.0, 0.0)),
    "PERpart": ((16.00, 12.24), (40.00, 40.00)),
    "ORGpart": ((56.39, 58.61), (0.0, 0.0)),
    "LOCpart": ((55.49, 54.97), (0.0, 0.0)),
    "OTHpart": ((16.33, 25.00), (0.0, 0.0)),
    "PERderiv": ((16.67, 0.0), (0.0, 0.0)),
    "ORGderiv": ((22.22, 22.22), (0.0, 0.0)),
    "LOCderiv": ((78.31, 80.15), (54.12, 59.46)),
    "OTHderiv": ((47.46, 47.62), (0.0, 0.0)),
}
RESOURCES = ["pos", "morphy", ["contains", "sac"], "grammars"]


def corpus(data: Path, split: str) -> list[Document]:
    return onoma.read(data / f"de/germeval/{split}.tsv")


def trained(data: Path) -> dict[str, onoma.Model]:
    training = corpus(data, "train")
    models = {
        name: onoma.train(training, recipe=name, resources=data) for name in (PLAIN, LINGUISTIC)
    }
    with warnings.catch_warnings(action="ignore", category=onoma.OnomaWarning):
        return models | {AS_INSTALLED: onoma.train(training, recipe=LINGUISTIC)}


def dictionaries(data: Path) -> None:
    sizes = zip(_dictionary_sizes([data]), _dictionary_sizes([]), strict=True)
    published = {"Morphy": MORPHY_ENTRIES} | {name: row[0] for name, row in TABLE_3.items()}
    rows = [(*paper, *ours) for paper, ours in zip(published.items(), sizes, strict=True)]
    show("Table 3: distinct entries", ["Dictionary", "Paper", "Ours", "As installed"], rows)


def _dictionary_sizes(folders: list[Path]) -> list[int]:
    specs = {type(spec).__struct_config__.tag: spec for spec in load_recipe(LINGUISTIC).specs()}
    context = BuildContext(languages.language("de"), folders)
    entries = specs["lists"].entries(context)
    lists = (set().union(*(entries[name] for name in names)) for _, names in TABLE_3.values())
    return [len(specs["lexicon"].build(context).index), *map(len, lists)]


def ranking(comparison: Comparison) -> None:
    reports = {name: scores.report for name, scores in comparison.scores.items()}
    systems = TABLE_4 | {name: (r.precision, r.recall, r.f1) for name, r in reports.items()}
    rows = sorted(((name, *row) for name, row in systems.items()), key=lambda row: -row[-1])
    show("Table 4: the shared task, strict metric", ["System", "Precision", "Recall", "F1"], rows)


def metrics(comparison: Comparison) -> None:
    rows = []
    for name, scores in comparison.scores.items():
        for measure, published in TABLE_5.items():
            counts = scores.report.measures[measure]
            gain = comparison.differences.get(name) if measure == "strict" else None
            figures = counts.precision, counts.recall, counts.f1
            rows.append((name, measure, *figures, published[name != PLAIN], gain))
    headings = ["Recipe", "Metric", "Precision", "Recall", "F1", "Paper's F1", "Gain"]
    show("Table 5: what the resources add", headings, rows)


def classes(models: dict[str, onoma.Model], test: list[Document]) -> None:
    found = [list(models[name].pipe(test)) for name in (PLAIN, LINGUISTIC)]
    for depth, level in enumerate(("outer", "inner")):
        reports = [onoma.score(_level(test, depth), _level(each, depth)) for each in found]
        rows = [_class_row(label, reports, paper[depth]) for label, paper in TABLE_6.items()]
        headings = ["Class", "Entities", "CRF", "Paper", "CRF+LING", "Paper"]
        show(f"Table 6: F1 by class, {level} level", headings, rows)


def _level(documents: list[Document], depth: int) -> list[Document]:
    return [
        replace(d, entities=[replace(e, depth=0) for e in d.entities if e.depth == depth])
        for d in documents
    ]


def _class_row(label: str, reports: list[Report], published: tuple[float, float]) -> tuple:
    plain, linguistic = (report.types.get(label, Counts()) for report in reports)
    return label, plain.tp + plain.fn, plain.f1, published[0], linguistic.f1, published[1]


def resources(data: Path) -> None:
    """The paper adds all its resources at once. This tells them apart."""
    study = Study(corpus(data, "train"), test=corpus(data, "dev"), resources=data)
    result = ablate(study, LINGUISTIC, RESOURCES)
    rows = [(name, s.f1, result.differences.get(name)) for name, s in result.scores.items()]
    show("Each resource left out, on the development file", ["Features", "F1", "Change"], rows)


def main() -> None:
    data = parser("german", __doc__).parse_args().data
    dictionaries(data)
    models, test = trained(data), corpus(data, "test")
    comparison = compare_models(models, test)
    ranking(comparison)
    metrics(comparison)
    classes(models, test)
    resources(data)


if __name__ == "__main__":
    main()
