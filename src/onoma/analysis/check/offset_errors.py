"""Finding the one mistake in counting that puts many entities off their words."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from onoma.document import Document
from onoma.formats.offsets import UNITS, UTF16, Unit, is_whole
from onoma.formats.source import Finding, place_of, quoted

_LEAST = 3
_FARTHEST = 30
_SAMPLED = 300
# Some entities do end inside a word, and some wrong offsets hit another word by chance.
_MOST_FITTING_BEFORE, _LEAST_FITTING_AFTER = 0.7, 0.9

Mover = Callable[[int, int], tuple[int, int]]


class _Trial(NamedTuple):
    """How the entities fare that a correction moves."""

    fitting: int
    on_letters: int
    """Tells `Bonn` from `Bonn,`, both of which are whole words."""
    moved: int
    example: str


def shifts(corpus: Sequence[Document], name: str) -> Iterator[Finding]:
    """A shift in the whole corpus, or else in single documents."""
    raw = [document for document in corpus if document.tokens is None and document.entities]
    misfits = [sum(not is_whole(d.text, e.start, e.end) for e in d.entities) for d in raw]
    if sum(misfits) >= _LEAST and (shift := _likeliest(raw)):
        yield Finding("shift", name, shift)
        return
    for document, count in zip(raw, misfits, strict=True):
        if count >= _LEAST and (shift := _likeliest([document])):
            yield Finding("shift", place_of(document), shift)


def _corrections() -> Iterator[tuple[str, Callable[[str], Mover]]]:
    """Each in words, and as a function of the text. The smaller come first."""
    yield "each end is 1 too small, as if it were inclusive", partial(_by, 0, 1)
    yield "each end is 1 too large", partial(_by, 0, -1)
    yield "each start is 1 too large, as if it counted from 1", partial(_by, -1, 0)
    for distance in range(1, _FARTHEST + 1):
        yield f"offsets are {distance} too large", partial(_by, -distance, -distance)
        yield f"offsets are {distance} too small", partial(_by, distance, distance)
    for unit in UNITS[1:]:
        yield f"offsets count {unit.name}", partial(_in_unit, unit, Unit.reader)
    yield (
        "offsets count code points, where the format has UTF-16 units",
        partial(_in_unit, UTF16, Unit.writer),
    )


def _by(start_shift: int, end_shift: int, text: str) -> Mover:
    return lambda start, end: (start + start_shift, end + end_shift)


def _in_unit(unit: Unit, way: Callable[[Unit, str], Callable[[int], int]], text: str) -> Mover:
    moved = way(unit, text)
    return lambda start, end: (moved(start), moved(end))


def _likeliest(documents: Sequence[Document]) -> str | None:
    trials = {words: _tried(documents, mover) for words, mover in _corrections()}
    passed = {words: trial for words, trial in trials.items() if trial}
    if not passed:
        return None
    words, best = max(passed.items(), key=lambda item: item[1][:2])
    outcome = f"{best.fitting} of the first {best.moved} entities that this concerns"
    return f"{words}. Corrected, {outcome} are whole words: {best.example}."


def _tried(documents: Sequence[Document], mover: Callable[[str], Mover]) -> _Trial | None:
    def moves() -> Iterator[tuple[str, tuple[int, int], tuple[int, int]]]:
        for document in documents:
            move = mover(document.text)
            for old in ((entity.start, entity.end) for entity in document.entities):
                if (new := move(*old)) != old:
                    yield document.text, old, new

    sample = list(islice(moves(), _SAMPLED))
    fitting = [(text, old, new) for text, old, new in sample if is_whole(text, *new)]
    mended = [(text, old, new) for text, old, new in fitting if not is_whole(text, *old)]
    if (
        len(mended) < _LEAST
        or len(fitting) < _LEAST_FITTING_AFTER * len(sample)
        or sum(is_whole(text, *old) for text, old, _ in sample) > _MOST_FITTING_BEFORE * len(sample)
    ):
        return None
    on_letters = sum(text[a].isalnum() and text[b - 1].isalnum() for text, _, (a, b) in fitting)
    text, old, new = mended[0]
    example = f"{quoted(text[slice(*old)])} becomes {quoted(text[slice(*new)])}"
    return _Trial(len(fitting), on_letters, len(sample), example)
