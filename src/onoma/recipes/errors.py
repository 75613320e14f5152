"""Saying where in a recipe a mistake is, and what would be valid there."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect

from onoma.errors import choices

KeyPath = tuple[str | int, ...]
"""Keys from the top of a TOML file down. A number counts the `[[tables]]` of one name."""


class RecipeFile(NamedTuple):
    path: Path
    text: str

    def place(self, keys: KeyPath) -> str | None:
        """`file:line` of the last of the keys, found by looking for each after the one before."""
        # TOML parsers keep no positions. Comments are blanked so that nothing is found in one.
        text = re.sub(r"(?m)^[ \t]*#.*", lambda comment: " " * len(comment[0]), self.text)
        position, previous = 0, ""
        for key in keys:
            if isinstance(key, int):
                headers = list(re.finditer(rf"\[\[[\w. ]*\b{previous}\s*\]\]", text))
                position = headers[key].start() if key < len(headers) else position
                continue
            previous = re.escape(key)
            as_key = rf"(?:^|[\[{{,.])[ \t]*{previous}[ \t]*[=.\]]"
            found = re.compile(rf"""{as_key}|(["']){previous}\1""", re.MULTILINE).search(
                text, position
            )
            if not found:
                return None
            position = found.end() - 1
        return f"{self.path}:{text.count(chr(10), 0, position) + 1}"


def describe_validation_error(
    error: msgspec.ValidationError, table: Any, kind: Any
) -> tuple[KeyPath, str]:
    """Return the path of the key that failed to convert, and a message with the valid choices."""
    problem, _, where = str(error).partition(" - at `$")
    steps = re.findall(r"\.(\w+)|\[(\d+)\]", where.partition("[...]")[0])
    path: KeyPath = tuple(key or int(number) for key, number in steps)
    expected, value = inspect.type_info(kind), table
    for key in path:
        expected, value = (
            _type_at(expected, value, key),
            value.get(key) if isinstance(value, dict) else value[key],
        )
    if "[...]" in where and isinstance(value, dict):  # msgspec does not name a table's own keys
        path += tuple(name for name in value if not _is_strings(value[name]))[:1]
    struct = _struct_for(expected, value)
    if (unknown := re.search(r"unknown field `(.*)`", problem)) and struct:
        names = [*filter(None, [struct.tag_field]), *(field.encode_name for field in struct.fields)]
        return (
            *path,
            unknown[1],
        ), f'There is no key "{unknown[1]}" here. {choices(unknown[1], names)}'
    problem = problem.replace("`object`", "a table").replace("`array`", "a list").replace("`", "")
    if isinstance(expected, inspect.LiteralType) and path:
        valid = choices(str(value), map(str, expected.values))
        return path, f'"{value}" is not a value for {path[-1]}. {valid}'
    return path, f"{'.'.join(map(str, path)) or 'This table'}: {problem}."


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _alternatives(expected: inspect.Type) -> tuple[inspect.Type, ...]:
    return expected.types if isinstance(expected, inspect.UnionType) else (expected,)


def _struct_for(expected: inspect.Type, value: Any) -> inspect.StructType | None:
    for kind in _alternatives(expected) if isinstance(value, dict) else ():
        if isinstance(kind, inspect.StructType) and value.get(kind.tag_field, kind.tag) == kind.tag:
            return kind
    return None


def _type_at(expected: inspect.Type, value: Any, key: str | int) -> inspect.Type:
    """The type of a key's value, given the type of the table or list that holds it."""
    kinds = _alternatives(expected)
    if tags := [k.tag for k in kinds if isinstance(k, inspect.StructType) and k.tag_field == key]:
        return inspect.LiteralType(tuple(map(str, tags)))
    if struct := _struct_for(expected, value):
        return next(field.type for field in struct.fields if field.encode_name == key)
    return next((k.item_type for k in kinds if isinstance(k, inspect.ListType)), inspect.AnyType())
