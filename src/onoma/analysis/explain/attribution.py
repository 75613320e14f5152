"""Splitting the difference between two paths' scores among what the tagger read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.crf.trellis import Trellis
from onoma.features.batch import Batch
from onoma.features.templates import Template
from onoma.model.attribute_values import BEYOND, Values
from onoma.network.layers import Back, ForwardPass, Inputs, Layers
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.simd import LANES, zeros
from onoma.tagger.insight import feature_columns, weights_around
from onoma.tagger.neural import Neural
from onoma.tagger.tagger import Tagger


class Contribution(Struct, frozen=True):
    name: str
    kind: str
    amount: float


class Comparison(NamedTuple):
    """Two paths through one sequence of a batch that is a single sentence."""

    tagger: Tagger
    batch: Batch
    sequence: Ints
    """Shape (1, 4)."""
    trellis: Trellis
    path: Ints
    rival: Ints

    @property
    def lead(self) -> float:
        return self.trellis.score(self.path) - self.trellis.score(self.rival)

    def contributions(self, values: Values, words: Sequence[str]) -> list[Contribution]:
        """They add up to `lead`. Strongest first."""
        # The lead is linear in the tag scores, with these coefficients.
        signs, rows = zeros((len(self.path), self.tagger.support.width)), np.arange(len(self.path))
        signs[rows, self.path] += 1
        signs[rows, self.rival] -= 1
        parts = [*self._features(signs, _Names(values, words)), *self._transitions()]
        parts.append(
            Contribution(
                "the recall setting", "recall", -self.tagger.recall * float(signs[:, 0].sum())
            )
        )
        if self.tagger.neural:
            parts += self._network(self.tagger.neural, signs, _Names(values, words))
        sums: dict[tuple[str, str], float] = {}
        for part in parts:
            sums[part.name, part.kind] = sums.get((part.name, part.kind), 0.0) + part.amount
        summed = (Contribution(*key, amount) for key, amount in sums.items() if amount)
        return sorted(summed, key=lambda part: -abs(part.amount))

    def _features(self, signs: Floats, names: "_Names") -> Iterator[Contribution]:
        reach, start = self.tagger.support.reach, int(self.sequence[0, 0])
        padded = np.pad(signs, ((2 * reach, 2 * reach), (0, 0))).astype(np.float64)
        for template, tokens, numbers in feature_columns(self.tagger, self.batch, self.sequence):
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

    def _network(self, neural: Neural, signs: Floats, names: "_Names") -> Iterator[Contribution]:
        """Gradient times input, which is exact, as the network is piecewise linear through zero.

        Each input of each token becomes an attribute with a row to itself, which leaves the scores
        as they were. An input's share is then its row times that row's gradient.
        """
        inputs, layers = neural.inputs(self.batch, self.sequence), neural.layers
        tokens = np.flatnonzero(np.diff(inputs.token_rows)).tolist()
        words = inputs.words[tokens]
        sizes = [LANES, *(self.batch.vectors[name].size for name in neural.vectors)]
        cuts = np.cumsum(sizes[:-1])
        tables = zip(
            np.split(inputs.vectors(words), cuts, axis=1),
            np.split(layers.from_vectors, cuts),
            strict=True,
        )
        projected = np.stack([vectors @ matrix for vectors, matrix in tables], axis=1)
        of_words = np.hstack([projected, _rows(layers.from_attributes, inputs.of_words[words])])
        of_tokens = _rows(layers.from_tokens, inputs.of_tokens)
        shares = _shares(layers, inputs.token_rows, of_words, of_tokens, self.sequence, signs)
        attributes = sorted(neural.attributes, key=self.batch.token_columns.__contains__)
        for token, (constant, *amounts) in zip(tokens, shares.tolist(), strict=True):
            yield Contribution("the network's bias", "network", constant)
            own = [f'vector of "{names.words[token]}" in {table}' for table in neural.vectors]
            own += [names.of_value(attribute, token) for attribute in attributes]
            yield from map(Contribution, own, ["network"] * len(own), amounts)


class _Names(NamedTuple):
    values: Values
    words: Sequence[str]

    def of_feature(self, template: Template, token: int) -> tuple[str, str]:
        """Its name, and its kind: that of its first attribute that is no mere spelling."""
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


def _rows(table: Floats, numbers: Ints) -> Floats:
    """The rows with these numbers, and zeros for -1."""
    rows = np.zeros((*numbers.shape, table.shape[1]), np.float32)
    rows[numbers >= 0] = table[numbers[numbers >= 0]]
    return rows


def _shares(
    layers: Layers,
    token_rows: Ints,
    of_words: Floats,
    of_tokens: Floats,
    sequence: Ints,
    signs: Floats,
) -> Floats:
    """Shape (tokens, inputs), from the rows (tokens, inputs, units) for the two layers."""
    count, own = len(of_words), (of_words, of_tokens)
    flat = [rows.reshape(-1, rows.shape[2]) for rows in own]
    numbers = [
        np.arange(len(f), dtype=np.int32).reshape(rows.shape[:2])
        for f, rows in zip(flat, own, strict=True)
    ]
    apart = Layers(layers.from_vectors[:1], flat[0], layers.from_words, flat[1], layers.from_hidden)
    inputs = Inputs(
        token_rows[:-1], lambda words: zeros((len(words), 1)), numbers[0], token_rows, numbers[1]
    )
    # Only a pass with noise keeps what the way back needs.
    network = ForwardPass(apart, inputs, np.arange(count, dtype=np.int32), (lambda _: None,) * 3)
    network.scores(sequence)
    gradient = Layers(*map(np.zeros_like, apart.matrices()))
    network.backward(sequence, signs, Back.of(apart, 1), gradient)
    slopes = gradient.from_attributes, gradient.from_tokens
    return np.hstack(
        [(rows * s.reshape(rows.shape)).sum(axis=2) for rows, s in zip(own, slopes, strict=True)]
    )
