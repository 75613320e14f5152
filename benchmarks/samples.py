"""Text that no model was trained or tuned on, in each form that a case may need."""

from functools import cached_property
from itertools import chain

from msgspec.json import Encoder
from msgspec.structs import replace

import onoma
from benchmarks import corpora, drop_in
from onoma.document import outermost
from onoma.experiments.splits import Split
from onoma.formats.alignment import aligned
from onoma.languages import language
from scripts.ready.variants import raw

UNSEEN = {
    "de": [f"de/mobie/{part}.conll2003" for part in ("test", "train")],
    "pl": ["pl/poleval/gold.json"],
    "am": [*(f"am/masakhaner/{part}.txt" for part in ("test", "dev", "train")), "am/anec/test.tsv"],
}
USUAL = 2_000
SIZES = {"sentence": [1] * 15, "usual": [USUAL] * 3, "tenfold": [10 * USUAL] * 2}
"""The least number of tokens in each sample of a size."""
WARM_UP = 1_000


class Sample:
    """Labelled sentences. Files are written when they are first asked for."""

    def __init__(self, gold, folder, copies=1):
        self._once, self._copies, self.gold = gold, copies, gold * copies
        self.folder, self.out = folder, folder / "out"
        self.tokens = sum(len(sentence.tokens) for sentence in self.gold)
        folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def texts(self):
        """Without the spaces that a corpus puts around punctuation."""
        return [" ".join(raw(sentence).text.split()) for sentence in self._once] * self._copies

    @cached_property
    def text(self):
        return "\n\n".join(self.texts)

    @cached_property
    def lines(self):
        (path := self.folder / "lines.txt").write_text("\n".join(self.texts) + "\n", "utf-8")
        return path

    @cached_property
    def records(self):
        path = self.folder / "records.jsonl"
        path.write_bytes(Encoder().encode_lines([{"text": text} for text in self.texts]))
        return path

    @cached_property
    def columns(self):
        """The outermost entities, as a token and a tag on each line."""
        rows = chain.from_iterable(map(corpora.rows, self._once))
        (path := self.folder / "corpus.conll").write_text("".join(rows) * self._copies, "utf-8")
        return path

    def dicts(self):
        """Features and tags for scikit-learn."""
        return drop_in.labelled(self.gold)


def flat(document):
    """Without the entities that lie in or cross an earlier one, which the peers cannot hold."""
    kept = []
    for entity in outermost(document.entities):
        if not kept or kept[-1].end <= entity.start:
            kept.append(entity)
    return replace(document, entities=kept)


def sentences(data, code):
    """Lazily, each as a document with tokens."""
    rules = language(code)
    for document in chain.from_iterable(onoma.read(data / file) for file in UNSEEN[code]):
        yield from Split.single_fold(
            [aligned(flat(document), rules, lambda _: None)], rules, "sentence"
        ).units


def take_sentences(source, tokens):
    """The next sentences. A lone one has an entity, so that every feature has work to do."""
    if tokens == 1:
        return [next(s for s in source if s.entities and 12 <= len(s.tokens) <= 24)]
    chosen = []
    while tokens > 0:
        chosen.append(next(source))
        tokens -= len(chosen[-1].tokens)
    return chosen


def samples(data, code, folder):
    """By size. No two share a sentence, so that no cache has seen the text that is timed."""
    source = sentences(data, code)
    return {
        size: [
            Sample(take_sentences(source, n), folder / f"{size}-{place}")
            for place, n in enumerate(each)
        ]
        for size, each in {"warm-up": [WARM_UP], **SIZES}.items()
    }
