"""The one data model: a text, and entities at character offsets in it."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from operator import sub
from typing import Any

from msgspec import Struct

UNKNOWN = "?"
"""The label of a span whose tags nobody knows: it may hold entities, or none."""


class Entity(Struct, frozen=True, gc=False):
    """A name at `document.text[start:end]`. Depth 0 is outermost; gold has confidence 1."""

    start: int
    end: int
    text: str
    label: str
    depth: int = 0
    confidence: float = 1.0


def outermost(entities: Iterable[Entity]) -> list[Entity]:
    """Return the entities that lie inside no other entity."""
    return [entity for entity in entities if not entity.depth]


class Tokens(Struct, frozen=True, gc=False):
    """A text's division into tokens and sentences, as arrays of type code "i".

    `starts` and `ends` count characters. `sentence_ends` counts tokens, and no sentence is empty.
    """

    starts: "array[int]"
    ends: "array[int]"
    sentence_ends: "array[int]"

    def __len__(self) -> int:
        return len(self.starts)

    def sentences(self) -> Iterator[tuple[int, int]]:
        """Each sentence's first token, and the token after its last."""
        return pairwise(chain((0,), self.sentence_ends))


class Document(Struct):
    """A text and its entities, ordered by start and then by depth."""

    text: str
    entities: list[Entity] = []
    tokens: Tokens | None = None
    """None until a corpus or a tokeniser has divided the text."""
    columns: dict[str, list[str]] | None = None
    """A corpus's extra columns by name, with one value a token."""
    id: str | None = None
    origin: str | None = None
    """Where it was read, as `file:line`, for messages."""
    lines: dict[int, int] | None = None
    """The line in that file of what starts at an offset, where the reader has noted it."""
    fields: dict[str, Any] | None = None
    """The other fields of the JSON object or the table's row that it came from."""
    annotated: frozenset[str] | None = None
    """If only some labels were annotated, which. Training lets the others lie in the gaps."""

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sequence[str]]) -> "Document":
        """Join tokens with single spaces, and sentences with line breaks."""
        kept = [sentence for sentence in sentences if sentence]
        lengths = list(map(len, chain.from_iterable(kept)))
        ends = list(accumulate(lengths, lambda end, length: end + 1 + length))
        tokens = Tokens(
            array("i", map(sub, ends, lengths)),
            array("i", ends),
            array("i", accumulate(map(len, kept))),
        )
        return cls("\n".join(map(" ".join, kept)), tokens=tokens)

    def sentences(self) -> list[list[str]]:
        """The tokens' texts, sentence by sentence; empty for a text that is not yet divided."""
        if self.tokens is None:
            return []
        words = [self.text[a:b] for a, b in zip(self.tokens.starts, self.tokens.ends, strict=True)]
        return [words[first:last] for first, last in self.tokens.sentences()]


class Corpus(list[Document]):
    """Labelled documents, and how many ill-formed tags were repaired in reading them."""

    repairs: int = 0
