"""A bigram hidden Markov model, estimated by counting and written as the weights of a Tagger.

The emission P(w | t) is proportional to P(t | w) / P(t). P(t | w) backs off from the word's own
counts to a guess from its spelling, which alone serves for unknown words:

    P(t | w)     ~ c(w, t) + a guess(t | w)
    guess(t | w) ~ P0(t) times, for each chain of ever longer affixes, P_n(t) / P0(t)
    P_n(t)       ~ c(affix n, t) + b P_{n-1}(t)

P0 and the affixes' counts are over distinct words, since unknown words resemble rare ones. Each
step multiplies by 1 + c / (strength times the estimate so far), up to a factor that all tags share.
So its logarithm is one weight for each tag that was seen with the word or affix, and zero for the
others, and the lattice's probabilities are those of the HMM.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from onoma.crf.weights import SPARSE, SparsityPattern
from onoma.features.batch import Batch
from onoma.features.templates import Template, TokenKeys
from onoma.runtime.arrays import Ints, Keys
from onoma.runtime.keys import ABSENT, KeyIndex
from onoma.runtime.simd import pad_to_lanes
from onoma.scoring.schemes import TagSet
from onoma.tagger.tagger import Tagger

Reals = NDArray[np.float64]

WORD_SMOOTHING = 0.5
AFFIX_SMOOTHING = 10.0
TRANSITION_SMOOTHING = 10.0


def estimate_hmm(
    tags: TagSet, batch: Batch, gold: Ints, word: str, chains: Sequence[Sequence[str]]
) -> Tagger:
    """`word` names the emitted attribute. Each chain lists attributes from general to specific.

    An attribute's value must determine the value of the one before it in its chain.
    """
    count, weights = len(tags), _Weights(batch)
    words = np.unique(batch.values(word), return_inverse=True)[1]
    # All that follows is per pair of a word and a tag that it has, with one token as its example.
    _, examples, occurrences = np.unique(
        words * count + gold, return_index=True, return_counts=True
    )
    words, pair_tags = words[examples], gold[examples]
    unknown_word_prior = np.bincount(pair_tags, minlength=count) / len(pair_tags)
    guess = unknown_word_prior[pair_tags]
    for chain in chains:
        estimate = unknown_word_prior[pair_tags]
        for attribute in chain:
            affixes = np.unique(batch.values(attribute)[examples], return_inverse=True)[1]
            seen, prior = _frequencies(affixes * count + pair_tags), AFFIX_SMOOTHING * estimate
            weights.add(attribute, examples, pair_tags, np.log1p(seen / prior))
            estimate = (seen + prior) / (_frequencies(affixes) + AFFIX_SMOOTHING)
        guess = guess * estimate / unknown_word_prior[pair_tags]
    guess /= np.bincount(words, guess)[words]
    weights.add(word, examples, pair_tags, np.log1p(occurrences / (WORD_SMOOTHING * guess)))

    steps = _log_transitions(gold, batch.sentences, count)
    steps[:count] += np.log(unknown_word_prior * len(gold) / np.bincount(gold))[:, None]
    every_tag = np.arange(count, dtype=np.int32)
    first, last = (np.full(count, token, np.int32) for token in (0, len(gold) - 1))
    weights.add("sentence_start", first, every_tag, steps[:count, count])
    weights.add("sentence_end", last, every_tag, steps[count, :count])
    return weights.tagger(tags, steps[:count, :count])


def _frequencies(values: NDArray[np.int64]) -> NDArray[np.int64]:
    """How often each element's value occurs."""
    _, numbers, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[numbers]


def _log_transitions(gold: Ints, sentences: Ints, count: int) -> Reals:
    """log P(to | from) as [to, from], where the state after the last tag is a sentence's edge."""
    states = np.insert(gold, sentences, count)
    counts = np.zeros((count + 1, count + 1))
    np.add.at(counts, (states[1:], states[:-1]), 1)
    counts += TRANSITION_SMOOTHING * counts.sum(axis=1, keepdims=True) / counts.sum()
    logarithms: Reals = np.log(counts / counts.sum(axis=0))
    return logarithms


class _Weights:
    """Collects weights, each for a tag and for the value that an attribute has at some token."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._templates: list[Template] = []
        self._entries: list[tuple[Keys, Ints, Reals]] = []

    def add(self, attribute: str, tokens: NDArray[np.integer], tags: Ints, values: Reals) -> None:
        self._templates.append(template := Template((attribute,), (0,)))
        self._entries.append((TokenKeys(template).extract(self._batch)[tokens], tags, values))

    def tagger(self, tags: TagSet, steps: Reals) -> Tagger:
        keys, slots, values = map(np.concatenate, zip(*self._entries, strict=True))
        present = keys != ABSENT
        keys, features = np.unique(keys[present], return_inverse=True)
        cells, firsts = np.unique(features * len(tags) + slots[present], return_index=True)
        features, slots = np.divmod(cells, len(tags))
        width, listed = pad_to_lanes(len(tags)), np.full(len(keys), SPARSE, np.int16)
        sizes = np.bincount(features).astype(np.uint16)
        sparsity = SparsityPattern(width, 0, sizes, listed, slots.astype(np.uint16))
        weights = np.zeros(sparsity.size, np.float32)
        weights[: len(cells)] = values[present][firsts]
        transitions = np.zeros((1, width, width), np.float32)
        transitions[0, : len(tags), : len(tags)] = steps
        return Tagger(tags, self._templates, KeyIndex(keys), sparsity, weights, transitions)
