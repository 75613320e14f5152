"""Dividing a corpus into a part to train on and parts to hold out."""

from collections.abc import Sequence
from itertools import compress

from onoma import languages
from onoma.document import Document
from onoma.experiments.splits import Split


def hold_out(
    corpus: Sequence[Document], held_out: int, one_in: int, language: str | None, seed: int
) -> tuple[list[list[Document]], str]:
    """Return the training part and then `held_out` others, each with one in `one_in` of the corpus.

    The second result is what the parts consist of: "document" or "sentence".
    """
    split = Split.k_fold(corpus, languages.language(language), None, one_in, seed)
    # The last folds are held out, so the last part is the same however many others there are.
    numbers = (split.folds - (one_in - 1 - held_out)).clip(0)
    return [list(compress(split.units, numbers == n)) for n in range(held_out + 1)], split.unit
