"""The work folder, from which an interrupted run resumes.

Each file is named by a hash of what it was made from, so nothing stale is ever read, and a run
with other settings reuses whatever still holds.
"""

import time
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
import xxhash

from onoma.runtime.atomic import atomic_file

CHECKPOINT_SECONDS = 120


def fingerprint(*values: object) -> str:
    def hash_array(array: Any) -> int:
        return xxhash.xxh3_64_intdigest(np.ascontiguousarray(array).tobytes())

    return xxhash.xxh3_64_hexdigest(msgspec.msgpack.encode(values, enc_hook=hash_array))


class Checkpoint:
    """The state of a training loop. The file holds tensors and numbers, and no code."""

    def __init__(self, path: Path) -> None:
        self._path, self._saved_at = path, time.monotonic()

    def load(self) -> dict[str, Any] | None:
        if not self._path.exists():
            return None
        state: dict[str, Any] = torch.load(self._path, "cpu", weights_only=True)
        return state

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS

    def save(self, **state: object) -> None:
        with atomic_file(self._path) as stream:
            torch.save(state, stream)
        self._saved_at = time.monotonic()

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
