"""Plain Viterbi decoding, for tag sets without constraints. It computes no probabilities."""

import numpy as np

from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import LANES, add, broadcast, load, maximum, store, subtract


@helper
def best_path(scores: Floats, transitions: Floats, tag_count: int, path: Ints) -> None:
    """`transitions` is flattened from [from, to]. Of equal tags, the first wins.

    Overwrites the scores: best[t, j] = score[t, j] + max_i (best[t-1, i] + onward[i, j]).
    """
    length, width = scores.shape
    for t in range(1, length):
        before = scores[t - 1]
        for block in range(0, width, LANES):
            best = add(broadcast(before[0]), load(transitions, block))
            for i in range(1, tag_count):
                best = maximum(
                    add(broadcast(before[i]), load(transitions, i * width + block)), best
                )
            # Any constant may be subtracted. This one keeps the numbers small in a long sequence.
            place, best = t * width + block, subtract(best, broadcast(before[0]))
            store(scores, place, add(load(scores, place), best))
    following = -1
    for t in range(length - 1, -1, -1):
        here, tag, top = scores[t], 0, np.float32(-np.inf)
        for i in range(tag_count):
            score = (
                here[i] + transitions[np.uint64(i * width + following)]
                if following >= 0
                else here[i]
            )
            if score > top:
                tag, top = i, score
        path[t] = following = tag


@kernel
def best_tags(
    scores: Floats, bounds: Ints, transitions: Floats, tag_count: int, tags: Ints
) -> None:
    """Decode consecutive sequences with these bounds."""
    for s in range(len(bounds) - 1):
        start, end = bounds[s], bounds[s + 1]
        best_path(scores[start:end], transitions, tag_count, tags[start:end])
