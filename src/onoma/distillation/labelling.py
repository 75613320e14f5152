"""Having the teachers label sentences. A transformer's labels are kept in the work folder."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from msgspec import Struct

from onoma.distillation.corpus import Words, chunks_of, token_bounds
from onoma.distillation.targets import Targets
from onoma.distillation.teachers import Ensemble, Teacher
from onoma.distillation.transformer import TransformerTeacher
from onoma.distillation.work import fingerprint
from onoma.runtime import container
from onoma.runtime.arrays import Floats
from onoma.runtime.atomic import atomic_file

_CHUNK_TOKENS = 30_000
"""A kill loses the work on at most this many tokens."""


class _Chunk(Struct):
    keys: np.ndarray
    bounds: np.ndarray
    tags: np.ndarray
    probabilities: np.ndarray


class _Cache:
    """One teacher's labels, by the keys of their sentences."""

    def __init__(self, teacher: TransformerTeacher, work: Path) -> None:
        self._teacher = teacher
        self._folder = work / f"labels-{fingerprint(teacher.pretrained.identity())}"
        self._folder.mkdir(exist_ok=True)
        self.places: dict[int, tuple[_Chunk, int]] = {}
        for path in sorted(self._folder.glob("*.labels")):
            with path.open("rb") as stream:
                self._add(container.decode(container.read(stream, str(path)), _Chunk))

    def probabilities(self, sentences: Sequence[Words]) -> list[Floats]:
        keys = [sentence.key() for sentence in sentences]
        if new := {
            key: s for key, s in zip(keys, sentences, strict=True) if key not in self.places
        }:
            self._label(new)
        parts = (
            Targets(chunk.tags[:, rows], chunk.probabilities[:, rows])
            for chunk, number in map(self.places.__getitem__, keys)
            for rows in [slice(*chunk.bounds[number : number + 2])]
        )
        targets = Targets.joined(parts)
        return [targets.dense(d, len(tags)) for d, tags in enumerate(self._teacher.tag_sets)]

    def _label(self, by_key: dict[int, Words]) -> None:
        sentences = list(by_key.values())
        targets = Targets.of(self._teacher.probabilities(sentences))
        chunk = _Chunk(np.array(list(by_key), np.uint64), token_bounds(sentences), *targets)
        with atomic_file(self._folder / f"{fingerprint(chunk.keys)}.labels") as stream:
            container.write(chunk, stream)
        self._add(chunk)

    def _add(self, chunk: _Chunk) -> None:
        self.places.update((key, (chunk, number)) for number, key in enumerate(chunk.keys.tolist()))


class Labeller:
    def __init__(self, ensemble: Ensemble, work: Path) -> None:
        self._ensemble = ensemble
        slow = [teacher for teacher in ensemble.teachers if isinstance(teacher, TransformerTeacher)]
        self._caches: dict[Teacher, _Cache] = {teacher: _Cache(teacher, work) for teacher in slow}

    def has_labelled(self, sentence: Words) -> bool:
        """Return whether the work folder has all the transformers' labels for this sentence."""
        key = sentence.key()
        return bool(self._caches) and all(key in cache.places for cache in self._caches.values())

    def label(self, sentences: Sequence[Words]) -> Iterator[Targets]:
        """Yield the sentences' targets, a chunk at a time."""
        for chunk in chunks_of(sentences, _CHUNK_TOKENS):
            yield Targets.of(self._ensemble.probabilities(chunk, partial(self._ask, chunk)))

    def _ask(self, sentences: Sequence[Words], teacher: Teacher) -> list[Floats]:
        return self._caches.get(teacher, teacher).probabilities(sentences)
