"""An embedding table, with each vector quantised to a cluster and a few bytes of corrections."""

from functools import cache, cached_property
from pathlib import Path
from typing import BinaryIO

import numpy as np
from msgspec import Struct

from onoma.errors import OnomaError
from onoma.runtime import container
from onoma.runtime.arrays import Floats, require, require_array
from onoma.runtime.atomic import atomic_file
from onoma.runtime.keys import KeyIndex
from onoma.runtime.paths import PathLike
from onoma.runtime.simd import LANES

COST_UNIT = 1000
"""Costs are negative log probabilities, times this."""
CENTRE_UNIT = 24
SUFFIX = ".vectors"


class Table(Struct, dict=True):
    """Entry e's vector is its cluster's centre, plus `corrections[j, codes[e, j]]` for each j.

    Correction j is added to block j of the vector, modulo the number of blocks. Vectors are
    whitened, and their dimensions are in order of importance, so a reader may stop after the first
    ones.
    """

    pieces: bool
    """Whether the entries are SentencePiece's pieces, and not words."""
    index: KeyIndex
    costs: np.ndarray
    clusters: np.ndarray
    codes: np.ndarray
    centres: np.ndarray
    """The clusters' centres, multiplied by CENTRE_UNIT."""
    corrections: np.ndarray
    credit: str = ""

    def __post_init__(self) -> None:
        require_array(self.costs, np.uint16, (len(self.index),), "vectors")
        require_array(self.clusters, np.uint16, (len(self.index),), "vectors")
        require_array(self.codes, np.uint8, (len(self.index), None), "vectors")
        require_array(self.centres, np.int8, (None, None), "vectors")
        require_array(self.corrections, np.float16, (self.codes.shape[1], 256, LANES), "vectors")
        require(self.dimensions and self.dimensions % LANES == 0, "vectors")
        require(self.clusters.max(initial=0) < len(self.centres), "vectors")
        require(np.isfinite(self.corrections).all(), "vectors")

    @property
    def dimensions(self) -> int:
        return int(self.centres.shape[1])

    @cached_property
    def wide_corrections(self) -> Floats:
        return self.corrections.astype(np.float32)

    def save(self, path: PathLike) -> None:
        with atomic_file(path) as stream:
            self.dump(stream)

    def dump(self, stream: BinaryIO) -> None:
        container.write(self, stream)

    def __repr__(self) -> str:
        return f"<Table of {len(self.index):,} vectors in {self.dimensions} dimensions>"


def read_table(path: Path) -> Table:
    with path.open("rb") as stream:
        data = container.read(stream, str(path))
    try:
        with container.validating(str(path)):
            return container.decode(data, Table)
    except OnomaError:
        raise OnomaError(f"{path} is no table of vectors. `onoma vectors` makes one.") from None


shipped_table = cache(read_table)
"""The package's tables never change, and all models share one copy of each."""
