"""Training a part-of-speech tagger by CRF or by HMM, and the features that each uses."""

from collections.abc import Callable, Sequence

import numpy as np

from onoma.annotators.amharic import AmharicForms
from onoma.annotators.pos.annotator import PartsOfSpeech
from onoma.crf.online import Online
from onoma.errors import OnomaError
from onoma.features.batch import Batch, Spans, whole_sentences
from onoma.features.templates import Template
from onoma.pos.hmm import estimate_hmm
from onoma.scoring.schemes import TagSet
from onoma.tagger.limits import MAX_TAGS
from onoma.tagger.training import Sample, TaggerConfig, train_tagger


def _affixes(name: str, longest: int, offsets: str = "") -> list[str]:
    return [f"{name}{size}{offsets}" for size in range(1, longest + 1)]


TEMPLATES = [
    *("word[0]", "lower[-1..1]", "shape[-1..1]", "last_part[0]", "sentence_start[0]/shape[0]"),
    *("lower_suffix2[-1..1]", "lower_suffix1[0]/shape[0]", "lower_suffix3[0]/shape[0]"),
    *("lower_suffix4[0]", "lower_suffix5[0]", "lower_prefix2[0]", "lower_prefix4[0]"),
]
AMHARIC_TEMPLATES = [
    *("fidel[-2..2]", "stripped[-1..1]", "fidel_shape[-1..1]", "sentence_end[1]"),
    *_affixes("decomposed_prefix", 6, "[0]"),
    *_affixes("decomposed_suffix", 6, "[0]"),
    *("fidel_prefix1[-1]", "fidel_prefix1[1]", "fidel_suffix1[-1]", "fidel_suffix1[1]"),
    *("fidel_prefix1[0]/decomposed_suffix2[0]", "fidel_prefix2[0]/fidel_suffix1[0]"),
    *("unprefixed_prefix2[0]", "stripped_suffix2[0]"),
    *("fidel[-1]/fidel[0]", "fidel[0]/fidel[1]"),
]
BACKOFF_CHAINS = [["shape"], _affixes("lower_suffix", 4), _affixes("lower_prefix", 2)]
AMHARIC_BACKOFF_CHAINS = [
    ["fidel_shape"],
    _affixes("decomposed_suffix", 4),
    _affixes("fidel_prefix", 3),
]
# A Laplace prior leaves a tenth of the weights that a Gaussian one does, at about its accuracy.
TRAINER = Online(prior="laplace", variance=2.0, rate=0.3, max_epochs=12, dropout=0.1)
PRUNE = 0.1


def train_annotator(
    batch: Batch,
    column: str,
    labels: Sequence[str],
    as_hmm: bool,
    threads: int,
    progress: Callable[[float, float], None],
) -> PartsOfSpeech:
    """Train a tagger, given a label for each of the batch's tokens."""
    tags = TagSet("plain", tuple(sorted(set(labels))))
    if len(tags) > MAX_TAGS:
        raise OnomaError(
            f'The column "{column}" has {len(tags):,} different values, and the limit is '
            f"{MAX_TAGS:,}. Name the column of tags with --column."
        )
    numbers = {label: number for number, label in enumerate(tags.labels)}
    gold = np.fromiter(map(numbers.__getitem__, labels), np.int32, len(labels))
    spellings = AmharicForms() if batch.language.code == "am" else None
    if spellings:
        spellings.annotate(batch)
    if as_hmm:
        word, chains = ("fidel", AMHARIC_BACKOFF_CHAINS) if spellings else ("word", BACKOFF_CHAINS)
        return PartsOfSpeech(column, estimate_hmm(tags, batch, gold, word, chains), spellings)
    templates = list(map(Template.parse, AMHARIC_TEMPLATES if spellings else TEMPLATES))
    tokens = np.arange(len(batch), dtype=np.int32)
    sample = Sample(batch, whole_sentences(batch), Spans(tokens, tokens + np.int32(1), gold))
    design = TaggerConfig(templates, TRAINER, prune=PRUNE)
    tagger = train_tagger(tags, design, sample, threads=threads, progress=progress)
    return PartsOfSpeech(column, tagger, spellings)
