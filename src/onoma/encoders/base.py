"""The interface between a tagger and its neural encoder. No other package reads the weights."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple, Protocol

from onoma.features.batch import Batch
from onoma.features.templates import TokensInReach
from onoma.runtime.arrays import Floats, Ints

ScoreFunction = Callable[[Ints], Floats]
"""Gives the tag scores of some sequences, with one row for each token."""


class Attribution(NamedTuple):
    """How much one input of one token adds to a weighted sum of tag scores."""

    token: int
    kind: Literal["bias", "vectors", "attribute", "state", "word", "interaction"]
    name: str
    """The name of the table of vectors, or of the attribute."""
    amount: float


class Encoder(Protocol):
    @property
    def attributes(self) -> list[str]:
        """The names of the attribute columns that it reads."""

    @property
    def width(self) -> int:
        """The number of its scores for a token: the tags, padded to the SIMD width."""

    def can_read(self, vector_sizes: Mapping[str, int], state_sizes: Mapping[str, int]) -> bool:
        """Return whether a batch with these dense inputs has all that it needs."""

    def encode(
        self, batch: Batch, sequences: Ints, near: TokensInReach | None = None
    ) -> ScoreFunction:
        """Do the work that these sequences share. `near` may save looking up their words."""

    def attribute(self, batch: Batch, sequence: Ints, weights: Floats) -> Iterator[Attribution]:
        """Divide the sum of `weights` times one sequence's tag scores among the inputs."""
