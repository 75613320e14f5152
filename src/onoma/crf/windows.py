"""Sums of table rows over the window around each token, for sparse weights and the network."""

import numpy as np

from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.kernel import kernel
from onoma.runtime.simd import LANES, add, load, store


@kernel
def add_windows(
    table: Floats, numbers: Ints, items: Ints, sequences: Ints, rows: Floats, backward: bool
) -> None:
    """Add to each token's row the table rows that the tokens around it select.

    Token t selects the table rows `numbers[items[t]]`, where -1 selects nothing. A table row is a
    window of `rows`, centred on t. `backward` is the transpose: it adds `rows` to the table.
    """
    width, row = rows.shape[1], 0
    reach = table.shape[1] // width // 2
    for s in range(len(sequences)):
        start, end = sequences[s, 0], sequences[s, 1]
        for token in range(max(sequences[s, 2], start - reach), min(sequences[s, 3], end + reach)):
            first = (row + max(token - reach, start) - start) * width
            limit = (row + min(token + reach + 1, end) - start) * width
            for k in range(numbers.shape[1]):
                number = numbers[np.uint32(items[token]), k]
                shift = number * table.shape[1] + (reach - (row + token - start)) * width
                place = first if number >= 0 else limit
                while place < limit:
                    summed = add(load(rows, place), load(table, place + shift))
                    if backward:
                        store(table, place + shift, summed)
                    else:
                        store(rows, place, summed)
                    place += LANES
        row += end - start
