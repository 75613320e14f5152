"""Finding a systematic error in character offsets, such as inclusive ends or counting in bytes."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from onoma.document import Document
from onoma.formats.offsets import UNITS, UTF16, Unit, is_whole
from onoma.formats.source import Finding, place_of, quote

_MIN_MISALIGNED = 3
_MAX_SHIFT = 30
_SAMPLE_SIZE = 300
# Some entities do end inside a word, and some wrong offsets hit another word by chance.
_MAX_FITTING_BEFORE, _MIN_FITTING_AFTER = 0.7, 0.9

Correction = Callable[[int, int], tuple[int, int]]
"""Maps an entity's start and end to corrected ones."""


class _Trial(NamedTuple):
    """The result of trying a correction on a sample of the entities that it moves."""

    fitting: int
    """How many are whole words afterwards."""
    on_letters: int
    """How many begin and end with a letter or digit. This prefers "Bonn" to "Bonn,"."""
    moved: int
    example: str


def find_offset_errors(corpus: Sequence[Document], name: str) -> Iterator[Finding]:
    """Report a shift that the whole corpus shares, or else the shifts of single documents."""
    raw = [document for document in corpus if document.tokens is None and document.entities]
    misaligned = [sum(not is_whole(d.text, e.start, e.end) for e in d.entities) for d in raw]
    if sum(misaligned) >= _MIN_MISALIGNED and (shift := _describe_best_correction(raw)):
        yield Finding("shift", name, shift)
        return
    for document, count in zip(raw, misaligned, strict=True):
        if count >= _MIN_MISALIGNED and (shift := _describe_best_correction([document])):
            yield Finding("shift", place_of(document), shift)


def _corrections() -> Iterator[tuple[str, Callable[[str], Correction]]]:
    """Yield each correction's description, and a function that makes it for a text.

    Smaller corrections come first, so that they win a tie.
    """
    yield "each end is 1 too small, as if it were inclusive", partial(_shift_by, 0, 1)
    yield "each end is 1 too large", partial(_shift_by, 0, -1)
    yield "each start is 1 too large, as if it counted from 1", partial(_shift_by, -1, 0)
    for distance in range(1, _MAX_SHIFT + 1):
        yield f"offsets are {distance} too large", partial(_shift_by, -distance, -distance)
        yield f"offsets are {distance} too small", partial(_shift_by, distance, distance)
    for unit in UNITS[1:]:
        yield f"offsets count {unit.name}", partial(_convert_unit, unit, Unit.reader)
    yield (
        "offsets count code points, where the format has UTF-16 units",
        partial(_convert_unit, UTF16, Unit.writer),
    )


def _shift_by(start_shift: int, end_shift: int, text: str) -> Correction:
    return lambda start, end: (start + start_shift, end + end_shift)


def _convert_unit(
    unit: Unit, converter_for: Callable[[Unit, str], Callable[[int], int]], text: str
) -> Correction:
    convert = converter_for(unit, text)
    return lambda start, end: (convert(start), convert(end))


def _describe_best_correction(documents: Sequence[Document]) -> str | None:
    trials = {
        description: _try_correction(documents, correction_for)
        for description, correction_for in _corrections()
    }
    passed = {description: trial for description, trial in trials.items() if trial}
    if not passed:
        return None
    description, best = max(passed.items(), key=lambda item: item[1][:2])
    outcome = f"{best.fitting} of the first {best.moved} entities that this concerns"
    return f"{description}. Corrected, {outcome} are whole words: {best.example}."


def _try_correction(
    documents: Sequence[Document], correction_for: Callable[[str], Correction]
) -> _Trial | None:
    def moves() -> Iterator[tuple[str, tuple[int, int], tuple[int, int]]]:
        for document in documents:
            correct = correction_for(document.text)
            for old in ((entity.start, entity.end) for entity in document.entities):
                if (new := correct(*old)) != old:
                    yield document.text, old, new

    sample = list(islice(moves(), _SAMPLE_SIZE))
    fitting = [(text, old, new) for text, old, new in sample if is_whole(text, *new)]
    repaired = [(text, old, new) for text, old, new in fitting if not is_whole(text, *old)]
    if (
        len(repaired) < _MIN_MISALIGNED
        or len(fitting) < _MIN_FITTING_AFTER * len(sample)
        or sum(is_whole(text, *old) for text, old, _ in sample) > _MAX_FITTING_BEFORE * len(sample)
    ):
        return None
    on_letters = sum(text[a].isalnum() and text[b - 1].isalnum() for text, _, (a, b) in fitting)
    text, old, new = repaired[0]
    example = f"{quote(text[slice(*old)])} becomes {quote(text[slice(*new)])}"
    return _Trial(len(fitting), on_letters, len(sample), example)
