"""The `layout` attribute: line breaks, column gaps and pictographs, which tokens do not show."""

import numpy as np

from onoma.annotators.base import Annotator, BuildContext, Spec
from onoma.features.batch import Batch
from onoma.runtime.arrays import Bytes, Codes, Ints, Keys
from onoma.runtime.kernel import kernel
from onoma.runtime.keys import ABSENT, key_of
from onoma.text.characters import KINDS, LINE_BREAK, SPACE, TRAITS
from onoma.text.traits import EMOJI, REGIONAL_INDICATOR, Traits

LAYOUT = "layout"
NEW_LINE, NEW_COLUMN, PICTOGRAPH = map(key_of, ("new_line", "new_column", "pictograph"))
"""A token after a line break; after a tab or a column gap; and an emoji or a table's bar."""

_COLUMN_GAP = 3
"""Spaces. People type two after a stop, or by mistake."""
_TAB, _BAR, _KEYCAP = map(ord, "\t|\u20e3")


class LayoutMarks(Annotator, tag="layout"):
    def attributes(self) -> list[str]:
        return [LAYOUT]

    def annotate(self, batch: Batch) -> None:
        marks = batch.token_columns[LAYOUT] = np.empty(len(batch), np.uint64)
        _mark(*batch.source, batch.sentences, KINDS, TRAITS, marks)


class LayoutSpec(Spec, tag="layout"):
    def build(self, context: BuildContext) -> LayoutMarks:
        return LayoutMarks()


@kernel
def _mark(
    codes: Codes,
    starts: Ints,
    ends: Ints,
    sentences: Ints,
    kinds: Bytes,
    traits: Traits,
    marks: Keys,
) -> None:
    """The space before a sentence is ignored, so that a result depends on its sentence alone."""
    for s in range(len(sentences) - 1):
        for token in range(sentences[s], sentences[s + 1]):
            start, end, width, breaks = starts[token], ends[token], 0, 0
            for position in range(ends[token - 1] if token > sentences[s] else start, start):
                code = codes[position]
                width += _COLUMN_GAP if code == _TAB else kinds[code] == SPACE
                breaks += kinds[code] == LINE_BREAK
            mark = NEW_LINE if breaks else NEW_COLUMN if width >= _COLUMN_GAP else ABSENT
            if start < end:
                is_emoji = traits[codes[start]] & (EMOJI | REGIONAL_INDICATOR)
                if is_emoji or codes[start] == _BAR or codes[end - 1] == _KEYCAP:
                    mark = PICTOGRAPH
            marks[token] = mark
