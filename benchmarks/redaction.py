"""How many person names `onoma redact` leaves readable, and how many other words it removes."""

import argparse
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

import onoma
from onoma.redaction.redactor import THRESHOLD
from scripts.ready import polish

PERSONS = ("PER", "PERSON", "persName")
WORD = re.compile(r"\w+")
CORPORA = {
    "de": {"dev": "de/germeval/dev.tsv", "test": "de/germeval/test.tsv"},
    "pl": {"test": "pl/poleval"},
    "am": {"dev": "am/anec/dev.tsv", "test": "am/anec/test.tsv"},
}


class Outcome(NamedTuple):
    names: int
    leaks: list[str]
    """The gold person names, at any depth, of which any letter or digit is left."""
    other_words: int
    """Those that are in no gold entity."""
    removed: list[str]

    @property
    def readable(self):
        return 100 * len(self.leaks) / self.names

    @property
    def over_redacted(self):
        return 100 * len(self.removed) / self.other_words


def documents_of(data, language, part):
    if part not in CORPORA[language]:
        return polish.split(data)[1]
    return onoma.read(data / CORPORA[language][part])


def measure(redactor, documents):
    """The redactor gets the raw text only, and divides it itself."""
    names, leaks, other_words, removed = 0, [], 0, []
    results = redactor.pipe(document.text for document in documents)
    for document, result in zip(documents, results, strict=True):
        hidden, named = np.zeros((2, len(document.text)), bool)
        for replacement in result.replacements:
            hidden[replacement.start : replacement.end] = True
        for entity in document.entities:
            named[entity.start : entity.end] = True
        for start, end in {(e.start, e.end) for e in document.entities if e.label in PERSONS}:
            names += 1
            words = WORD.finditer(document.text, start, end)
            if not all(hidden[slice(*word.span())].all() for word in words):
                leaks.append(document.text[start:end])
        for word in WORD.finditer(document.text):
            if not named[slice(*word.span())].any():
                other_words += 1
                if hidden[slice(*word.span())].any():
                    removed.append(word[0])
    return Outcome(names, leaks, other_words, removed)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.redaction", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--languages", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--threshold", nargs="+", type=float, default=[THRESHOLD])
    options = parser.parse_args()
    print("| Model | Types | Threshold | Person names | Left readable | Other words removed |")
    print("|---|---|---|---|---|---|")
    for language in options.languages:
        model, documents = onoma.load(language), documents_of(options.data, language, options.part)
        for types in (None, "PER"):
            for threshold in options.threshold:
                found = measure(onoma.Redactor(model, types=types, threshold=threshold), documents)
                print(
                    f"| {language} | {types or 'all'} | {threshold:g} | {found.names:,} "
                    f"| {found.readable:.1f}% | {found.over_redacted:.1f}% |"
                )


if __name__ == "__main__":
    main()
