import random

import pytest
from invented import generated

from onoma.document import outermost


def features(words, place, chance):
    word = words[place]
    return {
        "bias": 1.0,
        "word": word.lower(),
        "title": word.istitle(),
        "length": len(word) / 5,
        "noise": chance.gauss(0, 1),
        "ends": [word[-1:], word[-3:]],
        "around": {"before": words[place - 1] if place else "", "last": place + 1 == len(words)},
    }


def labelled(count, seed):
    chance, x, y = random.Random(seed), [], []
    for document in generated(count, seed=seed):
        words = document.sentences()[0]
        x.append([features(words, place, chance) for place in range(len(words))])
        y.append(["O"] * len(words))
        for entity in outermost(document.entities):
            for place, start in enumerate(document.tokens.starts):
                if entity.start <= start < entity.end:
                    y[-1][place] = f"{'B' if start == entity.start else 'I'}-{entity.label}"
    return x, y


@pytest.fixture(scope="session")
def train():
    return labelled(120, 0)


@pytest.fixture(scope="session")
def dev():
    return labelled(100, 1)
