"""A recipe's tables for the two annotators that load a trained part-of-speech tagger."""

from pathlib import Path
from typing import Annotated, cast

from msgspec import Meta
from msgspec.structs import replace

from onoma.annotators.base import BuildContext, Spec
from onoma.annotators.morfeusz.analyser import analyser
from onoma.annotators.morfeusz.annotator import Morphology
from onoma.annotators.pos.annotator import PartsOfSpeech
from onoma.annotators.pos.stored import read_stored
from onoma.errors import OnomaError
from onoma.text.language import Language


class PosSpec(Spec, tag="pos"):
    file: str
    """From `onoma train-pos`, or one that ships, such as de/pos.onoma."""
    column: Annotated[str, Meta(pattern=r"^[^\W\d]\w*$")] = "pos"

    def build(self, context: BuildContext) -> PartsOfSpeech:
        annotator = _load_tagger(self.file, context)
        if not isinstance(annotator, PartsOfSpeech):
            raise OnomaError(f'{self.file} needs kind = "morfeusz" in the recipe.')
        return replace(annotator, column=self.column)


class MorfeuszSpec(Spec, tag="morfeusz"):
    file: str = "pl/pos.onoma"
    """The disambiguator."""

    def build(self, context: BuildContext) -> Morphology:
        analyser()  # so that a missing extra is reported before any long work
        annotator = _load_tagger(self.file, context)
        if not isinstance(annotator, Morphology):
            raise OnomaError(f'{self.file} needs kind = "pos" in the recipe.')
        return annotator


def _load_tagger(file: str, context: BuildContext) -> PartsOfSpeech | Morphology:
    """Read a tagger, and refuse it if the recogniser normalises words in another way."""
    path = cast(Path, context.locate(file))
    with path.open("rb") as stream:
        stored = read_stored(stream, str(path))
    ours, theirs = context.language, stored.language
    if ours.code != theirs.code and _normalisation(ours) != _normalisation(theirs):
        raise OnomaError(
            f'{file} was trained for the language "{theirs.code}", whose words are normalised '
            f'otherwise than those of "{ours.code}". Train both with the same --language.'
        )
    return stored.pos_tagger


def _normalisation(language: Language) -> tuple[object, ...]:
    return language.cased, language.folds, language.equivalents
