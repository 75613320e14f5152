"""Every kind of annotator. Each is imported only when a recipe or a model names it."""

from functools import reduce
from operator import or_
from pkgutil import resolve_name
from typing import Any, BinaryIO, TypeVar

from msgspec import Struct

from onoma.annotators.base import Annotator, Spec
from onoma.errors import OnomaError
from onoma.runtime import container

Kind = TypeVar("Kind", bound=Annotator)

KINDS = {
    "amharic": ("amharic:AmharicSpec", "amharic:AmharicForms"),
    "encoder": ("encoder_spec:EncoderSpec", "encoder:TokenStates"),
    "grammar": ("grammar.spec:GrammarSpec", "grammar.matcher:Grammar"),
    "layout": ("layout:LayoutSpec", "layout:LayoutMarks"),
    "lexicon": ("lexicon:LexiconSpec", "lexicon:Lexicon"),
    "lists": ("lists.spec:ListsSpec", "lists.gazetteer:Gazetteer"),
    "morfeusz": ("pos.spec:MorfeuszSpec", "morfeusz.annotator:Morphology"),
    "pos": ("pos.spec:PosSpec", "pos.annotator:PartsOfSpeech"),
    "vectors": ("vectors.annotator:VectorsSpec", "vectors.annotator:Vectors"),
    "wordnet": ("wordnet:WordnetSpec", "wordnet:Generaliser"),
}
"""By `kind`: the Spec, and the Annotator that it builds."""


def spec_class(kind: str) -> type[Spec]:
    found: type[Spec] = resolve_name(f"onoma.annotators.{KINDS[kind][0]}")
    return found


def annotator_class(kind: str) -> type[Annotator]:
    found: type[Annotator] = resolve_name(f"onoma.annotators.{KINDS[kind][1]}")
    return found


class _Tag(Struct):
    kind: str


class _Tags(Struct):
    annotators: list[_Tag]


def read_with_annotators(stream: BinaryIO, name: str, generic: Any) -> Any:
    """Read a model's file as a struct that is generic in the classes of its `annotators`."""
    data = container.read(stream, name)
    with container.validating(name):
        kinds = {tag.kind for tag in container.decode(data, _Tags).annotators}
        if unknown := kinds - KINDS.keys():
            raise OnomaError(
                f"{name} is from a newer Onoma: it has a {min(unknown)!r} annotator. Upgrade Onoma."
            )
        union = reduce(or_, map(annotator_class, kinds)) if kinds else Annotator
        return container.decode(data, generic[union])
