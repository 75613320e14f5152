"""From ranges of tokens to the Entity objects of each text."""

from collections.abc import Sequence
from operator import getitem
from typing import Any

import numpy as np
from msgspec.structs import replace

from onoma.document import Entity
from onoma.model.nesting import EntityArrays
from onoma.text.layout import Layout


def entities_of(
    found: EntityArrays,
    labels: Sequence[str],
    layout: Layout,
    texts: Sequence[str],
    offset: int = 0,
) -> list[list[Entity]]:
    """`offset` is added to each start and end, for a text that is part of a longer one."""
    if not len(found.starts):
        return [[] for _ in texts]
    owners = layout.first_tokens.searchsorted(found.starts, "right") - 1
    shifts = layout.first_characters[owners]
    starts = (layout.starts[found.starts] - shifts).tolist()
    ends = (layout.ends[found.ends - 1] - shifts).tolist()
    names: list[Any] = list(
        map(getitem, map(texts.__getitem__, owners.tolist()), map(slice, starts, ends))
    )
    if offset:
        starts, ends = [start + offset for start in starts], [end + offset for end in ends]
    label_names = map(labels.__getitem__, found.labels.tolist())
    confidences = np.rint(np.multiply(found.confidences, 1e4, dtype=np.float64))
    confidences = (np.minimum(np.maximum(confidences, 1), 1e4) / 1e4).tolist()
    entities = list(
        map(Entity, starts, ends, names, label_names, found.depths.tolist(), confidences)
    )
    bounds = found.starts.searchsorted(layout.first_tokens).tolist()
    by_text = list(map(entities.__getitem__, map(slice, bounds, bounds[1:])))
    # Only a caller's own tokens can be blank.
    if "" in names or names != list(map(str.strip, names)):
        return [
            [_strip_whitespace(entity) for entity in own if entity.text.strip()] for own in by_text
        ]
    return by_text


def _strip_whitespace(entity: Entity) -> Entity:
    start, text = entity.end - len(entity.text.lstrip()), entity.text.strip()
    return replace(entity, start=start, end=start + len(text), text=text)
