"""What documents have that a format cannot hold."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from itertools import chain

from onoma.document import Document
from onoma.formats.nesting import nested
from onoma.formats.rows import TREEBANK_COLUMNS
from onoma.formats.source import counted


def _has_own_spacing(document: Document) -> bool:
    if document.tokens is None:
        return bool(document.text)
    return document.text.replace("\n", " ") != " ".join(chain.from_iterable(document.sentences()))


def _has_own_depths(document: Document) -> bool:
    return document.entities != nested(sorted(document.entities, key=lambda entity: entity.depth))


def _has_columns_but(*held: str) -> Callable[[Document], bool]:
    names = {name for column in held for name in TREEBANK_COLUMNS[column]}
    return lambda document: not names.issuperset(document.columns or ())


class Part(Enum):
    """Something that a document may have, in words, and whether it has it."""

    TEXT = "the text around the entities", lambda d: bool(d.text)
    SPACING = "the spacing between tokens", _has_own_spacing
    LAYOUT = (
        "line breaks and repeated spaces",
        lambda d: " ".join(d.text.split()) != d.text and _has_own_spacing(d),
    )
    TOKENS = "the division into tokens", lambda d: d.tokens is not None
    SENTENCES = (
        "several sentences as one document",
        lambda d: len(d.tokens.sentence_ends) > 1 if d.tokens else True,
    )
    BLANK = "a text without tokens", lambda d: not d.text.strip()
    ID = "the id", lambda d: d.id is not None
    FIELDS = "other fields", lambda d: bool(set(d.fields or ()) - {"id"})
    COLUMNS = "extra columns", lambda d: bool(d.columns)
    NAMES = (
        "the names of extra columns",
        lambda d: any(not x.startswith("column") for x in d.columns or ()),
    )
    UD = "extra columns other than lemma, upos and xpos", _has_columns_but("lemma", "upos", "xpos")
    LEXEMES = "extra columns other than base and ctag", _has_columns_but("lemma", "xpos")
    CONFIDENCE = "confidences", lambda d: any(entity.confidence < 1 for entity in d.entities)
    DEPTH = "depths that do not follow from nesting", _has_own_depths

    def __init__(self, words: str, is_in: Callable[[Document], bool]) -> None:
        self.words, self.is_in = words, is_in


_RAW = (Part.TOKENS, Part.COLUMNS)
_SPANS = (Part.CONFIDENCE, Part.DEPTH)
_TAGS = (Part.SPACING, Part.BLANK, Part.CONFIDENCE)
_LACKS = {
    "brat": (*_RAW, *_SPANS, Part.FIELDS),
    "ccl": (*_SPANS, Part.LAYOUT, Part.BLANK, Part.ID, Part.FIELDS, Part.LEXEMES),
    "conll": (*_TAGS, Part.FIELDS, Part.NAMES),
    "conllu": (*_SPANS, Part.LAYOUT, Part.BLANK, Part.FIELDS, Part.UD),
    "csv": (Part.TEXT, *_RAW),
    "doccano": (*_RAW, *_SPANS),
    "germeval": (*_TAGS, Part.FIELDS, Part.COLUMNS),
    "html": (*_RAW, Part.FIELDS),
    "huggingface": (*_TAGS, Part.SENTENCES, Part.COLUMNS),
    "jsonl": _RAW,
    "labelstudio": (*_RAW, Part.DEPTH),
    "liner2": (*_TAGS, Part.DEPTH, Part.FIELDS),
    "prodigy": (*_SPANS, Part.COLUMNS),
    "spacy": (*_SPANS, Part.ID, Part.FIELDS, Part.UD),
}


def lost(documents: Sequence[Document], format: str) -> dict[Part, int]:
    """How many of the documents lose each part. Writers warn of each entity that they leave out."""
    counts = {part: sum(map(part.is_in, documents)) for part in _LACKS[format]}
    return {part: count for part, count in counts.items() if count}


def describe_losses(documents: Sequence[Document], format: str) -> Iterator[str]:
    for part, count in lost(documents, format).items():
        yield f"{format} cannot hold {part.words} ({counted(count, 'document')})."
