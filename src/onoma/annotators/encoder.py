"""The annotator that runs a contextual encoder once, for the taggers of all depths."""

from collections.abc import Sequence

from onoma.annotators.base import Annotator
from onoma.encoders.contextual.encoder import ContextualEncoder
from onoma.features.batch import Batch


class TokenStates(Annotator, tag="encoder"):
    name: str
    encoder: ContextualEncoder

    def attributes(self) -> list[str]:
        return []

    def states(self) -> dict[str, int]:
        return {self.name: self.encoder.width}

    def reads(self) -> list[str]:
        return self.encoder.inputs.attributes

    def can_follow(self, earlier: Sequence[Annotator]) -> bool:
        return self.encoder.can_read({n: size for a in earlier for n, size in a.vectors().items()})

    def annotate(self, batch: Batch) -> None:
        batch.states[self.name] = self.encoder.encode(batch)
