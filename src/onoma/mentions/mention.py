"""One occurrence of a name in a text."""

from typing import NamedTuple

from onoma.document import Entity
from onoma.mentions.labels import kind_of
from onoma.mentions.name_forms import NameForms, WordForm


class Mention(NamedTuple):
    start: int
    end: int
    kind: str
    words: tuple[WordForm, ...]
    """The words that identify the name's bearer. They need not fill the whole span."""

    @classmethod
    def of(cls, entity: Entity, forms: NameForms) -> "Mention":
        words = forms.analyse_name(name_in(entity))
        return cls(entity.start, entity.end, kind_of(entity.label), words)


def name_in(entity: Entity) -> str:
    """Return the entity's text, or the name inside a compound that is labelled as a whole.

    GermEval labels Merkel-Regierung as PERpart, and the name in it is Merkel.
    """
    if entity.label.endswith("part"):
        return entity.text.rpartition("-")[0] or entity.text
    return entity.text
