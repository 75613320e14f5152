"""An oracle for small sentences: every reading is written out and scored."""

import itertools
import math

import invented
import numpy as np

from onoma import Document
from onoma.annotators.base import run_annotators
from onoma.features.batch import Batch, Spans
from onoma.tagger.transitions import transition_matrix_ids


def networked(folder, documents):
    """A model with a tiny network over invented vectors, and a list that both scorers read."""
    words = sorted({word for d in documents for sentence in d.sentences() for word in sentence})
    vectors = np.random.default_rng(0).normal(size=(len(words), 16)).round(3)
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, vectors, strict=True))
    (folder / "tiny.vec").write_text("\n".join(lines), "utf-8")
    places = {e.text for d in documents[::2] for e in d.entities if e.label == "LOC"}
    (folder / "towns.txt").write_text("\n".join([*places, "Ulm"]), "utf-8")
    return invented.trained(
        documents,
        annotator=[
            {"kind": "vectors", "name": "tiny", "file": str(folder / "tiny.vec"), "mean": 16},
            {
                "kind": "lists",
                "ambiguity": "lists",
                "lists": {"towns": [str(folder / "towns.txt")]},
            },
        ],
        features={"all": ["word[-1..1]", "towns[0]", "tiny_first[0]", "shape[-1]/lists[0]"]},
        network={
            "vectors": ["tiny"],
            "attributes": ["lists", "shape", "suffix2"],
            "word_units": 16,
            "hidden_units": 16,
        },
    )


def divisions(start, end, labels):
    """Every set of labelled spans that do not overlap."""
    if start == end:
        yield ()
        return
    yield from divisions(start + 1, end, labels)
    for stop in range(start + 1, end + 1):
        for rest in divisions(stop, end, labels):
            yield from (((start, stop, label), *rest) for label in labels)


def scored(model, words, depth=0, outer=(), within=None):
    """The score of each division of a range, given the spans of the depth above."""
    pipeline, (start, end) = model.parts, within or (0, len(words))
    batch = Batch.of([Document.from_sentences([words])], model.language)
    run_annotators(pipeline.annotators, batch)
    if depth:
        spans = as_arrays(outer, pipeline.labels)
        batch, _ = pipeline.parents.enter(
            batch, spans, pipeline.levels[depth - 1].min_parent_length
        )
    tagger = pipeline.levels[depth].tagger
    sequence = np.array([[start, end, 0, len(words)]], np.int32)
    [(_, scores)] = tagger.emissions(batch, sequence)
    edges, steps = (
        transition_matrix_ids(tagger.transition_feature, batch),
        tagger.transitions.astype(float),
    )
    steps[1:] += steps[0]
    result = {}
    for spans in divisions(start, end, tagger.tags.labels):
        tags = tagger.tags.encode(*as_arrays(spans, tagger.tags.labels), len(words))
        result[spans] = sum(float(scores[t - start, tags[t]]) for t in range(start, end)) + sum(
            steps[edges[t], tags[t], tags[t - 1]] for t in range(start + 1, end)
        )
    return result


def as_arrays(spans, labels):
    rows = [(start, end, labels.index(label)) for start, end, label in spans]
    return Spans(*np.array(rows, np.int32).reshape(-1, 3).T.copy())


def normalised(scores):
    top = max(scores.values())
    total = sum(math.exp(score - top) for score in scores.values())
    return {spans: math.exp(score - top) / total for spans, score in scores.items()}


def offsets(words, start, end):
    return len(" ".join([*words[:start], ""])), len(" ".join(words[:end]))


def analyses(model, words, depth=0, outer=((0, None, None),)):
    """The probability of each whole analysis: a sorted tuple of (start, end, label, depth)."""
    pipeline = model.parts
    ranges = [
        (start, end or len(words))
        for start, end, label in outer
        if not depth or pipeline.levels[depth - 1].min_parent_length[pipeline.labels.index(label)]
    ]
    if depth == len(pipeline.levels) or not ranges:
        return {(): 1.0}
    each = [normalised(scored(model, words, depth, outer, within)).items() for within in ranges]
    result = {}
    for choice in itertools.product(*each):
        spans = [span for own, _ in choice for span in own]
        here = [(*offsets(words, start, end), label, depth) for start, end, label in spans]
        for inner, chance in analyses(model, words, depth + 1, spans).items():
            result[tuple(sorted([*here, *inner]))] = chance * math.prod(p for _, p in choice)
    return result


def key_of(entities):
    return tuple(sorted((e.start, e.end, e.label, e.depth) for e in entities))
