"""What a corpus holds, and what is amiss in it."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from onoma.analysis.check.label_errors import doubts
from onoma.analysis.check.offset_errors import shifts
from onoma.analysis.check.result import Checkup, Contents
from onoma.document import UNKNOWN, Corpus, Document, Entity
from onoma.errors import OnomaWarning
from onoma.formats.alignment import aligned, described
from onoma.formats.opening import Reading
from onoma.formats.reading import read_path
from onoma.formats.rows import tokens_of
from onoma.formats.source import Finding, counted, place_of, quoted
from onoma.languages import language as language_named
from onoma.runtime.paths import PathLike
from onoma.runtime.unicode import composed
from onoma.scoring.partial import known

if TYPE_CHECKING:
    from onoma.model.recogniser import Model

# Shorter sentences, such as a dateline, recur by chance.
_LEAST_TOKENS = 4


def check(
    *paths: PathLike, model: "Model | None" = None, language: str | None = None, **reading: Any
) -> Checkup:
    """Count and check corpora, and compare each with those before it.

    `language` says whose rules divide raw text; by default the model's. `reading` is for
    `onoma.read`. A fault that `read` would stop at is a finding here, if it can be read past.
    """
    findings: list[Finding] = []
    how = Reading(**{**reading, "strict": True}, findings=findings)
    rules = model.language if model and language is None else language_named(language)
    corpora: list[tuple[str, list[Document]]] = []
    for path in paths:
        corpus = _read(path, how, findings)
        findings += shifts(corpus, str(path))
        findings += chain.from_iterable(map(_clashes, corpus))
        corpora.append((str(path), [aligned(given, rules, findings.append) for given in corpus]))
    everything = [document for _, documents in corpora for document in documents]
    findings += _lookalike_labels(everything)
    findings += _overlaps(corpora)
    if model is not None:
        findings += doubts(model, everything)
    return Checkup([_contents(*corpus) for corpus in corpora], findings)


def _read(path: PathLike, how: Reading, findings: list[Finding]) -> Corpus:
    with warnings.catch_warnings(record=True, action="always", category=OnomaWarning) as caught:
        corpus = read_path(path, how)
    ours = (
        str(given.message) for given in caught or () if issubclass(given.category, OnomaWarning)
    )
    findings += (Finding("reading", *text.partition(": ")[::2]) for text in dict.fromkeys(ours))
    return corpus


def _contents(name: str, documents: Sequence[Document]) -> Contents:
    return Contents(
        name,
        len(documents),
        sum(len(tokens_of(document).sentence_ends) for document in documents),
        sum(len(tokens_of(document)) for document in documents),
        dict(Counter(entity.label for document in documents for entity in document.entities)),
    )


def _clashes(document: Document) -> Iterator[Finding]:
    """Entities that cross one before them, or repeat it."""
    around: list[Entity] = []
    for entity in sorted(known(document.entities), key=lambda e: (e.start, -e.end, e.label)):
        while around and around[-1].end <= entity.start:
            around.pop()
        outer = around[-1] if around else None
        if outer and outer.end < entity.end:
            message = f"{described(entity)} crosses {described(outer)}."
            yield Finding("crossing", place_of(document, entity.start), message)
        elif outer and (outer.start, outer.end, outer.label) == (
            entity.start,
            entity.end,
            entity.label,
        ):
            message = f"{described(entity)} is there twice."
            yield Finding("repeated", place_of(document, entity.start), message)
        else:
            around.append(entity)


def _lookalike_labels(documents: Iterable[Document]) -> Iterator[Finding]:
    counts: Counter[str] = Counter()
    firsts: dict[str, str] = {}
    for document in documents:
        for entity in document.entities:
            counts[entity.label] += 1
            if entity.label not in firsts:
                firsts[entity.label] = place_of(document, entity.start)
    spellings = defaultdict(list)
    for label, _ in counts.most_common():
        letters = "".join(filter(str.isalnum, composed(label, "NFKC").casefold()))
        spellings[letters if label != UNKNOWN and letters else label].append(label)
    for usual, *others in spellings.values():
        for label in others:
            ours, theirs = (f"{quoted(x)} ({counted(counts[x], 'time')})" for x in (label, usual))
            yield Finding("labels", firsts[label], f"{ours} is a type apart from {theirs}.")


def _overlaps(corpora: Sequence[tuple[str, list[Document]]]) -> Iterator[Finding]:
    """The sentences that an earlier corpus has too, whatever their case and spacing."""
    earlier: dict[str, str] = {}
    for _, documents in corpora if len(corpora) > 1 else ():
        own: dict[str, str] = {}
        for document in documents:
            tokens = tokens_of(document)
            for first, last in tokens.sentences():
                if last - first >= _LEAST_TOKENS:
                    text = document.text[tokens.starts[first] : tokens.ends[last - 1]]
                    key = composed("".join(text.split()).casefold())
                    place = place_of(document, tokens.starts[first])
                    own.setdefault(key, place)
                    if key in earlier:
                        yield Finding(
                            "overlap", place, f"{quoted(text)} is also at {earlier[key]}."
                        )
        earlier = own | earlier
