"""Continuing the German model on MobIE: the learning curve, and what a new type costs the old.

python -m benchmarks.fine_tuning DATA [dev|test] [MODEL]
"""

import random
import sys
from pathlib import Path
from statistics import mean

from msgspec.structs import replace

import onoma
from onoma.document import outermost
from onoma.experiments.splits import Split
from onoma.formats.corpora import mark_partial
from onoma.model.recipe import load_recipe

SAMPLES = {25: 3, 50: 3, 100: 3, 200: 5, 500: 2, 1000: 2}
"""By the number of sentences, how many random samples are averaged."""
NEW_TYPES = ("trigger", "location-stop", "organization-company")
REHEARSED = 1000
OWN_LABELS = {"PER": "Person", "LOC": "Ort", "ORG": "Firma"}


def sentences(path, model):
    return list(Split.single_fold(onoma.read(path), model.language, "sentence").units)


def only(documents, label):
    return [replace(d, entities=[e for e in d.entities if e.label == label]) for d in documents]


def renamed_news(documents):
    """GermEval's outermost persons, places and organisations, under labels that `de` lacks."""

    def renamed(entities):
        kept = (e for e in outermost(entities) if e.label in OWN_LABELS)
        return [replace(entity, label=OWN_LABELS[entity.label]) for entity in kept]

    return [replace(document, entities=renamed(document.entities)) for document in documents]


def f1(model, gold):
    """On the gold's own labels."""
    return onoma.evaluate(model, mark_partial(gold)).f1


def learning_curve(start, training, scored):
    """`--language de` brings `de`'s vectors and lists, and a network that has learnt GermEval."""
    untaught = load_recipe("default-de").changed(network={"pretrained": False})
    ways = {}, {"recipe": untaught}, {"language": "de"}, {"start": start}
    headings = "No options | German, not pretrained | `--language de` | `--from de` | Least gain"
    print(f"| Sentences | Samples | {headings} |\n|--:|--:|--:|--:|--:|--:|--:|")
    for size, count in SAMPLES.items():
        samples = [random.Random(seed).sample(training, size) for seed in range(count)]
        *_, fresh, continued = columns = [
            [onoma.evaluate(onoma.train(sample, **how), scored).f1 for sample in samples]
            for how in ways
        ]
        least = min(after - before for before, after in zip(fresh, continued, strict=True))
        means = " | ".join(f"{mean(column):.1f}" for column in columns)
        print(f"| {size:,} | {count} | {means} | {least:+.1f} |", flush=True)


def forgetting(start, training, scored, news, plain):
    print(f"\nGermEval before: {f1(start, news):.1f}\n")
    print("| New type | `--language de` | `--from de` | GermEval | With plain text | GermEval |")
    print("|---|--:|--:|--:|--:|--:|")
    for label in NEW_TYPES:
        sample, gold = only(random.Random(0).sample(training, 200), label), only(scored, label)
        scores = [f1(onoma.train(sample, language="de"), gold)]
        for text in ((), plain):
            model = onoma.train(sample, start=start, partial=text)
            scores += f1(model, gold), f1(model, news)
        print(f"| `{label}` |", *(f"{score:.1f} |" for score in scores), flush=True)


def renaming(start, training, news):
    """Text of the model's own kind, which it has not seen, and from which it can only lose."""
    gold = renamed_news(news)
    print(f"\nGermEval, renamed: {onoma.score(gold, renamed_news(start.pipe(gold))).f1:.1f}\n")
    print("| Sentences | `--language de` | `--from de` |\n|--:|--:|--:|")
    for size in (50, 200):
        sample = renamed_news(training[:size])
        models = onoma.train(sample, language="de"), onoma.train(sample, start=start)
        print(f"| {size} |", *(f"{onoma.evaluate(m, gold).f1:.1f} |" for m in models), flush=True)


def main(data, part="test", model="de"):
    start, folder = onoma.load(model), Path(data, "de")
    training = sentences(folder / "mobie/train.conll2003", start)
    scored = onoma.read(folder / f"mobie/{part}.conll2003")
    learning_curve(start, training, scored)
    plain = only(sentences(folder / "germeval/train.tsv", start)[:REHEARSED], None)
    news = onoma.read(folder / f"germeval/{part}.tsv")
    forgetting(start, training, scored, news, plain)
    renaming(start, news[:200], news[200:])


if __name__ == "__main__":
    main(*sys.argv[1:]) if 2 <= len(sys.argv) <= 4 else sys.exit(__doc__)
