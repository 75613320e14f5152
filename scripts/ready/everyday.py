"""Letters, forms and chats for training, since the corpora hold only edited prose.

The patterns in everyday/ are model-written. Each key has alternatives, in which `{key}` is drawn
from another key and `{key=LABEL}` is an entity as well. `@file` is any line of a shipped list.
"""

import random
import re
import tomllib
from functools import cache
from pathlib import Path

from onoma.document import Document, Entity
from onoma.formats.input_file import read_bytes as content
from onoma.formats.nesting import assign_depths
from onoma.languages import FOLDER
from onoma.runtime.decoding import read_text

_SLOT = re.compile(r"\{(\w+)(?:=([\w-]+))?\}")


def everyday(code, count, seed=0):
    rules = tomllib.loads(read_text(Path(__file__).with_suffix("") / f"{code}.toml"))
    chance = random.Random(seed)

    def expanded(key, start):
        """A text, and its entities as they lie once it stands at `start`."""
        pattern, text, entities = chance.choice(_alternatives(rules[key])), "", []
        if pattern.startswith("@"):
            return chance.choice(_lines(f"{code}/lists/{pattern[1:]}")), []
        plain, *rest = _SLOT.split(pattern.replace("\\n", "\n"))
        text += plain
        for inner, label, plain in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            place = start + len(text)
            piece, within = expanded(inner, place)
            entities += [Entity(place, place + len(piece), piece, label)] if label else []
            entities += within
            text += piece + plain
        return text, entities

    made = (expanded("text", 0) for _ in range(count))
    return [Document(text, assign_depths(entities)) for text, entities in made]


@cache
def _alternatives(rule):
    return [part.strip() for part in re.split(r"[|\n]", rule.strip())]


@cache
def _lines(name):
    return [line for line in content(FOLDER / name).decode().splitlines() if line.isalpha()]
