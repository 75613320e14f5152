"""Feature templates: which attributes, at which offsets, make a token's features.

`suffix3[-2..2]` is one attribute at five offsets. `base[-1]/first_name[0]` is a conjunction, and
`shape[-2..1]/shape[-1..2]` is a conjunction at four places.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.errors import OnomaError
from onoma.features.batch import Batch
from onoma.runtime.arrays import Ints, Keys, bounds_of, require
from onoma.runtime.kernel import kernel
from onoma.runtime.keys import ABSENT, extend_key, key_of

MAX_OFFSET = 16
_PART = re.compile(
    r"\s*([^\W\d][\w.:-]*)\s*\[\s*([+-]?\d{1,3})\s*(?:\.\.\s*([+-]?\d{1,3})\s*)?\]\s*"
)
_OUTSIDE_SENTENCE = key_of("\n")
"""The value, in a conjunction, of a place outside the sentence."""
_ONE_SENTENCE = np.array([0, 2**31 - 1], np.int32)


class Template(Struct, frozen=True):
    """Attributes at offsets from the token being tagged, repeated at `places` successive shifts."""

    attributes: tuple[str, ...]
    offsets: tuple[int, ...]
    places: int = 1

    def __post_init__(self) -> None:
        require(0 < len(self.attributes) == len(self.offsets) and self.places > 0, "template")
        require(
            -MAX_OFFSET <= min(self.offsets) <= max(self.offsets) + self.places - 1 <= MAX_OFFSET,
            "template",
        )

    @classmethod
    def parse(cls, text: str) -> "Template":
        matches = [_PART.fullmatch(part) for part in text.split("/")]
        parts = [(m[1], int(m[2]), int(m[3] or m[2])) for m in matches if m]
        if len(parts) < len(matches):
            raise OnomaError(
                f'"{text}" is not a template. Expected an attribute with an offset or a range, '
                "such as word[0] or suffix3[-2..2], or several joined by /."
            )
        names, firsts, lasts = zip(*parts, strict=True)
        places = {last - first + 1 for _, first, last in parts}
        if min(places) < 1 or len(places) > 1:
            raise OnomaError(f'"{text}": ranges must run upwards, and be equally long.')
        if min(firsts) < -MAX_OFFSET or max(lasts) > MAX_OFFSET:
            raise OnomaError(f'"{text}": offsets must lie between -{MAX_OFFSET} and {MAX_OFFSET}.')
        return cls(names, firsts, places.pop())

    def __str__(self) -> str:
        def part(name: str, first: int) -> str:
            return (
                f"{name}[{first}..{first + self.places - 1}]"
                if self.places > 1
                else f"{name}[{first}]"
            )

        return "/".join(map(part, self.attributes, self.offsets))

    @property
    def is_local(self) -> bool:
        """Whether it reads one token only."""
        return len(set(self.offsets)) == 1

    @property
    def anchor(self) -> int:
        """At the first place, the offset of the token that the feature is stored with."""
        return self.offsets[0] if self.is_local else -((self.places - 1) // 2)

    @property
    def distances(self) -> tuple[int, int]:
        """The offsets from the anchor of the first and last token that the feature affects."""
        return -self.anchor - self.places + 1, -self.anchor


class _TemplateTable(NamedTuple):
    """Templates for a kernel. Template k has parts `bounds[k]:bounds[k + 1]`."""

    templates: list[Template]
    attributes: list[str]
    salts: Keys
    bounds: Ints
    parts: Ints
    """Rows of an index into `attributes`, and an offset from the anchor."""

    @classmethod
    def of(cls, templates: list[Template], anchored: bool = True) -> "_TemplateTable":
        names = list(dict.fromkeys(name for template in templates for name in template.attributes))
        parts = [
            (names.index(name), offset - template.anchor * anchored)
            for template in templates
            for name, offset in zip(template.attributes, template.offsets, strict=True)
        ]
        salts = np.array([key_of(str(template)) for template in templates], np.uint64)
        bounds = bounds_of(np.array([len(template.offsets) for template in templates], np.int32))
        return cls(templates, names, salts, bounds, np.array(parts, np.int32).reshape(-1, 2))

    def keys(self, columns: list[Keys], sentences: Ints, items: Ints) -> Keys:
        """Shape (items, templates), from one column for each of `attributes`."""
        keys = np.empty((len(items), len(self.salts)), np.uint64)
        if columns:
            _combine(np.array(columns), sentences, items, self.salts, self.bounds, self.parts, keys)
        return keys


class TokensInReach(NamedTuple):
    """The tokens within reach of some sequences, their distinct words, and each token's rows."""

    reach: int
    tokens: Ints
    words: Ints
    word_rows: Ints
    token_rows: Ints

    @classmethod
    def of(cls, batch: Batch, sequences: Ints, reach: int) -> "TokensInReach":
        buffers = np.zeros((4, len(batch.word_numbers) + 1), np.int32)
        tokens, words, rows, token_rows = buffers[0], buffers[1], buffers[2], buffers[3]
        renumbered = np.zeros(batch.words.size, np.int32)
        word_count = _select(
            sequences, reach, batch.word_numbers, renumbered, words, rows, tokens, token_rows
        )
        return cls(reach, tokens[: token_rows[-1]], words[:word_count], rows[:-1], token_rows)


class FeatureKeys(NamedTuple):
    """Feature keys, with a column for each of `templates`: first the words', then the tokens'."""

    words: Ints
    """Each token's row in `of_words`."""
    of_words: Keys
    token_rows: Ints
    """Token t's rows in `of_tokens`, one or none, are `token_rows[t]:token_rows[t + 1]`."""
    of_tokens: Keys
    templates: list[Template]
    near: TokensInReach


class Extractor:
    """Applies templates to batches, once per distinct word where a template allows it."""

    def __init__(self, templates: Sequence[Template]) -> None:
        self._templates = templates
        self._attributes = tuple(dict.fromkeys(a for t in templates for a in t.attributes))
        self._reach = max((abs(d) for t in templates for d in t.distances), default=0)
        self._tables: dict[tuple[str, ...], tuple[_TemplateTable, _TemplateTable]] = {}

    def extract(
        self, batch: Batch, sequences: Ints, near: TokensInReach | None = None
    ) -> FeatureKeys:
        """Return the feature keys for these sequences. `near` may be another extractor's."""
        batch.compute(self._attributes)
        for_words, for_tokens = self._split_templates(tuple(batch.token_columns))
        if not near or near.reach != self._reach:
            near = TokensInReach.of(batch, sequences, self._reach)
        word_columns = list(map(batch.word_columns.__getitem__, for_words.attributes))
        token_columns = list(map(batch.values, for_tokens.attributes))
        return FeatureKeys(
            near.word_rows,
            for_words.keys(word_columns, _ONE_SENTENCE, near.words),
            near.token_rows,
            for_tokens.keys(token_columns, batch.sentences, near.tokens),
            for_words.templates + for_tokens.templates,
            near,
        )

    def _split_templates(
        self, token_columns: tuple[str, ...]
    ) -> tuple[_TemplateTable, _TemplateTable]:
        if token_columns not in self._tables:
            for_words = [
                template
                for template in self._templates
                if template.is_local and set(template.attributes).isdisjoint(token_columns)
            ]
            for_tokens = [template for template in self._templates if template not in for_words]
            self._tables[token_columns] = (
                _TemplateTable.of(for_words),
                _TemplateTable.of(for_tokens),
            )
        return self._tables[token_columns]


class TokenKeys:
    """Applies a template at a single place, giving one key for each token to be tagged."""

    def __init__(self, template: Template) -> None:
        self._table = _TemplateTable.of([template], anchored=False)

    def extract(self, batch: Batch) -> Keys:
        columns = [batch.values(name) for name in self._table.attributes]
        return self._table.keys(
            columns, batch.sentences, np.arange(len(batch), dtype=np.int32)
        ).ravel()


@kernel
def _select(
    sequences: Ints,
    reach: int,
    numbers: Ints,
    renumbered: Ints,
    words: Ints,
    word_rows: Ints,
    tokens: Ints,
    token_rows: Ints,
) -> int:
    """List the tokens within reach of the sequences, and their words, and give each a row."""
    for s in range(len(sequences)):
        start, end = sequences[s, 0] - reach, sequences[s, 1] + reach
        for token in range(max(start, sequences[s, 2]), min(end, sequences[s, 3])):
            token_rows[token + 1] = 1
    word_count = 0
    for token in range(len(numbers)):
        if token_rows[token + 1]:
            word = np.uint32(numbers[token])
            is_new = renumbered[word] == 0
            words[word_count], tokens[token_rows[token]] = word, token
            word_count += is_new
            renumbered[word] += word_count * is_new
            word_rows[token] = renumbered[word] - 1
        token_rows[token + 1] += token_rows[token]
    return word_count


@kernel
def _combine(
    values: Keys, sentences: Ints, items: Ints, salts: Keys, bounds: Ints, parts: Ints, keys: Keys
) -> None:
    """A feature is absent only if all its parts are: in a conjunction, a flag's absence counts."""
    sentence = 0
    for number in range(len(items)):
        item = items[number]
        while sentences[sentence + 1] <= item:
            sentence += 1
        start, end = sentences[sentence], sentences[sentence + 1]
        for template in range(len(salts)):
            key, any_value = salts[template], ABSENT
            for part in range(np.uint32(bounds[template]), np.uint32(bounds[template + 1])):
                row, place = np.uint32(parts[part, 0]), item + parts[part, 1]
                value = values[row, np.uint64(place)] if start <= place < end else _OUTSIDE_SENTENCE
                key, any_value = extend_key(key, value), any_value | value
            keys[number, template] = key if any_value else ABSENT
