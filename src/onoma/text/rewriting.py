"""Replacing substrings in many strings at once, preferring the longest match."""

from collections.abc import Mapping

import numpy as np

from onoma.runtime.arrays import Codes, Ints, Keys
from onoma.runtime.kernel import kernel
from onoma.runtime.keys import SEED, KeyIndex, extend_key, find, unique_keys
from onoma.text.strings import Strings


class Rewriter:
    """Applies the rules from left to right, and copies a character at which no rule matches."""

    def __init__(self, rules: Mapping[str, str]) -> None:
        prefixes = list({piece[:end] for piece in rules for end in range(1, len(piece) + 1)})
        keys = Strings.of(prefixes).keys()
        ordered = [prefixes[number] for number in keys.argsort().tolist()]
        self._index = KeyIndex(unique_keys(keys))
        self._is_rule = np.array([piece in rules for piece in ordered], np.uint8)
        self._results = Strings.of([rules.get(piece, "") for piece in ordered])
        self._growth = max(1, *(-(-len(new) // len(old)) for old, new in rules.items()))

    def __call__(self, strings: Strings) -> Strings:
        codes = np.empty(len(strings.codes) * self._growth, np.uint32)
        bounds = np.zeros(len(strings.bounds), np.int32)
        index = self._index
        _rewrite(
            *strings, index.keys, index.directory, self._is_rule, *self._results, codes, bounds
        )
        return Strings(codes[: bounds[-1]], bounds)


@kernel
def _rewrite(
    codes: Codes,
    bounds: Ints,
    keys: Keys,
    directory: Ints,
    is_rule: np.ndarray,
    result_codes: Codes,
    result_bounds: Ints,
    new_codes: Codes,
    new_bounds: Ints,
) -> None:
    size = 0
    for string in range(len(bounds) - 1):
        start, end = int(np.int64(bounds[string])), int(np.int64(bounds[string + 1]))
        while start < end:
            key, rule, stop = SEED, -1, start + 1
            for position in range(start, end):
                key = extend_key(key, codes[position])
                number = find(keys, directory, key)
                if number < 0:
                    break
                if is_rule[number]:
                    rule, stop = number, position + 1
            if rule < 0:
                new_codes[size] = codes[start]
                size += 1
            else:
                for position in range(result_bounds[rule], result_bounds[rule + 1]):
                    new_codes[size] = result_codes[position]
                    size += 1
            start = stop
        new_bounds[string + 1] = size
