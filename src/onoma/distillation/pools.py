"""Samples of a corpus's distinct names and name-free phrases, for augmentation to draw from."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from onoma.distillation.sentences import Name, Sentence

Example = tuple[Sentence, list[Name]]

MAX_POOL_SIZE = 30_000
_MAX_NAME_WORDS = 8
_PHRASE_LENGTHS = (1, 1, 1, 2, 2, 3)
_PHRASES_PER_SENTENCE = 3
_SAME_INFLECTION_SHARE = 0.9
_MIN_PREFIX_SHARE = 0.02


class NamePool:
    """Distinct names by label. Each keeps the rows that it had in its own sentence."""

    def __init__(self, examples: Sequence[Example]) -> None:
        distinct: defaultdict[str, dict[tuple[str, ...], Sentence]] = defaultdict(dict)
        for sentence, names in examples:
            for start, end, label in names:
                pool, words = distinct[label], tuple(sentence.words[start:end])
                fits = len(pool) < MAX_POOL_SIZE and len(words) <= _MAX_NAME_WORDS
                if fits and words not in pool:
                    pool[words] = _cut_out(sentence, start, end)
        self.by_label = {label: list(pool.values()) for label, pool in distinct.items() if pool}
        self._prefixes = _find_prefixes({words[0] for pool in distinct.values() for words in pool})
        self._by_inflection: dict[tuple[str, str, bool, str], list[Sentence]] = {}
        for label, pooled in self.by_label.items():
            for name in pooled:
                self._by_inflection.setdefault(self._inflection(name.words, label), []).append(name)

    def draw_label(self, random: Random) -> str:
        """Draw a label in proportion to its distinct names. The pool must not be empty."""
        return random.choices(list(self.by_label), list(map(len, self.by_label.values())))[0]

    def draw_substitute(self, name: Sentence, label: str, random: Random) -> Sentence:
        """Draw a name of this label, usually one that seems to be inflected like `name`."""
        pool = self._by_inflection.get(self._inflection(name.words, label), [])
        if len(pool) < 2 or random.random() > _SAME_INFLECTION_SHARE:
            pool = self.by_label.get(label, [name])
        return random.choice(pool)

    def _inflection(self, words: list[str], label: str) -> tuple[str, str, bool, str]:
        initial = words[0][:1]
        prefix = initial if initial in self._prefixes else ""
        return label, prefix, initial.isupper(), words[-1][-1 if prefix else -2 :]


class PhrasePool:
    """Distinct phrases of up to three words, and numbers, that lie outside every name."""

    def __init__(self, examples: Sequence[Example], names: NamePool, cased: bool) -> None:
        # A phrase that is a name elsewhere is ambiguous once it has lost its sentence.
        taken = {_key(name.words) for pool in names.by_label.values() for name in pool}
        # Phrases end in a long word, which is seldom a function word. Syllabaries have no case,
        # and need fewer characters.
        min_letters = 4 if cased else 3
        random = Random(0)
        self.phrases: list[Sentence] = []
        self.numbers: list[Sentence] = []
        for sentence, spans in examples:
            if len(self.phrases) >= MAX_POOL_SIZE:
                break
            for _ in range(_PHRASES_PER_SENTENCE):
                start = random.randrange(len(sentence.words))
                is_number = sentence.words[start][:1].isdigit()
                end = start + (1 if is_number else random.choice(_PHRASE_LENGTHS))
                words = sentence.words[start:end]
                is_phrase = len(words[-1]) >= min_letters and all(map(_is_word, words))
                in_name = any(name.start < end and start < name.end for name in spans)
                if (is_number or is_phrase) and not in_name and _key(words) not in taken:
                    taken.add(_key(words))
                    pool = self.numbers if is_number else self.phrases
                    if len(pool) < MAX_POOL_SIZE:
                        pool.append(_cut_out(sentence, start, end))


def _cut_out(sentence: Sentence, start: int, end: int) -> Sentence:
    """Return these words without their line breaks and column gaps."""
    words, spaces, rows = sentence.part(start, end)
    return Sentence(words, [" " if space else "" for space in spaces], rows)


def _key(words: list[str]) -> str:
    return " ".join(words).lower()


def _is_word(word: str) -> bool:
    return word[:1].isalpha() and word.replace("-", "").isalpha()


def _find_prefixes(words: set[str]) -> set[str]:
    """Return the letters that often stand before another of the words, as Amharic's የ does."""
    counts = Counter(word[0] for word in words if len(word) > 3 and word[1:] in words)
    return {letter for letter, count in counts.items() if count >= _MIN_PREFIX_SHARE * len(words)}
