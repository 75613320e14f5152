"""Data augmentation: a teacher labels clean text, and its student sees it as people write it."""

from collections.abc import Sequence
from random import Random

from onoma.distillation import markup, respelling
from onoma.distillation.layouts import LayoutGenerator
from onoma.distillation.markup import Markup, concatenate
from onoma.distillation.pools import Example, NamePool, PhrasePool
from onoma.distillation.sentences import Name, Sentence
from onoma.text.language import Language

_UNCHANGED_SHARE = 0.4
# The chance of each change in the other sentences. They are independent but for the three casings,
# and some sentences get none, so that about half of all stay as they are.
_SWAP = 0.4
_HEADING, _CAPTION, _CASING = 0.05, 0.04, 0.33
_DIACRITICS = 0.12
_MISSPELLING = 0.08
_NO_STOP = 0.2
_INLINE_MARKUP = 0.12
_EMOJI = 0.07
_LINE_MARKUP = 0.08
_LINE_WRAP = 0.1

_SWAPPED_NAME_SHARE = 0.8
_HEADING_WORDS = 4, 12
_LINE_CHARACTERS = 25, 80
_MARKED_WORDS = (1, 1, 1, 2, 2, 3)
_WORDS_PER_MARK = 8
_STOPS = frozenset(".።。")
_TRAILING_PUNCTUATION = _STOPS | set(",;:!?፣፤")
_CAPTIONS = ("{}:", "{}:", "{}:", "{},", "{} -", "[{}]")


class Augmenter:
    """Words keep their rows when they are moved or respelt, and inserted marks are `OUTSIDE`."""

    def __init__(self, language: Language, examples: Sequence[Example]) -> None:
        # The pools fill up, and must not favour the first text.
        shuffled = Random(0).sample(examples, len(examples))
        self._language = language
        self._names = NamePool(shuffled)
        self._phrases = PhrasePool(shuffled, self._names, language.cased)
        self._layouts = LayoutGenerator(language, self._names, self._phrases)
        self._inline_markup = markup.parse_markups(markup.INLINE, language)
        self._emoji = markup.parse_markups(markup.EMOJI, language)
        self._captions = markup.parse_markups(_CAPTIONS, language)

    def __call__(self, sentence: Sentence, names: list[Name], random: Random) -> Sentence:
        """Return a variant of a sentence whose names are in order. It may share the lists."""
        draw = random.random
        if draw() < _UNCHANGED_SHARE:
            return sentence
        if names and draw() < _SWAP:
            sentence, names = self._swap_names(sentence, names, random)
        if self._language.cased:
            sentence, names = self._change_casing(sentence, names, random)
        if draw() < _DIACRITICS:
            sentence = sentence._replace(words=respelling.strip_diacritics(sentence.words, random))
        if draw() < _MISSPELLING:
            sentence = sentence._replace(words=respelling.misspell(sentence.words, random))
        if draw() < _NO_STOP:
            sentence = _drop_final_stop(sentence, names)
        # From here on, `names` no longer follows the words.
        if (kind := draw()) < _INLINE_MARKUP + _EMOJI:
            marks = self._inline_markup if kind < _INLINE_MARKUP else self._emoji
            sentence = _mark_phrases(sentence, names, marks, random)
        if draw() < _LINE_MARKUP:
            pattern = random.choice(markup.WHOLE_LINE)
            sentence = markup.mark_line(pattern, sentence, sentence.spaces[0], self._language)
        if draw() < _LINE_WRAP:
            sentence = _wrap_lines(sentence, random.randint(*_LINE_CHARACTERS))
        return sentence

    def layout(self, random: Random) -> list[Sentence]:
        """Generate a list, form or table. It is empty if the examples had no plain words."""
        return self._layouts.generate(random)

    def _swap_names(self, sentence: Sentence, names: list[Name], random: Random) -> Example:
        parts, moved, position, shift = [], [], 0, 0
        for start, end, label in names:
            name = sentence.part(start, end)
            if random.random() < _SWAPPED_NAME_SHARE:
                words, spaces, rows = self._names.draw_substitute(name, label, random)
                name = Sentence(words, [sentence.spaces[start], *spaces[1:]], rows)
            parts += [sentence.part(position, start), name]
            moved.append(Name(start + shift, start + shift + len(name.words), label))
            position, shift = end, moved[-1].end - end
        return concatenate([*parts, sentence.part(position, len(sentence.words))]), moved

    def _change_casing(self, sentence: Sentence, names: list[Name], random: Random) -> Example:
        draw = random.random()
        if draw < _HEADING:
            return _make_heading(sentence, names, random)
        if draw < _HEADING + _CAPTION and self._phrases.phrases:
            return self._lower_after_caption(sentence, names, random)
        if draw < _HEADING + _CAPTION + _CASING:
            return sentence._replace(words=respelling.recase(sentence.words, names, random)), names
        return sentence, names

    def _lower_after_caption(
        self, sentence: Sentence, names: list[Name], random: Random
    ) -> Example:
        phrase = random.choice(self._phrases.phrases)
        phrase = phrase._replace(words=respelling.sentence_case(phrase.words))
        caption = random.choice(self._captions).wrap(phrase, sentence.spaces[0])
        words, spaces, rows = sentence
        rest = Sentence(respelling.lower_case(words), [" ", *spaces[1:]], rows)
        shift = len(caption.words)
        moved = [Name(start + shift, end + shift, label) for start, end, label in names]
        return concatenate([caption, rest]), moved


def _make_heading(sentence: Sentence, names: list[Name], random: Random) -> Example:
    """Return the first few words in Title Case."""
    _, end = _widen(0, random.randint(*_HEADING_WORDS), names)
    names = [name for name in names if name.end <= end]
    heading = _drop_final_stop(sentence.part(0, end), names)
    casing = random.choice((respelling.title_case, respelling.start_case))
    return heading._replace(words=casing(heading.words)), names


def _drop_final_stop(sentence: Sentence, names: list[Name]) -> Sentence:
    last = len(sentence.words) - 1
    if last and sentence.words[last] in _STOPS and not (names and names[-1].end > last):
        return sentence.part(0, last)
    return sentence


def _mark_phrases(
    sentence: Sentence, names: list[Name], marks: list[Markup], random: Random
) -> Sentence:
    """Mark a few places. They are drawn with no regard to names, so a mark is no cue for one."""
    size, parts, position = len(sentence.words), [], 0
    for place in sorted(random.choices(range(size), k=1 + size // _WORDS_PER_MARK)):
        start, end = _widen(place, min(place + random.choice(_MARKED_WORDS), size), names)
        if start >= position and _stands_free(sentence, start, end):
            marked = random.choice(marks).wrap(sentence.part(start, end), sentence.spaces[start])
            parts += [sentence.part(position, start), marked]
            position = end
    return concatenate([*parts, sentence.part(position, size)])


def _widen(start: int, end: int, names: list[Name]) -> tuple[int, int]:
    """Extend a range of words until it cuts no name."""
    for name in names:
        if name.start < end and start < name.end:
            start, end = min(start, name.start), max(end, name.end)
    return start, end


def _stands_free(sentence: Sentence, start: int, end: int) -> bool:
    """Return whether marks around these words would stay tokens of their own."""
    words, spaces, _ = sentence
    opens = start == 0 or spaces[start] != ""
    closes = end == len(words) or spaces[end] != "" or words[end] in _TRAILING_PUNCTUATION
    return opens and closes and words[start][:1].isalnum() and words[end - 1][:1].isalnum()


def _wrap_lines(sentence: Sentence, width: int) -> Sentence:
    spaces, column = sentence.spaces.copy(), width // 2
    for i, word in enumerate(sentence.words):
        column += len(word) + 1
        if column > width and i and spaces[i] == " ":
            spaces[i], column = "\n", len(word)
    return sentence._replace(spaces=spaces)
