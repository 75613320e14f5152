"""Choosing the sentences that a model is least sure of, to annotate next."""

import heapq
import math
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.document import Document, Tokens
from onoma.errors import OnomaError
from onoma.formats.json.records import free_name
from onoma.model.inputs import Group, Item, excerpts, groups
from onoma.model.nesting import Parents, find_nested
from onoma.model.pipeline import Pipeline
from onoma.model.recogniser import Model
from onoma.model.sentences import annotated, divided, sentence_of
from onoma.runtime.arrays import Ints
from onoma.runtime.threads import in_order, thread_count
from onoma.tagger.insight import certainties
from onoma.tagger.tagger import Tagged, whole_sentences


class _Piece(NamedTuple):
    """Items, or a part of one long document."""

    group: Group
    offset: int = 0


def rank(
    model: Model, items: Iterable[Item], n: int = 100, *, threads: int | None = None
) -> list[Document]:
    """The `n` different sentences whose tagging is likeliest to hold a mistake, tagged.

    Each keeps its document's `fields`, and gains "uncertainty" and "offset", where it starts.
    Memory grows with `n`, and not with the number of items.
    """
    if isinstance(items, str | Document):
        raise TypeError("rank takes many items. Put a single one in a list.")
    if n < 1:
        raise OnomaError(f"{n} sentences were asked for. Expected 1 or more.")
    if not model.parts.levels:
        raise OnomaError("The model has only chunkers, which know no doubt. Use a trained one.")
    # The surest is on top, and of equals the latest.
    kept: list[tuple[float, int, Document]] = []
    texts: set[str] = set()
    work, seen = partial(_Measured, model.parts), 0
    for measured in in_order(work, _pieces(model, items), thread_count(threads)):
        doubts = measured.doubts
        for number in (-doubts).argsort(kind="stable").tolist():
            if len(kept) == n and doubts[number] <= kept[0][0]:
                break
            sentence = measured.sentence(number)
            if sentence.text not in texts:
                texts.add(sentence.text)
                heapq.heappush(kept, (float(doubts[number]), -seen - number, sentence))
            if len(kept) > n:
                texts.remove(heapq.heappop(kept)[2].text)
        seen += len(doubts)
    return list(model.pipe((row[2] for row in sorted(kept, reverse=True)), threads=threads))


def _pieces(model: Model, items: Iterable[Item]) -> Iterator[_Piece]:
    for group in groups(items):
        if not group.is_one_long_text:
            yield _Piece(group)
            continue
        whole = divided(group.items[0], model.language)
        for offset, excerpt in excerpts(whole, whole.tokens) if whole.tokens else ():
            named = replace(excerpt, id=whole.id, origin=whole.origin, fields=whole.fields)
            yield _Piece(Group.of(named), offset)


class _Measured:
    def __init__(self, parts: Pipeline[Annotator], piece: _Piece) -> None:
        self._piece = piece
        self._layout, batch = annotated(parts, piece.group)
        self.doubts = np.zeros(len(batch.sentences) - 1)
        """For each sentence, minus the log probability of the model's analysis, at all depths."""

        def measure(depth: int, sequences: Ints) -> Tagged:
            tagged, logs = certainties(parts.levels[depth].tagger, batch, sequences)
            np.subtract.at(self.doubts, batch.sentences.searchsorted(sequences[:, 2]), logs)
            return tagged

        if len(batch):
            find_nested(parts.levels, Parents(parts.labels), batch, whole_sentences(batch), measure)

    @cached_property
    def _divisions(self) -> list[Tokens]:
        return self._layout.divisions()

    def sentence(self, number: int) -> Document:
        group, layout = self._piece.group, self._layout
        owner = int(layout.first_tokens.searchsorted(layout.sentences[number], "right")) - 1
        first, last = (layout.sentences[number : number + 2] - layout.first_tokens[owner]).tolist()
        source = group.documents[owner] if group.documents else Document(group.texts[owner])
        offset, sentence = sentence_of(replace(source, tokens=self._divisions[owner]), first, last)
        offset, fields = offset + self._piece.offset, dict(source.fields or {})
        uncertainty = round(max(0.0, -math.expm1(-self.doubts[number])), 4)
        for name, value in {"uncertainty": uncertainty, "offset": offset}.items():
            if name in fields:
                fields[free_name(name, fields)] = fields[name]
            fields[name] = value
        place = source.id or source.origin
        return replace(
            sentence, id=place and f"{place}@{offset}", origin=source.origin, fields=fields
        )
