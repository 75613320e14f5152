"""Soft targets: for each token and depth, the likeliest BIO tags and their probabilities."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from onoma.features.batch import Spans
from onoma.runtime.arrays import Floats, Ints, positions
from onoma.runtime.kernel import kernel
from onoma.scoring.schemes import TagSet
from onoma.training.gold import Gold

KEPT_TAGS = 4


class Targets(NamedTuple):
    """Both arrays have the shape (depths, tokens, KEPT_TAGS), with the likeliest tag first."""

    tags: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def of(cls, levels: Sequence[Floats]) -> "Targets":
        """From a (tokens, tags) array of probabilities for each depth."""
        levels = [
            np.pad(level, ((0, 0), (0, max(KEPT_TAGS - level.shape[1], 0)))) for level in levels
        ]
        tags = [(-level).argsort(axis=1, kind="stable")[:, :KEPT_TAGS] for level in levels]
        kept = np.array([np.take_along_axis(*pair, 1) for pair in zip(levels, tags, strict=True)])
        # A padding tag has no probability, and becomes O.
        return cls(np.where(kept > 0, tags, 0).astype(np.uint16), kept.astype(np.float16))

    @classmethod
    def outside(cls, depths: int) -> "Targets":
        """One token that is certainly O."""
        return cls.of([np.ones((1, 1), np.float32)] * depths)

    @classmethod
    def joined(cls, parts: Iterable["Targets"]) -> "Targets":
        return cls(*(np.concatenate(arrays, axis=1) for arrays in zip(*parts, strict=True)))

    def take(self, rows: np.ndarray) -> "Targets":
        return Targets(self.tags[:, rows], self.probabilities[:, rows])

    def dense(self, depth: int, width: int) -> Floats:
        """Return the (tokens, width) probabilities, scaled to make up for the tags not kept."""
        kept, tokens = self.probabilities[depth].astype(np.float32), np.arange(self.tags.shape[1])
        kept /= kept.sum(axis=1, keepdims=True)
        dense = np.zeros((len(tokens), width), np.float32)
        for k in range(KEPT_TAGS):
            dense[tokens, self.tags[depth, :, k]] += kept[:, k]
        return dense

    def spans(self, sentences: Ints) -> list[Spans]:
        """Return each depth's spans by the likeliest tags, cut to lie in those of the depth above.

        As in conlleval, an I tag that continues nothing opens a span. Labels are each depth's own.
        """
        size = self.tags.shape[1]
        inside, edges = np.ones(size, np.bool_), np.zeros(size + 1, np.bool_)
        edges[sentences], levels = True, []
        for best in self.tags[:, :, 0].astype(np.int32):
            labels = np.where(inside, (best - 1) // 2, -1)
            edges[:-1] |= (best % 2 == 1) | (labels != np.roll(labels, 1))
            cuts, inside = np.flatnonzero(edges).astype(np.int32), labels >= 0
            real = inside[cuts[:-1]]
            levels.append(Spans(cuts[:-1][real], cuts[1:][real], labels[cuts[:-1][real]]))
        return levels


def allowed_tags(gold: Gold, tag_sets: Sequence[TagSet]) -> list[np.ndarray]:
    """For each depth, flag the (tokens, tags) that the gold allows.

    Outside its spans, these are O and the labels that were not annotated there. Below its deepest
    level, any tag is allowed inside a span.
    """
    size, allowed = len(gold.batch), []
    kinds = gold.partial.label_set_ids if gold.partial else np.full(size, -1)
    for depth, tags in enumerate(tag_sets):
        names = [name[2:] for name in tags.names()]
        by_kind = [
            [name not in kind for name in names]
            for kind in (gold.partial.label_sets if gold.partial else ())
        ]
        flags = np.array([*by_kind, [not name for name in names]])[kinds]
        if depth < len(gold.levels):
            starts, ends, labels = gold.levels[depth]
            numbers = {label: number for number, label in enumerate(tags.labels)}
            own = np.array([numbers.get(label, 0) for label in gold.labels], np.int32)[labels]
            tokens = positions(starts, ends)
            flags[tokens] = False
            flags[tokens, tags.encode(starts, ends, own, size)[tokens]] = True
        else:
            flags[positions(*gold.levels[-1][:2])] = True
        allowed.append(flags)
    return allowed


def open_spans(probabilities: Floats, bounds: Ints) -> None:
    """An I-x can be no likelier than x on the token before, so move the excess to B-x.

    IOB1 and plain tags open most spans with I-x. Put after another name, such a span would join it.
    """
    opening, continuing = probabilities[:, 1:-1:2], probabilities[:, 2::2]
    available = np.roll(opening + continuing, 1, axis=0)
    available[bounds[:-1]] = 0
    excess = np.maximum(continuing - available, 0)
    opening += excess
    continuing -= excess


@kernel
def match_marginals(probabilities: Floats, bounds: Ints, counts: Floats, left: Floats) -> None:
    """Turn tag probabilities into the marginals of a legal BIO chain, and count its transitions.

    A token's I-x can be no likelier than x on the token before, so the excess moves to B-x. Each
    I-x then follows that x, and all other tags follow what is left of the token before, in
    proportion. `counts` is indexed [to, from], and `left` is room for one row.
    """
    width = probabilities.shape[1]
    for s in range(len(bounds) - 1):
        for t in range(bounds[s], bounds[s + 1]):
            now, before, is_first = probabilities[t], probabilities[max(t - 1, 0)], t == bounds[s]
            for tag in range(width):
                left[tag] = 0 if is_first else before[tag]
            unattached = np.float32(1)
            for i in range(2, width, 2):
                available = left[i - 1] + left[i]
                continued = min(now[i], available)
                now[i - 1], now[i] = now[i - 1] + now[i] - continued, continued
                if continued > 0:
                    for source in range(i - 1, i + 1):
                        passed = left[source] * continued / available
                        counts[i, source] += passed
                        left[source] -= passed
                    unattached -= continued
            for tag in range(width if unattached > 1e-6 else 0):
                if now[tag] > 0 and (tag == 0 or tag % 2):
                    for source in range(width):
                        counts[tag, source] += now[tag] / unattached * left[source]
