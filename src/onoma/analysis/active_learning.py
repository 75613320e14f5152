"""Active learning by uncertainty sampling: which sentences to annotate next."""

import heapq
import math
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.document import Document, Tokens
from onoma.errors import OnomaError
from onoma.formats.json.records import unique_name
from onoma.model.inputs import Group, Item, excerpts, groups
from onoma.model.pipeline import Pipeline
from onoma.model.recogniser import Model
from onoma.model.sentences import sentence_of, with_tokens
from onoma.model.uncertainty import surprisals
from onoma.runtime.threads import parallel_map, thread_count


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
    # A heap whose top is the first to drop: the surest sentence, and of equals the latest.
    kept: list[tuple[float, int, Document]] = []
    texts: set[str] = set()
    work, seen = partial(_Uncertainties, model.parts), 0
    for measured in parallel_map(work, _pieces(model, items), thread_count(threads)):
        own = measured.surprisals
        for number in (-own).argsort(kind="stable").tolist():
            if len(kept) == n and own[number] <= kept[0][0]:
                break
            sentence = measured.sentence(number)
            if sentence.text not in texts:
                texts.add(sentence.text)
                heapq.heappush(kept, (float(own[number]), -seen - number, sentence))
            if len(kept) > n:
                texts.remove(heapq.heappop(kept)[2].text)
        seen += len(own)
    return list(model.pipe((row[2] for row in sorted(kept, reverse=True)), threads=threads))


def _pieces(model: Model, items: Iterable[Item]) -> Iterator[_Piece]:
    for group in groups(items):
        if not group.is_one_long_text:
            yield _Piece(group)
            continue
        whole = with_tokens(group.items[0], model.language)
        for offset, excerpt in excerpts(whole, whole.tokens) if whole.tokens else ():
            named = replace(excerpt, id=whole.id, origin=whole.origin, fields=whole.fields)
            yield _Piece(Group.of(named), offset)


class _Uncertainties:
    def __init__(self, pipeline: Pipeline[Annotator], piece: _Piece) -> None:
        self._piece = piece
        self._layout, batch = pipeline.prepare(piece.group)
        self.surprisals = surprisals(pipeline, batch)

    @cached_property
    def _divisions(self) -> list[Tokens]:
        return self._layout.tokens_by_text()

    def sentence(self, number: int) -> Document:
        group, layout = self._piece.group, self._layout
        owner = int(layout.first_tokens.searchsorted(layout.sentences[number], "right")) - 1
        first, last = (layout.sentences[number : number + 2] - layout.first_tokens[owner]).tolist()
        source = group.documents[owner] if group.documents else Document(group.texts[owner])
        offset, sentence = sentence_of(replace(source, tokens=self._divisions[owner]), first, last)
        offset, fields = offset + self._piece.offset, dict(source.fields or {})
        uncertainty = round(max(0.0, -math.expm1(-self.surprisals[number])), 4)
        for name, value in {"uncertainty": uncertainty, "offset": offset}.items():
            if name in fields:
                fields[unique_name(name, fields)] = fields[name]
            fields[name] = value
        place = source.id or source.origin
        return replace(
            sentence, id=place and f"{place}@{offset}", origin=source.origin, fields=fields
        )
