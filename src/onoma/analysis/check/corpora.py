"""`check`, which counts what corpora hold and runs every check on them."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from onoma.analysis.check.label_errors import find_label_errors
from onoma.analysis.check.offset_errors import find_offset_errors
from onoma.analysis.check.result import Checkup, Contents
from onoma.document import UNKNOWN, Corpus, Document
from onoma.errors import OnomaWarning
from onoma.formats.alignment import aligned, describe_entity
from onoma.formats.nesting import nest_strictly
from onoma.formats.reading import ReadOptions, read_corpus
from onoma.formats.rows import tokens_of
from onoma.formats.source import Finding, format_count, place_of, quote
from onoma.languages import language as language_named
from onoma.runtime.paths import PathLike
from onoma.runtime.unicode import compose
from onoma.scoring.measures import span_and_type

if TYPE_CHECKING:
    from onoma.model.recogniser import Model

_MIN_OVERLAP_TOKENS = 4
"""Shorter sentences, such as a dateline, recur in different corpora by chance."""


def check(
    *paths: PathLike, model: "Model | None" = None, language: str | None = None, **reading: Any
) -> Checkup:
    """Count and check corpora, and compare each with those before it.

    `language` says whose rules divide raw text; by default the model's. `reading` is for
    `onoma.read`. A fault that `read` would stop at is a finding here, if it can be read past.
    """
    findings: list[Finding] = []
    options = ReadOptions(**{**reading, "strict": True}, findings=findings)
    rules = model.language if model and language is None else language_named(language)
    corpora: list[tuple[str, list[Document]]] = []
    for path in paths:
        corpus = _read(path, options, findings)
        findings += find_offset_errors(corpus, str(path))
        findings += chain.from_iterable(map(_find_crossing_and_repeated, corpus))
        corpora.append((str(path), [aligned(given, rules, findings.append) for given in corpus]))
    all_documents = [document for _, documents in corpora for document in documents]
    findings += _find_lookalike_labels(all_documents)
    findings += _find_shared_sentences(corpora)
    if model is not None:
        findings += find_label_errors(model, all_documents)
    return Checkup([_count_contents(*corpus) for corpus in corpora], findings)


def _read(path: PathLike, options: ReadOptions, findings: list[Finding]) -> Corpus:
    """Read a corpus, and add the reader's warnings to the findings."""
    with warnings.catch_warnings(record=True, action="always", category=OnomaWarning) as caught:
        corpus = read_corpus(path, options)
    ours = (
        str(given.message) for given in caught or () if issubclass(given.category, OnomaWarning)
    )
    findings += (Finding("reading", *text.partition(": ")[::2]) for text in dict.fromkeys(ours))
    return corpus


def _count_contents(name: str, documents: Sequence[Document]) -> Contents:
    return Contents(
        name,
        len(documents),
        sum(len(tokens_of(document).sentence_ends) for document in documents),
        sum(len(tokens_of(document)) for document in documents),
        dict(Counter(entity.label for document in documents for entity in document.entities)),
    )


def _find_crossing_and_repeated(document: Document) -> Iterator[Finding]:
    """Report the entities that cross an earlier one or repeat it."""
    entities = sorted(document.entities, key=attrgetter("label"))
    for entity, outer, _, crosses in nest_strictly(entities):
        if outer and crosses:
            message = f"{describe_entity(entity)} crosses {describe_entity(outer)}."
            yield Finding("crossing", place_of(document, entity.start), message)
        elif outer and span_and_type(outer) == span_and_type(entity):
            message = f"{describe_entity(entity)} is there twice."
            yield Finding("repeated", place_of(document, entity.start), message)


def _find_lookalike_labels(documents: Iterable[Document]) -> Iterator[Finding]:
    """Report the labels that differ from a more frequent one only in case or punctuation."""
    counts: Counter[str] = Counter()
    first_places: dict[str, str] = {}
    for document in documents:
        for entity in document.entities:
            counts[entity.label] += 1
            if entity.label not in first_places:
                first_places[entity.label] = place_of(document, entity.start)
    spellings = defaultdict(list)
    for label, _ in counts.most_common():
        letters = "".join(filter(str.isalnum, compose(label, "NFKC").casefold()))
        spellings[letters if label != UNKNOWN and letters else label].append(label)
    for usual, *others in spellings.values():
        for label in others:
            ours, theirs = (
                f"{quote(x)} ({format_count(counts[x], 'time')})" for x in (label, usual)
            )
            yield Finding("labels", first_places[label], f"{ours} is a type apart from {theirs}.")


def _find_shared_sentences(corpora: Sequence[tuple[str, list[Document]]]) -> Iterator[Finding]:
    """Report the sentences that an earlier corpus has too, whatever their case and spacing."""
    earlier: dict[str, str] = {}
    for _, documents in corpora if len(corpora) > 1 else ():
        own: dict[str, str] = {}
        for document in documents:
            tokens = tokens_of(document)
            for first, last in tokens.sentences():
                if last - first >= _MIN_OVERLAP_TOKENS:
                    text = document.text[tokens.starts[first] : tokens.ends[last - 1]]
                    key = compose("".join(text.split()).casefold())
                    place = place_of(document, tokens.starts[first])
                    own.setdefault(key, place)
                    if key in earlier:
                        yield Finding("overlap", place, f"{quote(text)} is also at {earlier[key]}.")
        earlier = own | earlier
