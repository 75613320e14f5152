"""Training a tagger's network, from nothing or on from an earlier one."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from onoma.crf.objective import Likelihood
from onoma.features.batch import Batch
from onoma.network.training import Network
from onoma.runtime.arrays import Floats, Ints, Keys
from onoma.runtime.keys import ABSENT, KeyIndex
from onoma.tagger.neural import Neural, vector_size, window_extractor
from onoma.tagger.pretrained import pretrain
from onoma.tagger.warm_start import TaggerWarmStart

_MOST_VALUES = 4_000
"""Of the attributes of words, and of those of tokens. Each training step touches them all."""


def train_neural(
    settings: Network,
    batch: Batch,
    likelihood: Likelihood,
    progress: Callable[[float, float], None],
    start: TaggerWarmStart | None = None,
) -> tuple[Neural, Floats]:
    """The network on its own, and the transitions that it learnt with."""
    sequences, earlier = likelihood.examples.sequences, start.neural() if start else None
    of_words, of_tokens = _values(settings, batch, sequences)
    if earlier:
        of_words = KeyIndex(np.union1d(of_words.keys, earlier.word_values.keys))
        of_tokens = KeyIndex(np.union1d(of_tokens.keys, earlier.token_values.keys))
    size = vector_size([batch.vectors[name].size for name in settings.vectors])
    layers = settings.start(size, len(of_words), len(of_tokens), likelihood.width)
    neural = Neural(settings.vectors, settings.attributes, of_words, of_tokens, layers)
    if earlier:
        neural = _inheriting(neural, earlier)
    elif settings.pretrained:
        pretrain(neural, batch)
    shape = likelihood.transition_shape
    transitions = start.transitions() if start else np.zeros(shape, np.float32)
    neural.layers, transitions = settings.fit(
        likelihood, neural.inputs(batch, sequences), neural.layers, transitions, progress
    )
    if start and earlier:
        # Adam takes full steps however faint the gradient, and so would stamp out the rare tags.
        fixed = start.untaught
        neural.layers.from_hidden[:, fixed] = earlier.layers.from_hidden[:, fixed]
        transitions[:, fixed] = start.transitions()[:, fixed]
    return neural, transitions


def _values(settings: Network, batch: Batch, sequences: Ints) -> tuple[KeyIndex, KeyIndex]:
    keys = window_extractor(settings.attributes, settings.reach).extract(batch, sequences)
    words = keys.words[keys.token_rows[1:] > keys.token_rows[:-1]]
    least = settings.min_count
    return _common(keys.of_words[words], least), _common(keys.of_tokens, least)


def _common(keys: Keys, min_count: int) -> KeyIndex:
    values, counts = np.unique(keys[keys != ABSENT], return_counts=True)
    commonest = (-counts).argsort(kind="stable")[:_MOST_VALUES]
    return KeyIndex(np.sort(values[commonest[counts[commonest] >= min_count]]))


def _inheriting(fresh: Neural, earlier: Neural) -> Neural:
    """The earlier network with the fresh one's inputs. Those that it lacked start at zero."""

    def placed(rows: Floats, like: Floats, places: np.ndarray) -> Floats:
        matrix = np.zeros_like(like)
        matrix[places] = rows
        return matrix

    old, new = earlier.layers, fresh.layers
    words = fresh.word_values.find(earlier.word_values.keys)
    tokens = fresh.token_values.find(earlier.token_values.keys)
    layers = replace(
        old,
        from_vectors=placed(old.from_vectors, new.from_vectors, np.arange(len(old.from_vectors))),
        from_attributes=placed(old.from_attributes, new.from_attributes, words),
        from_tokens=placed(old.from_tokens, new.from_tokens, tokens),
    )
    return replace(fresh, layers=layers)
