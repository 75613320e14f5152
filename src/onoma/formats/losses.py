"""What documents have that a format cannot hold."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from itertools import chain

from onoma.document import Document
from onoma.formats.nesting import assign_depths
from onoma.formats.rows import TREEBANK_COLUMNS
from onoma.formats.source import format_count


def _has_own_spacing(document: Document) -> bool:
    if document.tokens is None:
        return bool(document.text)
    return document.text.replace("\n", " ") != " ".join(chain.from_iterable(document.sentences()))


def _has_own_depths(document: Document) -> bool:
    return document.entities != assign_depths(
        sorted(document.entities, key=lambda entity: entity.depth)
    )


def _has_columns_but(*held: str) -> Callable[[Document], bool]:
    names = {name for column in held for name in TREEBANK_COLUMNS[column]}
    return lambda document: not names.issuperset(document.columns or ())


class Information(Enum):
    """Something that a document may hold: its description, and a test for it."""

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

    def __init__(self, description: str, is_in: Callable[[Document], bool]) -> None:
        self.description, self.is_in = description, is_in


_RAW = (Information.TOKENS, Information.COLUMNS)
_SPANS = (Information.CONFIDENCE, Information.DEPTH)
_TAGS = (Information.SPACING, Information.BLANK, Information.CONFIDENCE)
_NOT_STORED = {
    "brat": (*_RAW, *_SPANS, Information.FIELDS),
    "ccl": (
        *_SPANS,
        Information.LAYOUT,
        Information.BLANK,
        Information.ID,
        Information.FIELDS,
        Information.LEXEMES,
    ),
    "conll": (*_TAGS, Information.FIELDS, Information.NAMES),
    "conllu": (*_SPANS, Information.LAYOUT, Information.BLANK, Information.FIELDS, Information.UD),
    "csv": (Information.TEXT, *_RAW),
    "doccano": (*_RAW, *_SPANS),
    "germeval": (*_TAGS, Information.FIELDS, Information.COLUMNS),
    "html": (*_RAW, Information.FIELDS),
    "huggingface": (*_TAGS, Information.SENTENCES, Information.COLUMNS),
    "jsonl": _RAW,
    "labelstudio": (*_RAW, Information.DEPTH),
    "liner2": (*_TAGS, Information.DEPTH, Information.FIELDS),
    "prodigy": (*_SPANS, Information.COLUMNS),
    "spacy": (*_SPANS, Information.ID, Information.FIELDS, Information.UD),
}


def count_losses(documents: Sequence[Document], format: str) -> dict[Information, int]:
    """Count the documents that lose each kind of information. Writers warn of lost entities."""
    counts = {part: sum(map(part.is_in, documents)) for part in _NOT_STORED[format]}
    return {part: count for part, count in counts.items() if count}


def describe_losses(documents: Sequence[Document], format: str) -> Iterator[str]:
    for part, count in count_losses(documents, format).items():
        yield f"{format} cannot hold {part.description} ({format_count(count, 'document')})."
