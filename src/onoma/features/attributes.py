"""The built-in attributes: functions of a word's spelling, computed once per distinct word.

A value is the key of a string. A *form* is a spelling of the word, such as `lower`, and a *view*
is a part of a form, such as `suffix3`; `lower_suffix3` names both. A *trait* is a class of words.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from onoma.runtime.arrays import Bytes, Codes, Ints, Keys
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.keys import ABSENT, SEED, extend_key, key_of
from onoma.text.characters import DIGIT, KINDS, LOWER, SHAPES, UNCASED, UPPER
from onoma.text.strings import Strings, span_key

_WHOLE, _PREFIX, _SUFFIX, _FIRST_PART, _LAST_PART, _SHAPE = range(6)
_SIZED_VIEWS = {"prefix": _PREFIX, "suffix": _SUFFIX}
_VIEWS = {
    "first_part": (_FIRST_PART, 0),
    "last_part": (_LAST_PART, 0),
    "shape": (_SHAPE, 1),
    "long_shape": (_SHAPE, 4),
}
_NAME = re.compile(rf"(?:(\w+?)_)??(?:(prefix|suffix)([1-9][0-9]?)|({'|'.join(_VIEWS)}))")
_HYPHEN = ord("-")

TRAITS = ("pattern", "capitalised", "all_capitals", "has_hyphen", "has_digit", "length")
POSITIONS = ("sentence_start", "sentence_end")
FORMS = ("word", "lower")
PARENT_ATTRIBUTES = ("parent", "parent_label")
"""The entity around a token: its BILOU tag there, such as L-ORG, and its label alone."""
NAMES = (
    *FORMS,
    "prefixN",
    "suffixN",
    "lower_prefixN",
    "lower_suffixN",
    *_VIEWS,
    *TRAITS,
    *POSITIONS,
)
"""For messages."""

PATTERNS = (
    "all_upper",
    "all_lower",
    "digits",
    "symbols",
    "initial_capital",
    "upper_camel",
    "lower_camel",
    "mixed",
)
_MAX_LENGTH = 15
YES = key_of("yes")
_PATTERN_KEYS = np.array([key_of(pattern) for pattern in PATTERNS])
_LENGTH_KEYS = np.array([key_of(str(length)) for length in range(_MAX_LENGTH + 1)])


def form_and_view(name: str) -> tuple[str, tuple[int, int]]:
    """Read an attribute's name as a view of a form. Any other name is a whole form."""
    match = _NAME.fullmatch(name)
    if match is None:
        return name, (_WHOLE, 0)
    form, sized, size, plain = match.groups()
    return form or "word", _VIEWS[plain] if plain else (_SIZED_VIEWS[sized], int(size))


def is_built_in(name: str, more_forms: Collection[str] = ()) -> bool:
    """Whether `Batch.compute` knows the attribute, once annotators have added these forms."""
    return name in TRAITS + POSITIONS or form_and_view(name)[0] in (*FORMS, *more_forms)


class AttributePlan(NamedTuple):
    """Built-in attributes, by the way in which they are computed."""

    traits: bool
    positions: list[str]
    views: list[tuple[str, list[str], Ints]]
    """For each form, its attributes' names and their views."""


@lru_cache(maxsize=1024)
def plan_for(names: tuple[str, ...]) -> AttributePlan:
    """Group the attributes, so that each group takes one call of a kernel."""
    by_form: defaultdict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for name in names:
        if name not in TRAITS + POSITIONS:
            form, view = form_and_view(name)
            by_form[form][name] = view
    views = [(form, [*own], np.array([*own.values()], np.int32)) for form, own in by_form.items()]
    return AttributePlan(
        not set(TRAITS).isdisjoint(names), [n for n in names if n in POSITIONS], views
    )


def view_values(form: Strings, views: Ints) -> Keys:
    """Return the key of each view of each word, as (views, words)."""
    values = np.empty((len(views), form.size), np.uint64)
    _view_values(*form, SHAPES, views, values)
    return values


def trait_values(words: Strings) -> Keys:
    """Return the key of each trait of each word, as (TRAITS, words). A flag is YES or ABSENT."""
    values = np.empty((len(TRAITS), words.size), np.uint64)
    _trait_values(*words, KINDS, values)
    return values


@helper
def _shape_key(codes: Codes, start: int, end: int, shapes: Codes, longest_run: int) -> np.uint64:
    key, previous, run = SEED, np.uint32(0), 0
    for position in range(start, end):
        shape = shapes[codes[np.uint32(position)]]
        run = run + 1 if shape == previous else 1
        previous = shape
        key = extend_key(key, shape) if run <= longest_run else key
    return key


@helper
def _part_key(codes: Codes, start: int, end: int, view: int) -> np.uint64:
    """Hash the part before the first hyphen or after the last. ABSENT if there is no hyphen."""
    key = ABSENT
    for position in range(start + 1, end):
        if codes[position] == _HYPHEN:
            if view == _FIRST_PART:
                return span_key(codes, start, position)
            start, key = position + 1, SEED
    return key if key == ABSENT else span_key(codes, start, end)


@kernel
def _view_values(codes: Codes, bounds: Ints, shapes: Codes, views: Ints, values: Keys) -> None:
    for row in range(len(views)):
        view, size = views[row, 0], views[row, 1]
        for word in range(len(bounds) - 1):
            start, end = int(np.int64(bounds[word])), int(np.int64(bounds[word + 1]))
            if view == _SHAPE:
                values[row, word] = _shape_key(codes, start, end, shapes, size)
            elif view >= _FIRST_PART:
                values[row, word] = _part_key(codes, start, end, view)
            else:
                if view == _PREFIX and end - start > size:
                    end = start + size
                elif view == _SUFFIX and end - start > size:
                    start = end - size
                values[row, word] = span_key(codes, start, end)


@helper
def _pattern(length: int, upper: int, lower: int, digits: int, capitalised: bool) -> int:
    """An index into PATTERNS."""
    if upper + lower + digits == 0:
        return 3
    if upper == length:
        return 0
    if lower == length:
        return 1
    if digits == length:
        return 2
    if upper + lower < length:
        return 7
    if capitalised:
        return 4 if upper == 1 else 5
    return 6


@kernel
def _trait_values(codes: Codes, bounds: Ints, kinds: Bytes, values: Keys) -> None:
    for word in range(len(bounds) - 1):
        start, end = bounds[word], bounds[word + 1]
        upper = lower = digits = hyphens = 0
        for position in range(start, end):
            kind = kinds[codes[position]]
            upper += kind == UPPER
            lower += (kind == LOWER) | (kind == UNCASED)
            digits += kind == DIGIT
            hyphens += codes[position] == _HYPHEN
        length = end - start
        capitalised = length > 0 and kinds[codes[start]] == UPPER
        values[0, word] = _PATTERN_KEYS[_pattern(length, upper, lower, digits, capitalised)]
        values[1, word] = YES if capitalised else ABSENT
        values[2, word] = YES if upper and not lower else ABSENT
        values[3, word] = YES if hyphens else ABSENT
        values[4, word] = YES if digits else ABSENT
        values[5, word] = _LENGTH_KEYS[length if length < _MAX_LENGTH else _MAX_LENGTH]
