"""Lists and grammars that overrule a trained model: spans to tag always, and spans to tag never."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import numpy as np
from msgspec import Struct

from onoma.annotators.base import Annotator
from onoma.annotators.chunkers import covered, merge_chunks
from onoma.features.batch import Batch, Spans
from onoma.runtime.arrays import Bytes, Floats, Ints, bounds_of, positions
from onoma.runtime.kernel import kernel

if TYPE_CHECKING:
    from onoma.annotators.lists.gazetteer import Gazetteer

ANY_LABEL = -1


class Override(Struct, forbid_unknown_fields=True):
    """One round of rules. Each source is a list or a public rule, with its label's number."""

    always: dict[str, int]
    """Of two matches that are equally long, that of the earlier source wins."""
    never: dict[str, int]

    def fits(self, annotators: Sequence[Annotator], label_count: int) -> bool:
        """Return whether the annotators give every source, and every label number is valid."""
        owners = {name: a.__struct_config__.tag for a in annotators for name in a.spans()}
        return (
            owners.keys() >= self.always.keys()
            and all(owners.get(source) == "lists" for source in self.never)
            and all(0 <= label < label_count for label in self.always.values())
            and all(ANY_LABEL <= label < label_count for label in self.never.values())
        )

    def apply(
        self, found: Spans, confidences: Floats, batch: Batch, sentences: Ints
    ) -> tuple[Spans, Ints, Floats]:
        """The entities that remain or are added, with their depths and confidences."""
        forced = self._forced(batch, sentences)
        kept = ~self._blocked(found, batch)
        kept[kept], confirmed, confirming = _resolve_conflicts(
            _take(found, kept), forced, len(batch)
        )
        kept_confidences = np.where(confirming, np.float32(1), confidences[kept])
        spans, depths, places = merge_chunks(
            _take(found, kept), [_take(forced, ~confirmed)], len(batch)
        )
        return spans, depths, np.append(kept_confidences, np.float32(1)).take(places, mode="clip")

    def _forced(self, batch: Batch, sentences: Ints) -> Spans:
        """Return the `always` matches that no longer match overlaps, in text order."""
        rows = [np.empty((3, 0), np.int32)]
        for source, label in self.always.items():
            starts, ends, labels = batch.spans[source]
            rows.append(np.stack([starts, ends, labels + np.int32(label)]))
        matches = Spans(*np.hstack(rows))
        wanted = covered(matches.starts, matches.ends, sentences[:, 0], sentences[:, 1])
        matches = _take(matches, wanted & ~self._blocked(matches, batch))
        matches = _take(matches, (matches.starts - matches.ends).argsort(kind="stable"))
        selected = np.empty(len(matches.starts), np.bool_)
        _select_disjoint(
            matches.starts, matches.ends, np.zeros(len(batch), np.uint8), selected.view(np.uint8)
        )
        matches = _take(matches, selected)
        return _take(matches, matches.starts.argsort())

    def _blocked(self, spans: Spans, batch: Batch) -> np.ndarray:
        blocked = np.zeros(len(spans.starts), np.bool_)
        for source, label in self.never.items() if len(blocked) else ():
            hit = covered(spans.starts, spans.ends, *batch.spans[source][:2])
            # The gazetteer reports no entry that overlaps an earlier match, but such an entry must
            # be blocked too.
            hit |= _is_entry(spans, source, batch)
            blocked |= hit if label == ANY_LABEL else hit & (spans.labels == label)
        return blocked


def _take(spans: Spans, chosen: np.ndarray) -> Spans:
    return Spans(*(column[chosen] for column in spans))


def _is_entry(spans: Spans, source: str, batch: Batch) -> np.ndarray:
    from onoma.annotators.lists.gazetteer import sequence_keys  # most models never import it

    gazetteer = cast("Gazetteer", batch.gazetteers[source])
    values = batch.values(gazetteer.match)[positions(spans.starts, spans.ends)]
    bounds = bounds_of(spans.ends - spans.starts)
    return gazetteer.holds(source, sequence_keys(values, bounds)[bounds[1:] - 1])


def _resolve_conflicts(
    found: Spans, forced: Spans, tokens: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Compare the model's entities with the forced spans, and return three arrays of flags.

    They flag the entities that survive, the forced spans that equal an entity, and, among the
    survivors, those that equal a forced span.
    """
    # The number of the forced span at each token. Elsewhere it is -1, which selects the empty span
    # that is appended below.
    owners = np.full(tokens, -1, np.int32)
    owners[positions(forced.starts, forced.ends)] = np.arange(len(forced.starts)).repeat(
        forced.ends - forced.starts
    )
    starts, ends, labels = (np.append(column, -1) for column in forced)
    first, last = owners[found.starts], owners[found.ends - 1]
    sticks_out = ((first >= 0) & (starts[first] < found.starts)) | (ends[last] > found.ends)
    inside = (first >= 0) & (first == last)
    equal = inside & ~sticks_out & (labels[first] == found.labels)
    confirmed = np.zeros(len(starts), np.bool_)
    confirmed[first[equal]] = True
    survives = np.where(inside, confirmed[first], ~sticks_out)
    return survives, confirmed[:-1], equal[survives]


@kernel
def _select_disjoint(starts: Ints, ends: Ints, taken: Bytes, selected: Bytes) -> None:
    """Flag each span that overlaps no flagged span before it."""
    for span in range(len(starts)):
        free = True
        for token in range(starts[span], ends[span]):
            free &= taken[token] == 0
        selected[span] = free
        for token in range(starts[span], ends[span] if free else 0):
            taken[token] = 1
