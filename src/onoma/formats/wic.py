"""The Walta Information Center's Amharic news: `word <TAG>` runs inside markup that is not XML."""

import re
import sys

from onoma.document import Corpus, Document
from onoma.formats.source import Source

_ROOT = "<amnews94>"
_SAMPLED_CHARACTERS = 300
_TEXT_AND_MARKUP = re.compile(r"([^<]*)<([^<>]*)>")
_SENTENCE_ENDS = ("።", "::", "?", "!")
_WITHOUT_SENTENCES = ("/filename", "/copyright")
_UNCLASSIFIED = "UNC"
"""The corpus's own tag, given here to the few words that were left without one."""


def recognises(source: Source) -> bool:
    return _ROOT in source.text[:_SAMPLED_CHARACTERS] and source.text.lstrip().startswith("<")


def encoding_of(first_bytes: bytes) -> str | None:
    """The SERA edition is published in Latin-1, and does not say so. The fidel one is UTF-8."""
    top = first_bytes[:_SAMPLED_CHARACTERS]
    is_sera = top.startswith(b"<?xml") and _ROOT.encode() in top and b"<sera>" in top
    return "latin-1" if is_sera else None


def read(source: Source) -> Corpus:
    """A document for each article. Words that have one tag between them each get it."""
    corpus, line, first_line, name = Corpus(), 1, 1, None
    sentences: list[list[str]] = [[]]
    tags: list[str] = []
    for text, markup in _TEXT_AND_MARKUP.findall(source.text):
        line += text.count("\n")
        words = [] if markup in _WITHOUT_SENTENCES else text.split()
        is_tag = markup.isalpha() and markup.isupper()
        sentences[-1] += words
        tags += [sys.intern(markup) if is_tag else _UNCLASSIFIED] * len(words)
        if not is_tag or (words and words[-1] in _SENTENCE_ENDS):
            sentences.append([])
        if markup == "/filename":
            name = text.strip()
        elif markup == "document":
            first_line = line
        elif markup == "/document":
            document = Document.from_sentences(sentences)
            document.columns, document.id = {"pos": tags}, name
            document.origin = f"{source.name}:{first_line}"
            corpus += [document] if tags else []
            sentences, tags, name = [[]], [], None
    if tags:
        raise source.error(line, "the file ends inside an article. Close it with </document>.")
    return corpus
