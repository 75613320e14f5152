"""Splitting the difference between two paths' scores among what the tagger read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.crf.trellis import Trellis
from onoma.encoders.base import Encoder
from onoma.features.templates import Template
from onoma.model.attribute_values import BEYOND, AttributeValues
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.simd import zeros
from onoma.tagger.decoding import Lattice
from onoma.tagger.feature_weights import feature_columns, weights_around
from onoma.tagger.tagger import Tagger


class Contribution(Struct, frozen=True):
    name: str
    kind: str
    amount: float


class Comparison(NamedTuple):
    """Two paths through a lattice of one sequence, in a batch of one sentence."""

    lattice: Lattice
    trellis: Trellis
    path: Ints
    rival: Ints

    @property
    def tagger(self) -> Tagger:
        return self.lattice.tagger

    @property
    def lead(self) -> float:
        return self.trellis.score(self.path) - self.trellis.score(self.rival)

    def contributions(self, values: AttributeValues, words: Sequence[str]) -> list[Contribution]:
        """Return amounts that add up to `lead`, the strongest first."""
        # The lead is linear in the tag scores, with these coefficients.
        signs, rows = zeros((len(self.path), self.tagger.sparsity.width)), np.arange(len(self.path))
        signs[rows, self.path] += 1
        signs[rows, self.rival] -= 1
        parts = [*self._features(signs, _Names(values, words)), *self._transitions()]
        parts.append(
            Contribution(
                "the recall setting", "recall", -self.tagger.recall * float(signs[:, 0].sum())
            )
        )
        for encoder in self.tagger.encoders:
            parts += self._network(encoder, signs, _Names(values, words))
        sums: dict[tuple[str, str], float] = {}
        for part in parts:
            sums[part.name, part.kind] = sums.get((part.name, part.kind), 0.0) + part.amount
        summed = (Contribution(*key, amount) for key, amount in sums.items() if amount)
        return sorted(summed, key=lambda part: -abs(part.amount))

    def _features(self, signs: Floats, names: "_Names") -> Iterator[Contribution]:
        reach, start = self.tagger.sparsity.reach, int(self.lattice.sequences[0, 0])
        padded = np.pad(signs, ((2 * reach, 2 * reach), (0, 0))).astype(np.float64)
        for template, tokens, numbers in feature_columns(
            self.tagger, self.lattice.batch, self.lattice.sequences
        ):
            windows = padded[(tokens - start + reach)[:, None] + np.arange(2 * reach + 1)]
            amounts = (weights_around(self.tagger, numbers) * windows).sum(axis=(1, 2))
            for token, amount in zip(tokens.tolist(), amounts.tolist(), strict=True):
                if amount:
                    yield Contribution(*names.of_feature(template, token), amount)

    def _transitions(self) -> Iterator[Contribution]:
        names, trellis = self.tagger.tags.names(), self.trellis
        for t in range(1, len(self.path)):
            if (self.path[t - 1 : t + 1] != self.rival[t - 1 : t + 1]).any():
                for sign, path in ((1, self.path), (-1, self.rival)):
                    weight = float(trellis.step(t)[path[t], path[t - 1]])
                    name = f"{names[path[t - 1]]} then {names[path[t]]}"
                    yield Contribution(name, "transition", sign * weight)

    def _network(self, encoder: Encoder, signs: Floats, names: "_Names") -> Iterator[Contribution]:
        lattice = self.lattice
        for token, kind, name, amount in encoder.attribute(lattice.batch, lattice.sequences, signs):
            if kind == "attribute":
                name = names.of_value(name, token)
            elif kind == "vectors":
                name = f'vector of "{names.words[token]}" in {name}'
            elif kind == "state":
                name = f'"{names.words[token]}" in its context'
            elif kind == "word":
                name = f'word "{names.words[token]}"'
            else:
                name = "the network's bias" if kind == "bias" else "the words in combination"
            yield Contribution(name, "network", amount)


class _Names(NamedTuple):
    values: AttributeValues
    words: Sequence[str]

    def of_feature(self, template: Template, token: int) -> tuple[str, str]:
        """Return its name, and the kind of its first attribute that is not a spelling."""
        parts = zip(template.attributes, template.offsets, strict=True)
        name = ", ".join(self.of_value(a, token, offset - template.anchor) for a, offset in parts)
        return name, min(map(self.values.kind, template.attributes), key="spelling".__eq__)

    def of_value(self, attribute: str, token: int, offset: int = 0) -> str:
        value = self.values.near(attribute, token, offset)
        if value == BEYOND:
            return f"{attribute} {BEYOND}"
        word = f'"{self.words[token + offset]}"'
        if attribute == "word" and value == word:
            return f"word {word}"
        return f"{attribute} of {word}" + (f" = {value}" if value else "")
