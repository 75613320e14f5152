"""A part-of-speech tagger's own file."""

from pathlib import Path
from typing import Any, BinaryIO, cast

from msgspec import Struct

from onoma.annotators.base import BuildContext
from onoma.annotators.morfeusz.annotator import Morphology
from onoma.annotators.pos.annotator import PartsOfSpeech
from onoma.errors import OnomaError
from onoma.runtime import container
from onoma.text.language import Language


class Stored(Struct, forbid_unknown_fields=True):
    pos_tagger: PartsOfSpeech | Morphology
    language: Language
    card: dict[str, Any]


class _Outline(Struct):
    labels: list[str] | None = None


def read_stored(stream: BinaryIO, name: str) -> Stored:
    data = container.read(stream, name)
    with container.validating(name):
        if container.decode(data, _Outline).labels is not None:
            raise OnomaError(
                f"{name} finds entities, not parts of speech. `onoma train-pos` makes a tagger."
            )
        return container.decode(data, Stored)


def embedded(file: str, context: BuildContext) -> PartsOfSpeech | Morphology:
    """The tagger in a file, for a recogniser that spells words as the tagger knows them."""
    path = cast(Path, context.locate(file))
    with path.open("rb") as stream:
        stored = read_stored(stream, str(path))
    ours, theirs = context.language, stored.language
    if ours.code != theirs.code and _spelling(ours) != _spelling(theirs):
        raise OnomaError(
            f'{file} was trained for the language "{theirs.code}", whose words are normalised '
            f'otherwise than those of "{ours.code}". Train both with the same --language.'
        )
    return stored.pos_tagger


def _spelling(language: Language) -> tuple[object, ...]:
    return language.cased, language.folds, language.equivalents
