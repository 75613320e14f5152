"""The file format of a part-of-speech tagger."""

from typing import Any, BinaryIO

from msgspec import Struct

from onoma.annotators.morfeusz.annotator import Morphology
from onoma.annotators.pos.annotator import PartsOfSpeech
from onoma.errors import OnomaError
from onoma.runtime import container
from onoma.text.language import Language


class StoredTagger(Struct, forbid_unknown_fields=True):
    pos_tagger: PartsOfSpeech | Morphology
    language: Language
    card: dict[str, Any]


class _Outline(Struct):
    """Just enough of a file to tell an entity model, which has labels, from a tagger."""

    labels: list[str] | None = None


def read_stored(stream: BinaryIO, name: str) -> StoredTagger:
    data = container.read(stream, name)
    with container.validating(name):
        if container.decode(data, _Outline).labels is not None:
            raise OnomaError(
                f"{name} finds entities, not parts of speech. `onoma train-pos` makes a tagger."
            )
        return container.decode(data, StoredTagger)
