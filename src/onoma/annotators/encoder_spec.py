"""A recipe's table that borrows the contextual encoder of a distilled model."""

from pathlib import Path
from typing import Generic, cast

from msgspec import Struct

from onoma.annotators.base import BuildContext, Spec, require_order
from onoma.annotators.encoder import TokenStates
from onoma.annotators.kinds import Kind, read_with_annotators
from onoma.errors import OnomaError
from onoma.text.language import Language


class _Source(Struct, Generic[Kind]):
    """The part of a model's file that is needed."""

    language: Language
    annotators: list[Kind]

    def __post_init__(self) -> None:
        """They run on the corpus before the new model, which checks them again, is made."""
        require_order(self.annotators)


class EncoderSpec(Spec, tag="encoder"):
    file: str
    """A model from `onoma distil`."""

    def build(self, context: BuildContext) -> TokenStates:
        """The annotators that the encoder reads come with it, and are added to the context."""
        if context.built:
            raise OnomaError("An encoder brings its own annotators, so it must be the first.")
        with cast(Path, context.locate(self.file)).open("rb") as stream:
            source = read_with_annotators(stream, self.file, _Source)
        if source.language.code != context.language.code:
            raise OnomaError(
                f'{self.file} is for the language "{source.language.code}", and the new model '
                f'for "{context.language.code}". Give both the same --language.'
            )
        for annotator in source.annotators:
            if isinstance(annotator, TokenStates):
                return annotator
            context.built.append(annotator)
        raise OnomaError(f"{self.file} has no encoder. `onoma distil` makes a model with one.")
