"""Training the disambiguator: an averaged perceptron that accepts any path that fits the gold."""

from collections.abc import Sequence

import numpy as np

from onoma.annotators.morfeusz.analyser import analyser
from onoma.annotators.morfeusz.annotator import Morphology
from onoma.annotators.morfeusz.disambiguator import LEMMA, SIZE, Lattice, Search, reward
from onoma.annotators.morfeusz.tags import VALUES
from onoma.features.batch import Batch
from onoma.runtime.arrays import Bytes, Floats, Keys
from onoma.text.strings import Strings

EPOCHS = 10
FREQUENCY_WEIGHT = 4.0


def train_morphology(batch: Batch, lemmas: Sequence[str], tags: Sequence[str]) -> Morphology:
    """A token's gold lemma may be empty, and so may its tag, which lists acceptable values."""
    readings = analyser().readings(batch.words)
    lattice = Lattice.of(batch, readings, analyser().tags)
    allowed = _closest(lattice, readings.lemmas, lemmas, tags)
    search, everything = Search(lattice), np.empty(0, np.uint8)
    weights, lateness = _lemma_frequencies(lattice), np.zeros(SIZE, np.float32)
    telling = np.flatnonzero(
        np.minimum.reduceat(allowed, lattice.cells()[batch.sentences[:-1]]) == 0
    )
    random = np.random.RandomState(0)
    order = np.concatenate([random.permutation(telling) for _ in range(EPOCHS)])
    for step, number in enumerate(order.tolist()):
        sentence = batch.sentences[number : number + 2]
        right, found = (search.run(weights, sentence, cells) for cells in (allowed, everything))
        if (right != found).any():
            for path, sign in ((right, 1.0), (found, -1.0)):
                reward(lattice, int(sentence[0]), path, sign, weights)
                reward(lattice, int(sentence[0]), path, sign * step / len(order), lateness)
    # An update at step s of n is part of the last n - s states, and so of their average.
    return Morphology((weights - lateness).astype(np.float16))


def _lemma_frequencies(lattice: Lattice) -> Floats:
    """Weights to start from, which favour a lemma that is often a token's only one.

    They need no gold, so untagged sentences count too.
    """
    places = lattice.own[:, LEMMA]
    lowest, highest = (
        pick.reduceat(places, lattice.bounds[:-1]) for pick in (np.minimum, np.maximum)
    )
    certain = lattice.words[(lowest == highest)[lattice.words]]
    counts = np.bincount(lowest[certain], minlength=SIZE)
    return (FREQUENCY_WEIGHT * np.log1p(counts)).astype(np.float32)


def _closest(
    lattice: Lattice, candidates: Keys, lemmas: Sequence[str], tags: Sequence[str]
) -> Bytes:
    """Flags the cells whose candidates share most with their token's gold."""
    cells = lattice.cells()
    tokens = np.arange(len(lattice.words)).repeat(np.diff(cells))
    numbers = np.arange(cells[-1]) + (lattice.bounds[lattice.words] - cells[:-1])[tokens]
    names, gold = np.unique(tags, return_inverse=True)
    has_value = np.zeros((len(names), len(VALUES) + 1), np.int8)  # the last is for -1
    for row, name in enumerate(names.tolist()):
        has_value[row, [VALUES[part] for part in name.split(":") if part in VALUES]] = 1
    shared = has_value[gold[tokens, None], lattice.values[lattice.tags[numbers]]]
    same_lemma = candidates[lattice.readings[numbers]] == Strings.of(lemmas).keys()[tokens]
    # The class, which comes first, outweighs the lemma, and that all the other values.
    likeness = 20 * shared[:, 0] + 10 * same_lemma + shared.sum(axis=1)
    closest: Bytes = likeness == np.maximum.reduceat(likeness, cells[:-1])[tokens]
    return closest.astype(np.uint8)
