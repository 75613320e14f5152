"""A tagger's head over the contextual encoder's states.

scores[t] = state[t] @ output + the rows of token t's attribute values
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace

from onoma.crf.lattice import tokens_of
from onoma.encoders.base import Attribution, ScoreFunction
from onoma.encoders.contextual.quantised import Linear
from onoma.features.batch import Batch
from onoma.features.templates import TokensInReach
from onoma.runtime.arrays import Bytes, Floats, Ints, require, require_array
from onoma.runtime.keys import KeyIndex


class Head(Struct, dict=True):
    states: str
    """The name under which an `encoder` annotator writes the states."""
    output: Linear
    attributes: list[str]
    values: KeyIndex
    rows: np.ndarray
    added_tags: list[int] = []
    """The tags of labels that fine-tuning added, of which the head knows nothing.

    Each scores as O does, less the lead of the best known tag over O. So what is learnt from a few
    examples of a new label does not take over the entities that the head is sure of.
    """

    def __post_init__(self) -> None:
        require_array(self.rows, np.float32, (len(self.values), self.width), "head")
        require((abs(self.rows) < 1e4).all() and self.attributes, "head")
        require(all(0 < tag < self.width for tag in self.added_tags), "head")

    @property
    def width(self) -> int:
        return self.output.outputs

    def can_read(self, vector_sizes: Mapping[str, int], state_sizes: Mapping[str, int]) -> bool:
        return state_sizes.get(self.states) == self.output.inputs

    def encode(
        self, batch: Batch, sequences: Ints, near: TokensInReach | None = None
    ) -> ScoreFunction:
        codes, columns = batch.states[self.states].codes, list(map(batch.values, self.attributes))

        def score(run: Ints) -> Floats:
            tokens = tokens_of(run)
            scores, *others = (self._rows_of(column.take(tokens)) for column in columns)
            for more in (*others, self._score_states(codes, tokens)):
                scores += more
            return scores

        return score

    def attribute(self, batch: Batch, sequence: Ints, weights: Floats) -> Iterator[Attribution]:
        """By occlusion: a word gets what would be lost if it were hidden from the encoder."""
        tokens, states = tokens_of(sequence), batch.states[self.states]
        for name in self.attributes:
            amounts = (self._rows_of(batch.values(name)[tokens]) * weights).sum(axis=1).tolist()
            yield from (
                Attribution(t, "attribute", name, a)
                for t, a in zip(tokens.tolist(), amounts, strict=True)
            )
        weighted = tokens[weights.any(axis=1)].tolist()
        if not weighted:
            return
        start, end = sequence[0, :2].tolist()
        scores = self._score_states(states.codes, tokens).astype(np.float64)
        remainder = float((scores * weights).sum())
        for token, first, codes in states.occlusions(batch, range(weighted[0], weighted[-1] + 1)):
            changed = np.arange(max(start, first), min(end, first + len(codes)), dtype=np.int32)
            lost = scores[changed - start] - self._score_states(codes, changed - np.int32(first))
            amount = float((lost * weights[changed - start]).sum())
            remainder -= amount
            yield Attribution(token, "word", "", amount)
        yield Attribution(start, "interaction", "", remainder)

    def with_tags(self, sources: Ints, count: int) -> Self:
        """Return a head for `count` BIO tags, which scores tag t as this one does `sources[t]`."""
        output = Linear(*(values.take(sources, axis=-1) for values in astuple(self.output)))
        added = [tag for tag in range(1, count) if sources[tag] in (0, *self.added_tags)]
        # The rules of layout hold for an added label as they do for the first.
        like = [2 - tag % 2 if tag in added else source for tag, source in enumerate(sources)]
        return replace(self, output=output, rows=self.rows.take(like, axis=1), added_tags=added)

    def _score_states(self, codes: Bytes, rows: Ints) -> Floats:
        scores = self.output.apply(codes, rows)
        if self.added_tags:
            scores[:, self.added_tags] = (2 * scores[:, 0] - scores.max(axis=1))[:, None]
        return scores

    def _rows_of(self, keys: np.ndarray) -> Floats:
        return self._table.take(self.values.find(keys), axis=0)

    @cached_property
    def _table(self) -> Floats:
        """The last row, of zeros, is for the values that the head lacks."""
        return np.pad(self.rows, ((0, 1), (0, 0)))
