"""A sentence a line, as `word##UPOS` items between spaces."""

import re
import sys

from onoma.document import Corpus, Document
from onoma.formats.source import Source, quote

_ITEM = re.compile(r".+##[A-Z_]+")
# The format does not say how many words a contraction has. German ones have two.
_CONTRACTED_WORDS = 2


def recognises(source: Source) -> bool:
    items = next(source.lines(), (0, ""))[1][:1000].split()
    return 2 * sum(_ITEM.fullmatch(item) is not None for item in items) > len(items)


def read(source: Source) -> Corpus:
    corpus = Corpus()
    for number, line in source.lines():
        items = [item.rpartition("##") for item in line.replace("\t", " ").split(" ") if item]
        words, _, tags = map(list, zip(*items, strict=True))
        if not all(words) or not all(tags):
            item = next("".join(item) for item in items if not all(item))
            raise source.error(number, f"{quote(item)} is not a word, `##` and its tag.")
        while "_" in tags:
            _merge_contraction(source, number, words, tags)
        document = Document.from_sentences([words])
        document.columns = {"upos": list(map(sys.intern, tags))}
        document.origin = f"{source.name}:{number}"
        corpus.append(document)
    return corpus


def _merge_contraction(source: Source, number: int, words: list[str], tags: list[str]) -> None:
    """`im##_ in##ADP dem##DET` is the token `im`, with the tag ADP+DET."""
    token = tags.index("_")
    parts = slice(token + 1, token + 1 + _CONTRACTED_WORDS)
    if parts.stop > len(tags):
        cause = "has the tag _ of a contraction, but its two words do not follow."
        raise source.error(number, f"{quote(words[token])} {cause}")
    tags[token] = "+".join(tags[parts])
    del words[parts], tags[parts]
