"""Training the Polish disambiguator: an averaged perceptron, where several paths may be right."""

from collections.abc import Sequence

import numpy as np

from onoma.annotators.morfeusz.analyser import analyser
from onoma.annotators.morfeusz.annotator import Morphology
from onoma.annotators.morfeusz.disambiguator import (
    LEMMA,
    WEIGHT_COUNT,
    Decoder,
    MorphologyGraph,
    update_weights,
)
from onoma.annotators.morfeusz.tags import VALUES
from onoma.features.batch import Batch
from onoma.runtime.arrays import Bytes, Floats, Keys
from onoma.text.strings import Strings

EPOCHS = 10
FREQUENCY_WEIGHT = 4.0


def train_morphology(batch: Batch, lemmas: Sequence[str], tags: Sequence[str]) -> Morphology:
    """A token's gold tag lists its acceptable values. Its tag and its lemma may be empty."""
    readings = analyser().readings(batch.words)
    lattice = MorphologyGraph.of(batch, readings, analyser().tags)
    allowed = _closest_to_gold(lattice, readings.lemmas, lemmas, tags)
    search, everything = Decoder(lattice), np.empty(0, np.uint8)
    weights, lags = _lemma_frequencies(lattice), np.zeros(WEIGHT_COUNT, np.float32)
    informative = np.flatnonzero(
        np.minimum.reduceat(allowed, lattice.cells()[batch.sentences[:-1]]) == 0
    )
    random = np.random.RandomState(0)
    order = np.concatenate([random.permutation(informative) for _ in range(EPOCHS)])
    for step, number in enumerate(order.tolist()):
        sentence = batch.sentences[number : number + 2]
        right, found = (search.run(weights, sentence, cells) for cells in (allowed, everything))
        if (right != found).any():
            for path, sign in ((right, 1.0), (found, -1.0)):
                update_weights(lattice, int(sentence[0]), path, sign, weights)
                update_weights(lattice, int(sentence[0]), path, sign * step / len(order), lags)
    # An update at step s of n is part of the last n - s states, and so of their average.
    return Morphology((weights - lags).astype(np.float16))


def _lemma_frequencies(lattice: MorphologyGraph) -> Floats:
    """Weights to start from, which favour a lemma that is often a token's only one.

    They need no gold, so untagged sentences count too.
    """
    places = lattice.own[:, LEMMA]
    lowest, highest = (
        pick.reduceat(places, lattice.bounds[:-1]) for pick in (np.minimum, np.maximum)
    )
    certain = lattice.words[(lowest == highest)[lattice.words]]
    counts = np.bincount(lowest[certain], minlength=WEIGHT_COUNT)
    return (FREQUENCY_WEIGHT * np.log1p(counts)).astype(np.float32)


def _closest_to_gold(
    lattice: MorphologyGraph, candidates: Keys, lemmas: Sequence[str], tags: Sequence[str]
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
    # The word class, which is the first value, outweighs the lemma, and the lemma outweighs all the
    # other values together.
    similarity = 20 * shared[:, 0] + 10 * same_lemma + shared.sum(axis=1)
    closest: Bytes = similarity == np.maximum.reduceat(similarity, cells[:-1])[tokens]
    return closest.astype(np.uint8)
