"""The gold file of PolEval 2018's second task: raw texts, with answers in brat's notation."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import msgspec

from onoma.document import Corpus, Document, Entity
from onoma.formats.json.records import require_shallow
from onoma.formats.nesting import assign_depths
from onoma.formats.source import Source, quote

_START = re.compile(r'\s*\{\s*(?:"status"\s*:[^{\[]*,\s*)?"questions"\s*:')
_TEXT_KEY = re.compile(r'"fileContent"\s*:')
_SPAN = re.compile(r"T\w*\t(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\t|$)")
# Answers come in no order. Of spans with one extent, these prefixes mark ever deeper ones.
_INNER = ("persName", "placeName", ("persName-", "persName_"))


class _Input(msgspec.Struct):
    text: str = msgspec.field(name="fileContent")


class _Data(msgspec.Struct):
    brat: str


class _Answer(msgspec.Struct):
    data: _Data


class _Question(msgspec.Struct):
    input: _Input
    answers: list[_Answer]
    id: int | str | None = None


class _File(msgspec.Struct):
    questions: list[_Question]


def recognises(source: Source) -> bool:
    return _START.match(source.text) is not None


def read(source: Source) -> Corpus:
    require_shallow(source, 1, source.text)
    try:
        questions = msgspec.json.decode(source.text, type=_File).questions
    except msgspec.DecodeError as error:
        raise source.error(1, f"not PolEval's gold file: {error}.") from None
    corpus = Corpus()
    lines = _lines(source.text)
    for question in questions:
        line = next(lines, 1)
        if len(question.answers) == 1:
            text, brat = question.input.text, question.answers[0].data.brat
            spans = dict.fromkeys(_entities(source, line, text, brat))
            entities = assign_depths(sorted(spans, key=_nesting_order))
            name = None if question.id is None else str(question.id)
            corpus.append(Document(text, entities, id=name, origin=f"{source.name}:{line}"))
    if len(corpus) < len(questions):
        source.warn(
            f"{len(questions) - len(corpus)} of {len(questions)} documents do not "
            "have exactly one answer. They are left out, as in PolEval's own scoring."
        )
    return corpus


def _lines(text: str) -> Iterator[int]:
    """Yield the line of each document's text."""
    places = [0, *(match.start() for match in _TEXT_KEY.finditer(text))]
    return (count + 1 for count in accumulate(text.count("\n", a, b) for a, b in pairwise(places)))


def _entities(source: Source, line: int, text: str, brat: str) -> Iterator[Entity]:
    """Each part of a discontinuous span is an entity. Labels are spelled as NKJP spells them."""
    for annotation in brat.split("\n"):
        if not annotation.startswith("T") or "\tderivType" in annotation:
            continue
        match = _SPAN.match(annotation)
        parts = [tuple(map(int, part.split())) for part in match[2].split(";")] if match else []
        if not match or not all(start < end <= len(text) for start, end in parts):
            cause = f"the answer {quote(annotation)} is not a type and offsets inside the text."
            raise source.error(line, cause)
        # The official scorer counts the gold's rarer spelling as another type, so it is kept.
        is_own_type = match[1] == "persName_addName"
        label = (
            match[1] if is_own_type else match[1].replace("_", "-").replace("addname", "addName")
        )
        for start, end in parts:
            yield Entity(start, end, text[start:end], label)


def _nesting_order(entity: Entity) -> list[bool]:
    return [entity.label.startswith(prefix) for prefix in reversed(_INNER)]
