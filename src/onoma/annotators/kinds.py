"""Every kind of annotator. Each is imported only when a recipe or a model names it."""

from pkgutil import resolve_name

from onoma.annotators.base import Annotator, Spec

KINDS = {
    "amharic": ("amharic:AmharicSpec", "amharic:AmharicForms"),
    "grammar": ("grammar.spec:GrammarSpec", "grammar.matcher:Grammar"),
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
