"""The settings of the window network, as a recipe gives them."""

from typing import Annotated

from msgspec import Meta, Struct, field

from onoma.runtime.simd import LANES

Units = Annotated[int, Meta(ge=LANES, le=1024, multiple_of=LANES)]
Share = Annotated[float, Meta(ge=0, le=0.9)]


class Network(Struct, forbid_unknown_fields=True):
    """A recipe's `[network]` table. The network also reads the states of any encoder."""

    vectors: list[str] = []
    """The names of the `vectors` annotators that it reads."""
    attributes: Annotated[list[str], Meta(min_length=1)] = field(default_factory=lambda: ["shape"])
    min_count: Annotated[int, Meta(ge=1)] = 5
    """An attribute's value is ignored unless this many words or tokens have it."""
    reach: Annotated[int, Meta(ge=0, le=7)] = 2
    word_units: Units = 96
    hidden_units: Units = 96
    pretrained: bool = False
    """Whether to start from the package's network, which has learnt German and Polish names."""
    epochs: Annotated[int, Meta(ge=1)] = 10
    """A small corpus gets more epochs, so that there are enough steps."""
    rate: Annotated[float, Meta(gt=0, le=1)] = 0.004
    decay: Annotated[float, Meta(ge=0, le=1)] = 0.5
    vector_dropout: Share = 0.3
    dropout: Share = 0.2
    miss_cost: Annotated[float, Meta(ge=0, le=10)] = 1.0
    share: Annotated[float, Meta(gt=0, le=1)] = 0.7
    """The network's weight in the tag scores. The sparse features have the rest."""
    seed: Annotated[int, Meta(ge=0)] = 0
