"""How time and memory change with threads, the interface, the input's size and the types."""

import argparse
import os
import resource
from collections import Counter
from functools import partial
from itertools import count, islice
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import onoma
from benchmarks.cases import CASES, COMMAND
from benchmarks.fixtures import Fixtures
from benchmarks.matrix import seconds
from benchmarks.rows import ONOMA, measured
from benchmarks.samples import Sample
from papers.tables import show
from scripts.ready.variants import relabelled

GERMEVAL = "de/germeval/train.tsv"
RECIPES = ("basic", "default")
SIZES = (200_000, 2_000_000)
TEN_MILLION, CAP = 10_000_000, 10 * 10**9
ONE_EPOCH = "[trainer]\nmin_epochs = 1\nmax_epochs = 1\n"
BRIEF = {
    "basic": f'extends = "basic"\n{ONE_EPOCH}',
    "default": f'extends = "default-de"\n{ONE_EPOCH}[network]\nepochs = 1\n',
}
COPIES = {
    "train": 5,
    "tag": 15,
    "evaluate": 10,
    "convert": 50,
    "check": 30,
    "redact": 2,
    "lists": 100,
    "grammars": 100,
    "pos": 60,
}
"""Of GermEval's test file, so that each takes seconds."""


def endless(data):
    """GermEval's lines. Each pass respells the words that occur once, so the vocabulary grows."""
    rows = [line.partition("\t") for line in (data / GERMEVAL).read_text("utf-8").split("\n")]
    counts = Counter(word for word, _, _ in rows)
    for turn in count():
        shift = turn % len(ascii_lowercase)
        table = str.maketrans(ascii_lowercase, ascii_lowercase[shift:] + ascii_lowercase[:shift])
        for word, tab, tags in rows:
            yield (word.translate(table) if counts[word] == 1 else word), tab, tags


def rows_of(data, tokens):
    """Up to the end of the sentence in which that many tokens are reached."""
    for row in endless(data):
        yield row
        tokens -= bool(row[1])
        if tokens <= 0 and not row[1]:
            return


def corpus(data, tokens):
    return "\n".join(map("".join, rows_of(data, tokens)))


def text(data, tokens, between="\n"):
    return "".join(f"{word} " if tab else between for word, tab, _ in rows_of(data, tokens))


def unbroken(data, tokens):
    words = (word for word, _, _ in endless(data) if word.isalpha())
    return " ".join(islice(words, tokens))


def names(data, entries):
    words = (word for word, _, _ in endless(data) if word.isalpha())
    return "\n".join(map(" ".join, islice(zip(words, words, words, strict=False), entries)))


def best(*works, repeats=2):
    """The least seconds of each, taking turns."""
    return map(min, zip(*([seconds(work) for work in works] for _ in range(repeats)), strict=True))


def threads(data, folder, recipes):
    documents, texts = onoma.read(data / GERMEVAL), text(data, 1_000_000).splitlines()
    for recipe in recipes:
        train = partial(onoma.train, recipe=recipe, language="de")
        small = train(documents[:300], threads=2)
        model = onoma.load("de") if recipe == "default" else train(documents)
        list(small.pipe(texts[:9]))
        training = (partial(train, documents, threads=n) for n in (1, 2))
        tagging = (lambda n=n, pipe=model.pipe: list(pipe(texts, threads=n)) for n in (1, 2))
        for name, (one, two) in {
            "Training": best(*training),
            "Tagging": best(*tagging),
        }.items():
            yield f"{name}, `{recipe}`", one, two, f"{one / two:.2f}x"


def command(data, folder, _):
    documents = onoma.read(data / "de/germeval/test.tsv")
    small = Sample(documents[:20], folder / "small")
    for feature, copies in COPIES.items():
        sides = {case.interface: case.ours for case in CASES if case.feature == feature}
        fixtures, large = (
            Fixtures("de", SimpleNamespace(data=data), folder),
            Sample(documents, folder, copies),
        )
        (_, python), (start, whole) = (
            [seconds(side(fixtures, sample)) for sample in (small, small, large)][1:]
            for side in (sides.get("pipe", sides["call"]), sides[COMMAND])
        )
        shares = f"{python / whole:.0%}", f"{python / (whole - start):.0%}"
        yield feature, large.tokens, python, whole, *shares


def growth(data, folder, _):
    given, out = folder / "input.txt", ("-o", folder / "out.jsonl")
    (sentence := folder / "sentence.txt").write_text(text(data, 1), "utf-8")
    tag, one_text = ("tag", "-m", "de", *out), partial(text, between="")
    for name, content, arguments in [
        ("Training `basic`, tokens", corpus, ("train", given, "--recipe", "basic", *out)),
        ("Tagging lines, tokens", text, (*tag, given, "--lines")),
        ("Tagging one text, tokens", one_text, (*tag, given)),
        ("Tagging one text with no stop, tokens", unbroken, (*tag, given)),
        ("Compiling a list, entries", names, (*tag, sentence, "--always", f"NAME={given}")),
    ]:
        costs = []
        for size in (1, 1, *SIZES):
            given.write_text(content(data, size), "utf-8")
            costs.append(measured(*ONOMA, *arguments, threads="1")[0])
        yield (
            name,
            *(
                " / ".join(form.format(cost[key] - costs[1][key]) for cost in costs[2:])
                for key, form in (("seconds", "{:.2f}"), ("megabytes", "{:,.0f}"))
            ),
        )


def types(data, folder, recipes):
    def coarse(label):
        return {"liv": "PER", "loc": "LOC", "org": "ORG"}.get(label.split("_")[1], "OTH")

    training, test = (onoma.read(data / "pl/kpwr" / file) for file in ("train.txt", "test.iob"))
    texts = [" ".join(words) for document in test for words in document.sentences()]
    for recipe in recipes:
        models = [
            onoma.train(documents, recipe=recipe, language="pl", threads=os.cpu_count())
            for documents in ([relabelled(document, coarse) for document in training], training)
        ]
        few, many = best(*(lambda pipe=m.pipe: list(pipe(texts)) for m in models), repeats=5)
        yield f"`{recipe}`", few, many, f"{many / few:.1f}x"


def memory(data, folder, recipes):
    (given := folder / "corpus.tsv").write_text(corpus(data, TEN_MILLION), "utf-8")
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    for recipe in recipes:
        (path := folder / "brief.toml").write_text(BRIEF[recipe])
        arguments = "train", given, "--recipe", path, "-o", folder / "model.onoma"
        yield f"`{recipe}`", measured(*ONOMA, *arguments, threads="1")[0]["megabytes"] / 1e3


TABLES = {
    threads: ("Threads", "One, s", "Two, s", "Speed"),
    command: ("Feature", "Tokens", "Python, s", "Command, s", "Share", "Without start-up"),
    growth: (f"{SIZES[0]:,} / {SIZES[1]:,}", "Seconds", "MB"),
    types: ("Tagging KPWr", "4 types, s", "82 types, s", "Time"),
    memory: ("One epoch on ten million tokens", "Peak, GB"),
}


def main():
    tables = {table.__name__: table for table in TABLES}
    parser = argparse.ArgumentParser("python -m benchmarks DATA scaling", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--recipes", nargs="+", choices=RECIPES, default=RECIPES)
    options = parser.parse_args()
    os.environ["ONOMA_THREADS"] = "1"
    for name, table in tables.items():
        if name in options.tables:
            with TemporaryDirectory() as folder:
                show(name, TABLES[table], table(options.data, Path(folder), options.recipes))


if __name__ == "__main__":
    main()
