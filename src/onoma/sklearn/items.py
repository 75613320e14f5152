"""From CRFsuite's items, which are dicts or lists of features, to keys and values.

Python needs longer to look at a feature than the engine needs to use it. So msgspec writes the
items as MessagePack, and a kernel reads that. A feature's name is its pieces joined by colons:
{"a": "b"}, {"a": {"b": 1}} and ["a:b"] are the same.
"""

import reprlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from onoma.runtime.arrays import Bytes, Floats, Ints, Keys, bounds_of
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.keys import SEED, extend_key

_MAX_DEPTH = 32
_MAX_VALUE = 1e15
"""Squares of values must fit 32 bits."""
_COLON = np.uint8(ord(":"))
_TEXT, _MAP, _LIST, _UNSIGNED, _SIGNED, _DOUBLE, _OTHER = range(7)


def _formats() -> Ints:
    """Tabulate MessagePack's first bytes: kind, bytes in the size or number, and inline value."""
    formats = np.tile(np.array([_OTHER, 0, 0], np.int32), (256, 1))
    small = [(0, 128, _UNSIGNED), (0x80, 16, _MAP), (0x90, 16, _LIST), (0xA0, 32, _TEXT)]
    for first, count, kind in [*small, (0xC2, 2, _UNSIGNED)]:
        formats[first : first + count] = [(kind, 0, number) for number in range(count)]
    formats[0xE0:] = [(_SIGNED, 0, number) for number in range(-32, 0)]
    for first, kind, widths in [
        (0xC4, _TEXT, (1, 2, 4)),
        (0xCB, _DOUBLE, (8,)),
        (0xCC, _UNSIGNED, (1, 2, 4, 8)),
        (0xD0, _SIGNED, (1, 2, 4, 8)),
        (0xD9, _TEXT, (1, 2, 4)),
        (0xDC, _LIST, (2, 4)),
        (0xDE, _MAP, (2, 4)),
    ]:
        formats[first : first + len(widths)] = [(kind, width, 0) for width in widths]
    return formats


_FORMATS = _formats()


def _to_builtin(value: Any) -> Any:
    """Convert numpy's types, subclasses and collections for msgspec. Return None if unusable."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Iterable):
        return dict(value) if hasattr(value, "keys") else list(value)
    return float(value) if hasattr(value, "__float__") else None


_encode = msgspec.msgpack.Encoder(enc_hook=_to_builtin, decimal_format="number").encode


class BadItemError(Exception):
    def __init__(self, index: int) -> None:
        self.index = index


class Items(NamedTuple):
    """Item t has the features `bounds[t]:bounds[t + 1]`."""

    bounds: Ints
    keys: Keys
    values: Floats
    last_pieces: Ints
    pieces: Ints
    """Rows of start and end in `data`, and the piece before, or -1."""
    data: Bytes

    @classmethod
    def of(cls, items: Sequence[Any]) -> "Items":
        if str in set(map(type, items)):  # CRFsuite takes each character for a feature
            items = [list(item) if isinstance(item, str) else item for item in items]
        data = np.frombuffer(_encode(items), np.uint8)
        capacity, bounds = len(data), np.zeros(len(items) + 1, np.int32)
        keys, values = np.empty(capacity, np.uint64), np.empty(capacity, np.float32)
        last_pieces, pieces = np.empty(capacity, np.int32), np.empty((capacity, 3), np.int32)
        frames = np.empty((_MAX_DEPTH, 3), np.int64)
        done = _parse(data, bounds, keys, values, last_pieces, pieces, frames)
        if done < len(items):
            raise BadItemError(done)
        count = bounds[-1]
        return cls(bounds, keys[:count], values[:count], last_pieces[:count], pieces, data)

    def names(self, features: np.ndarray) -> list[str]:
        last_pieces, lengths = self.last_pieces[features], np.empty(len(features), np.int32)
        _name_lengths(self.pieces, last_pieces, lengths)
        bounds = bounds_of(lengths)
        letters = np.empty(bounds[-1], np.uint8)
        _write_names(self.data, self.pieces, last_pieces, bounds, letters)
        text, cuts = letters.tobytes(), bounds.tolist()
        return [text[cut].decode(errors="backslashreplace") for cut in map(slice, cuts, cuts[1:])]


def describe_bad_item(item: Any) -> str:
    """Say what is wrong with an item that was refused."""
    if not isinstance(item, dict):
        return f"is {reprlib.repr(item)}. Expected a dict of features or a list of strings."
    try:
        Items.of([{name: value} for name, value in item.items()])
    except BadItemError as error:
        item = dict([list(item.items())[error.index]])
    return (
        f"has the feature {reprlib.repr(item)}. Expected a string as its name, and as its value a "
        f"string, a boolean, a number within ±{_MAX_VALUE:.0e}, a list of strings or a dict."
    )


@helper
def _read_header(data: Bytes, at: int) -> tuple[int, int, int]:
    """Parse a value's header: return the next position, the kind, and the size or number's bits."""
    code = data[np.uint64(at)]
    kind, width, field = _FORMATS[code, 0], _FORMATS[code, 1], np.int64(_FORMATS[code, 2])
    if width:
        field = np.int64(np.int8(data[at + 1])) if kind == _SIGNED else np.int64(data[at + 1])
        for place in range(at + 2, at + 1 + width):
            field = field << 8 | data[np.uint64(place)]
    return at + 1 + width, kind, int(field)


@helper
def _extend_key(key: np.uint64, data: Bytes, start: int, end: int) -> np.uint64:
    for place in range(np.uint64(start), np.uint64(end)):
        key = extend_key(key, data[place])
    return key


@kernel
def _parse(
    data: Bytes,
    bounds: Ints,
    keys: Keys,
    values: Floats,
    last_pieces: Ints,
    pieces: Ints,
    frames: np.ndarray,
) -> int:
    """Return how many items were valid. `frames` is a stack of the enclosing dicts' states."""
    at, _, item_count = _read_header(data, int(np.int64(0)))
    count, piece = np.uint32(0), np.int64(-1)
    for item in range(item_count):
        at, container, remaining = _read_header(data, at)
        if container != _MAP and container != _LIST:
            return item
        depth, parent, prefix = 0, np.int64(-1), SEED
        while remaining or depth:
            if not remaining:
                depth, container = depth - 1, _MAP
                remaining, parent, prefix = (
                    frames[depth, 0],
                    frames[depth, 1],
                    np.uint64(frames[depth, 2]),
                )
                continue
            at, kind, size = _read_header(data, at)
            if kind != _TEXT:
                return item
            key, value, piece = _extend_key(prefix, data, at, at + size), 1.0, piece + 1
            pieces[piece, 0], pieces[piece, 1], pieces[piece, 2] = at, at + size, parent
            at, remaining = at + size, remaining - 1
            if container == _MAP:
                at, kind, size = _read_header(data, at)
                if kind == _TEXT:
                    key, piece = (
                        _extend_key(extend_key(key, _COLON), data, at, at + size),
                        piece + 1,
                    )
                    pieces[piece, 0], pieces[piece, 1], pieces[piece, 2] = at, at + size, piece - 1
                    at += size
                elif kind <= _LIST and depth < _MAX_DEPTH:
                    frames[depth, 0], frames[depth, 1], frames[depth, 2] = remaining, parent, prefix
                    depth, container, remaining = depth + 1, kind, size
                    parent, prefix = piece, extend_key(key, _COLON)
                    continue
                else:
                    value = np.int64(size).view(np.float64) if kind == _DOUBLE else float(size)
                    is_number = _UNSIGNED <= kind <= _DOUBLE and (kind != _UNSIGNED or size >= 0)
                    if not (is_number and abs(value) <= _MAX_VALUE):
                        return item
            keys[count], values[count], last_pieces[count] = key, value, piece
            count = np.uint32(count + 1)
        bounds[item + 1] = count
    return item_count


@kernel
def _name_lengths(pieces: Ints, last_pieces: Ints, lengths: Ints) -> None:
    for name in range(len(last_pieces)):
        piece, lengths[name] = last_pieces[name], -1
        while piece >= 0:
            lengths[name] += pieces[piece, 1] - pieces[piece, 0] + 1
            piece = pieces[piece, 2]


@kernel
def _write_names(
    data: Bytes, pieces: Ints, last_pieces: Ints, bounds: Ints, letters: Bytes
) -> None:
    for name in range(len(last_pieces)):
        piece, place = last_pieces[name], np.int64(bounds[name + 1])
        while piece >= 0:
            for source in range(pieces[piece, 1] - 1, pieces[piece, 0] - 1, -1):
                place -= 1
                letters[place] = data[source]
            piece = pieces[piece, 2]
            if piece >= 0:
                place -= 1
                letters[place] = _COLON
