"""Looking up which sparse features a tagger reads in a batch, and their weights."""

import itertools
from collections.abc import Iterator

import numpy as np

from onoma.features.batch import Batch
from onoma.features.templates import Extractor, Template
from onoma.runtime.arrays import Floats, Ints
from onoma.tagger.tagger import Tagger


def feature_columns(
    tagger: Tagger, batch: Batch, sequences: Ints
) -> Iterator[tuple[Template, Ints, Ints]]:
    """Yield each template, the tokens at which it has a known feature, and those features."""
    keys = Extractor(tagger.templates).extract(batch, sequences)
    tokens = np.flatnonzero(np.diff(keys.token_rows)).astype(np.int32)
    words, find = keys.words[tokens], tagger.features.find
    of_words = (find(column)[words] for column in keys.of_words.T)
    columns = itertools.chain(of_words, map(find, keys.of_tokens.T))
    for template, numbers in zip(keys.templates, columns, strict=True):
        yield template, tokens[numbers >= 0], numbers[numbers >= 0]


def weights_around(tagger: Tagger, features: Ints) -> Floats:
    """Return what each feature adds to the scores in its window, as (features, places, tags)."""
    sums = tagger.sparsity.windows(tagger.weights, features.astype(np.int32).reshape(-1, 1))
    return sums.reshape(len(features), 2 * tagger.sparsity.reach + 1, tagger.sparsity.width)
