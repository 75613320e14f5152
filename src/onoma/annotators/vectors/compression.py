"""Compressing embeddings: whitening, k-means clustering and product quantisation of residuals."""

from collections.abc import Sequence

import numpy as np

from onoma.annotators.vectors.table import CENTRE_UNIT, COST_UNIT, Table
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.keys import KeyIndex
from onoma.runtime.simd import LANES, pad_to_lanes
from onoma.text.strings import Strings

MAX_WORDS = 500_000
_SAMPLES_PER_CENTRE = 60
_MAX_DIMENSIONS = 192
_MAX_CLUSTERS = 1024
_K_MEANS_ITERATIONS = 8
_CELLS_PER_RUN = 250_000


def word_table(words: Strings, vectors: Floats) -> Table:
    """The table for words in order of frequency, at two bits a dimension."""
    vectors = whiten(vectors, _MAX_DIMENSIONS)
    clusters = min(_MAX_CLUSTERS, max(words.size // _SAMPLES_PER_CENTRE, 1))
    stored = quantise_vectors(vectors, clusters, 2 * vectors.shape[1] // LANES)
    return table_of(words, costs_by_rank(words.size), np.arange(words.size, dtype=np.int32), stored)


def whiten(vectors: Floats, dimensions: int) -> Floats:
    """The principal components of the vectors' directions, each with variance 1."""
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    unit -= unit.mean(axis=0)
    variances, axes = np.linalg.eigh((unit.T @ unit).astype(np.float64) / len(unit))
    scaled = (axes / np.sqrt(np.maximum(variances, 1e-3 * variances.mean() + 1e-12)))[:, ::-1]
    kept = scaled[:, :dimensions].astype(np.float32)
    result: Floats = unit @ np.pad(kept, ((0, 0), (0, pad_to_lanes(kept.shape[1]) - kept.shape[1])))
    return result


def costs_by_rank(count: int) -> Floats:
    """Estimate negative log probabilities by Zipf's law, for words in order of frequency."""
    return np.log(10 * np.arange(1, count + 1, dtype=np.float32))


def quantise_vectors(vectors: Floats, clusters: int, code_bytes: int) -> tuple[np.ndarray, ...]:
    """Quantise the vectors, and return a Table's clusters, codes, centres and corrections."""
    centres = _quantise_centres(_k_means(vectors, clusters) if clusters < len(vectors) else vectors)
    exact: Floats = centres.astype(np.float32) / np.float32(CENTRE_UNIT)
    members = _nearest(vectors, exact) if clusters < len(vectors) else np.arange(len(vectors))
    residuals: Floats = (vectors - exact[members]).reshape(len(vectors), -1, LANES)
    codes = np.empty((len(vectors), code_bytes), np.uint8)
    corrections = np.zeros((code_bytes, 256, LANES), np.float16)
    for j in range(code_bytes):
        block = residuals[:, j % residuals.shape[1]]
        found = _k_means(block, 256).astype(np.float16)
        codes[:, j], corrections[j, : len(found)] = _nearest(block, found.astype(np.float32)), found
        block -= found[codes[:, j]]
    return members.astype(np.uint16), codes, centres, corrections


def table_of(
    entries: Strings, costs: Floats, rows: Ints, stored: Sequence[np.ndarray], pieces: bool = False
) -> Table:
    """Entry i has row `rows[i]` of `quantise_vectors`' result. The first of duplicates counts."""
    keys, firsts = np.unique(entries.keys(), return_index=True)
    clusters, codes, centres, corrections = stored
    integer_costs = np.rint(costs[firsts] * COST_UNIT).clip(0, 65535).astype(np.uint16)
    rows = rows[firsts]
    return Table(
        pieces, KeyIndex(keys), integer_costs, clusters[rows], codes[rows], centres, corrections
    )


def _quantise_centres(centres: Floats) -> np.ndarray:
    return np.rint(centres * CENTRE_UNIT).clip(-127, 127).astype(np.int8)


def _k_means(points: Floats, count: int) -> Floats:
    sample = points[
        np.random.RandomState(0).permutation(len(points))[: count * _SAMPLES_PER_CENTRE]
    ]
    centres = sample[:count].copy()
    for _ in range(_K_MEANS_ITERATIONS):
        nearest = _nearest(sample, centres)
        order, sizes = nearest.argsort(kind="stable"), np.bincount(nearest, minlength=len(centres))
        sums = np.add.reduceat(sample[order], (sizes.cumsum() - sizes)[sizes > 0])
        centres[sizes > 0] = sums / sizes[sizes > 0, None]
    return centres


def _nearest(points: Floats, centres: Floats) -> Ints:
    nearest, half_norms = np.empty(len(points), np.int32), (centres**2).sum(axis=1) / 2
    for first in range(0, len(points), step := max(_CELLS_PER_RUN // len(centres), 256)):
        closeness = points[first : first + step] @ centres.T
        closeness -= half_norms
        nearest[first : first + step] = closeness.argmax(axis=1)
    return nearest
