"""The HMM, against its formulas written out with dictionaries, and a search of every path."""

from collections import Counter
from itertools import pairwise, product
from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

import onoma
from onoma import Document
from onoma.pos import hmm

WORDS = st.text("abc", min_size=1, max_size=5)
SENTENCES = st.lists(st.tuples(WORDS, st.sampled_from("XYZ")), min_size=1, max_size=5)
CHAINS = [
    [lambda word: "every word here has one shape"],
    [lambda word, size=size: word[-size:] for size in range(1, 5)],
    [lambda word, size=size: word[:size] for size in range(1, 3)],
]
EDGE = ""


def shares(counts):
    return {key: count / sum(counts.values()) for key, count in counts.items()}


def tag_given_word(word, pairs):
    new_word = shares(Counter(tag for _, tag in pairs))
    guess = new_word
    for chain in CHAINS:
        estimate = new_word
        for affix in chain:
            seen = Counter(tag for other, tag in pairs if affix(other) == affix(word))
            estimate = shares({t: seen[t] + hmm.AFFIX_SMOOTHING * p for t, p in estimate.items()})
        guess = shares({t: p * estimate[t] / new_word[t] for t, p in guess.items()})
    return shares({t: pairs[word, t] + hmm.WORD_SMOOTHING * p for t, p in guess.items()})


def path_scores(corpus, words):
    pairs = Counter(pair for sentence in corpus for pair in sentence)
    prior = shares(Counter(tag for sentence in corpus for _, tag in sentence))
    steps = Counter(step for s in corpus for step in pairwise([EDGE, *(t for _, t in s), EDGE]))
    targets = shares(Counter(to for _, to in steps.elements()))
    after = {
        tag: shares(
            {to: steps[tag, to] + hmm.TRANSITION_SMOOTHING * p for to, p in targets.items()}
        )
        for tag in targets
    }
    given_word = [tag_given_word(word, pairs) for word in words]
    return {
        path: sum(log(after[a][b]) for a, b in pairwise([EDGE, *path, EDGE]))
        + sum(log(p[tag] / prior[tag]) for p, tag in zip(given_word, path, strict=True))
        for path in product(prior, repeat=len(words))
    }


def document(sentence):
    words, tags = zip(*sentence, strict=True)
    tagged = Document.from_sentences([words])
    tagged.columns = {"pos": list(tags)}
    return tagged


@given(st.lists(SENTENCES, min_size=1, max_size=8), st.lists(WORDS, min_size=1, max_size=4))
def test_it_finds_the_most_probable_path(corpus, words):
    tagger = onoma.train_pos(list(map(document, corpus)), method="hmm")
    words = [*words, corpus[0][0][0]]
    scores = path_scores(corpus, words)
    found = tuple(tagger(words).columns["pos"])
    assert scores[found] == pytest.approx(max(scores.values()), abs=1e-3)
