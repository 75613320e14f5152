"""Amharic word forms, in either script: decomposed into sounds, and stemmed by removing clitics."""

from functools import cache

import numpy as np

from onoma.annotators.base import Annotator, BuildContext, Spec
from onoma.errors import OnomaError
from onoma.features.batch import Batch
from onoma.runtime.arrays import Codes, Ints
from onoma.runtime.kernel import helper, kernel
from onoma.text import sera
from onoma.text.rewriting import Rewriter
from onoma.text.strings import Strings
from onoma.text.words import normalise

FORMS = ["fidel", "decomposed", "unprefixed", "stripped"]

_PROCLITICS = ("እንደ", "እስከ", "ስለ", "ወደ", "የ", "በ", "ከ", "ለ")
_ENCLITICS = ("ና", "ም", "ን")
"""One letter each, the outermost first."""
_MIN_STEM_LENGTH = 2


@cache
def _tables() -> tuple[Rewriter, Strings, Strings]:
    return Rewriter(sera.spellings()), Strings.of(_PROCLITICS), Strings.of(_ENCLITICS)


class AmharicForms(Annotator, tag="amharic"):
    """Adds, with homophones folded:

    `fidel`, the word in fidel; `decomposed`, its consonants and vowels in SERA's letters;
    `unprefixed`, without a preposition or የ; `stripped`, also without ና, ም and ን at the end.
    """

    def attributes(self) -> list[str]:
        return []

    def forms(self) -> list[str]:
        return FORMS

    def annotate(self, batch: Batch) -> None:
        if FORMS[0] in batch.forms:
            return
        decompose, proclitics, enclitics = _tables()
        fidel = normalise(sera.to_fidel()(batch.words), batch.language)
        unprefixed, stripped = (Strings(fidel.codes.copy(), fidel.bounds.copy()) for _ in range(2))
        _strip(*fidel, *proclitics, enclitics.codes, *unprefixed, *stripped)
        shortened = (Strings(codes[: ends[-1]], ends) for codes, ends in (unprefixed, stripped))
        batch.forms.update(zip(FORMS, (fidel, decompose(fidel), *shortened), strict=True))


class AmharicSpec(Spec, tag="amharic"):
    def build(self, context: BuildContext) -> AmharicForms:
        if context.language.code != "am":
            raise OnomaError('The amharic annotator needs language = "am", or --language am.')
        return AmharicForms()


@helper
def _append(codes: Codes, start: int, end: int, word: int, target: Codes, bounds: Ints) -> None:
    for position in range(start, end):
        target[bounds[word] + position - start] = codes[position]
    bounds[word + 1] = bounds[word] + end - start


@kernel
def _strip(
    codes: Codes,
    bounds: Ints,
    proclitic_codes: Codes,
    proclitic_bounds: Ints,
    enclitics: Codes,
    unprefixed_codes: Codes,
    unprefixed_bounds: Ints,
    stripped_codes: Codes,
    stripped_bounds: Ints,
) -> None:
    for word in range(len(bounds) - 1):
        start, end = int(np.int64(bounds[word])), int(np.int64(bounds[word + 1]))
        for clitic in range(len(proclitic_bounds) - 1):
            first, last = proclitic_bounds[clitic], proclitic_bounds[clitic + 1]
            matches = end - start - (last - first) >= _MIN_STEM_LENGTH
            for position in range(first, last):
                matches = matches and codes[start + position - first] == proclitic_codes[position]
            if matches:
                start += last - first
                break
        _append(codes, start, end, word, unprefixed_codes, unprefixed_bounds)
        for clitic in range(len(enclitics)):
            if end - start > _MIN_STEM_LENGTH and codes[end - 1] == enclitics[clitic]:
                end -= 1
        _append(codes, start, end, word, stripped_codes, stripped_bounds)
