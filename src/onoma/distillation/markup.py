"""Markup, bullets and emoji to put around words, divided as the language's tokeniser does."""

from collections.abc import Iterable
from typing import NamedTuple

from onoma.distillation.sentences import OUTSIDE, Sentence
from onoma.text.language import Language
from onoma.text.tokeniser import divide

# In a pattern, {} stands for the words that are marked up.
INLINE = (
    *("**{}**", "**{}**", "**{}**", "*{}*", "*{}*", "_{}_", "__{}__", "`{}`", "~~{}~~", "[[{}]]"),
    *("[{}](https://example.org/page)", "[{}](#top)", "[{}]", "({})", "<{}>", "{}[1]", "{}*"),
    *(f"<{tag}>{{}}</{tag}>" for tag in ("b", "b", "i", "em", "strong", "span", "td", "u")),
    *('<a href="/page">{}</a>', '<span class="note">{}</span>', "{}<br>", "{}<br/>"),
    *('"{}"', '"{}"', "'{}'", "“{}”", "„{}“", "«{}»", "»{}«", "‘{}’", "@ {}"),
)
BULLETS = (
    *(f"{mark} {{}}" for mark in "----***•••–·▪◦→+✓✅☐👉"),
    *("- [ ] {}", "- [x] {}", "•\t{}", "- **{}**", "<li>{}</li>"),
)
NUMBERINGS = ("%d. {}", "%d. {}", "%d) {}", "(%d) {}", "%d.\t{}", "%d {}")
HEADINGS = ("# {}", "## {}", "### {}", "**{}**", "<h1>{}</h1>", "<h2>{}</h2>", "== {} ==")
WHOLE_LINE = (
    *BULLETS,
    *HEADINGS,
    *(numbering % number for numbering in NUMBERINGS for number in (1, 2)),
    *("> {}", "> {}", "> {}", "> > {}", ">> {}", "<p>{}</p>", "<td>{}</td>", "| {} |", "// {}"),
)
_EMOJI = (
    *"😀😂🤣😊😍🥰😘😉😎🤔😅😢😭😡🙄🥳😴🙈👍👏🙏💪👋🤝🎉🎂🎁🔥✨⭐💯✅❌📍📞📧📅🚀🚗🏠🌍☕🍕⚽🌞🌹💙💔",
    *("❤️", "☀️", "✈️", "⚠️", "➡️", "👍🏽", "🤷‍♀️", "👨‍👩‍👧", "🇪🇺", "🇩🇪", "🇵🇱", "🇪🇹", "😂😂", "🎉🎉🎉"),
)
EMOJI = (
    *(side % emoji for emoji in _EMOJI for side in ("{} %s", "{} %s", "{}%s", "%s {}", "%s{}")),
    *(f"{{}} {face}" for face in (":)", ":-)", ";)", ";-)", ":(", ":D", "<3", "^^", "xD") * 4),
)

_PLACEHOLDER = "Placeholder"


class Markup(NamedTuple):
    """The tokens on either side of some words, all outside any entity."""

    before: Sentence
    space: str
    """The white space before the first of the marked words."""
    after: Sentence

    def wrap(self, inner: Sentence, space: str | None = None) -> Sentence:
        """Put the marks around `inner`. A `space` replaces the pattern's leading white space."""
        before, after = self.before, self.after
        spaces = [*before.spaces, self.space, *inner.spaces[1:], *after.spaces]
        if space is not None:
            spaces[0] = space
        words = before.words + inner.words + after.words
        return Sentence(words, spaces, before.rows + inner.rows + after.rows)


def parse_markup(pattern: str, language: Language, word: str = _PLACEHOLDER) -> Markup:
    """Divide a pattern as it is divided around `word`. Marks that would join it are left out."""
    marks = divide_marks(pattern.format(word), language)
    if marks.words.count(word) != 1:
        return Markup(Sentence([], [], []), " ", Sentence([], [], []))
    i = marks.words.index(word)
    return Markup(marks.part(0, i), marks.spaces[i], marks.part(i + 1, len(marks.words)))


def mark_line(pattern: str, line: Sentence, space: str, language: Language) -> Sentence:
    """Put a pattern around a line. Its first word may decide whether `1.` is one token."""
    return parse_markup(pattern, language, line.words[0]).wrap(line, space)


def parse_markups(patterns: Iterable[str], language: Language) -> list[Markup]:
    return [parse_markup(pattern, language) for pattern in patterns]


def divide_marks(text: str, language: Language) -> Sentence:
    """Tokenise a text that holds no entity."""
    tokens = divide(text, language)
    starts, ends = tokens.starts, tokens.ends
    words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    spaces = [text[end:start] for end, start in zip([0, *ends], starts, strict=False)]
    return Sentence(words, spaces, [OUTSIDE] * len(words))


def concatenate(parts: Iterable[Sentence]) -> Sentence:
    whole = Sentence([], [], [])
    for words, spaces, rows in parts:
        whole.words.extend(words)
        whole.spaces.extend(spaces)
        whole.rows.extend(rows)
    return whole
