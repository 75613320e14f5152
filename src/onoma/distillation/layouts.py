"""Generated lists, forms and tables, whose cells are pooled names and name-free phrases."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache, partial
from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple

from onoma.distillation import markup, respelling
from onoma.distillation.markup import concatenate
from onoma.distillation.pools import NamePool, PhrasePool
from onoma.distillation.sentences import OUTSIDE, Sentence, as_document
from onoma.text.language import Language
from onoma.text.tokeniser import divide

_Casing = Callable[[list[str]], list[str]]
_CASINGS: tuple[_Casing, ...] = (
    *[respelling.sentence_case] * 8,
    *[respelling.title_case, respelling.start_case] * 2,
    *[list[str].copy] * 2,
    respelling.upper_case,
    respelling.lower_case,
)
_NAME_COLUMN_SHARE = 0.4
_NUMBER_COLUMN_SHARE = 0.2
_STRAY_CELL_SHARE = 0.1
"""The share of cells that differ in kind from their column, so that each must be read."""

_HEADINGS = (*markup.HEADINGS, *["{}:"] * 8, *["{}"] * 4)
_SEPARATORS = (", {}", ", {}", ", {}", "; {}", " / {}", " | {}", " · {}", " – {}", "\t{}")
_FIELDS = (
    *[("{}:", " {}")] * 4,
    *(("{}:", "\t{}"), ("{}:", "    {}"), ("{}", "\t{}"), ("{}", "    {}"), ("{}:", "\n{}")),
    *(("**{}:**", " {}"), ("- {}:", " {}"), ("{}", " = {}"), ("{}", " – {}"), ('"{}":', ' "{}",')),
)


class _TableStyle(NamedTuple):
    first_cell: str
    other_cell: str
    rule: str = ""
    """What stands below each cell of the header."""


_TABLES = (
    *[_TableStyle("{}", "\t{}"), _TableStyle("{}", "    {}")] * 3,
    *[_TableStyle("| {} |", " {} |", "---|"), _TableStyle("| {} |", " {} |")],
    *[_TableStyle("{}", " | {}"), _TableStyle("{}", ";{}"), _TableStyle('"{}"', ',"{}"')],
    _TableStyle("<tr><td>{}</td>", "<td>{}</td>"),
)


class _Column(NamedTuple):
    pool: list[Sentence]
    casing: _Casing


class LayoutGenerator:
    """Names and phrases get the same marks and casings, so only their words tell them apart."""

    def __init__(self, language: Language, names: NamePool, phrases: PhrasePool) -> None:
        self._language, self._names, self._phrases = language, names, phrases
        self._parse = cache(partial(markup.parse_markup, language=language))

    def generate(self, random: Random) -> list[Sentence]:
        """Return one layout's sentences, or none if there are no phrases to fill it with."""
        if not self._phrases.phrases:
            return []
        kinds = self._list, self._list, self._enumeration, self._form, self._table, self._table
        return self._split_sentences(random.choice(kinds)(random))

    def _list(self, random: Random) -> list[Sentence]:
        parts = []
        if random.random() < 0.5:
            parts.append(self._line(random.choice(_HEADINGS), self._caption(random)))
        column, count = self._column(random), random.randint(2, 7)
        cells = [self._cell(column, random) for _ in range(count)]
        if random.random() < 0.2:
            numbering = random.choice(markup.NUMBERINGS)
            for number, cell in enumerate(cells, 1):
                parts.append(markup.mark_line(numbering % number, cell, "\n", self._language))
            return parts
        bullet = random.choice(markup.BULLETS) if random.random() < 0.6 else "{}"
        return parts + [self._line(bullet, cell) for cell in cells]

    def _enumeration(self, random: Random) -> list[Sentence]:
        column, separator = self._column(random), random.choice(_SEPARATORS)
        first, *others = (self._cell(column, random) for _ in range(random.randint(2, 7)))
        parts = [self._line("{}", first)]
        if random.random() < 0.6:
            parts = [self._line("{}:", self._caption(random)), self._follow(" {}", first)]
        return parts + [self._follow(separator, cell) for cell in others]

    def _form(self, random: Random) -> list[Sentence]:
        caption, value = random.choice(_FIELDS)
        parts = []
        for _ in range(random.randint(2, 5)):
            cell = self._cell(self._column(random, _NUMBER_COLUMN_SHARE), random)
            parts += [self._line(caption, self._caption(random)), self._follow(value, cell)]
        return parts

    def _table(self, random: Random) -> list[Sentence]:
        style = random.choice(_TABLES)
        columns = [self._column(random, _NUMBER_COLUMN_SHARE) for _ in range(random.randint(2, 4))]
        parts = []
        if random.random() < 0.6:
            parts += self._row(style, [self._caption(random) for _ in columns])
            if style.rule:
                parts.append(markup.divide_marks("\n|" + style.rule * len(columns), self._language))
        for _ in range(random.randint(1, 4)):
            parts += self._row(style, [self._cell(column, random) for column in columns])
        return parts

    def _row(self, style: _TableStyle, cells: list[Sentence]) -> list[Sentence]:
        others = (self._follow(style.other_cell, cell) for cell in cells[1:])
        return [self._line(style.first_cell, cells[0]), *others]

    def _line(self, pattern: str, cell: Sentence) -> Sentence:
        return self._parse(pattern).wrap(cell, "\n")

    def _follow(self, pattern: str, cell: Sentence) -> Sentence:
        return self._parse(pattern).wrap(cell)

    def _column(self, random: Random, number_share: float = 0) -> _Column:
        draw, pool = random.random(), self._phrases.phrases
        if draw < _NAME_COLUMN_SHARE and self._names.by_label:
            pool = self._names.by_label[self._names.draw_label(random)]
        elif draw > 1 - number_share and self._phrases.numbers:
            pool = self._phrases.numbers
        return _Column(pool, random.choice(_CASINGS))

    def _cell(self, column: _Column, random: Random) -> Sentence:
        pool = self._column(random).pool if random.random() < _STRAY_CELL_SHARE else column.pool
        return self._recase(random.choice(pool), column.casing)

    def _caption(self, random: Random) -> Sentence:
        return self._recase(random.choice(self._phrases.phrases), respelling.sentence_case)

    def _recase(self, cell: Sentence, casing: _Casing) -> Sentence:
        return cell._replace(words=casing(cell.words)) if self._language.cased else cell

    def _split_sentences(self, parts: list[Sentence]) -> list[Sentence]:
        """Split where the tokeniser would, but never inside a cell, which may be a name."""
        whole = concatenate(parts)
        document = as_document([whole])
        assert document.tokens is not None
        tokens = divide(document.text, self._language)
        starts = document.tokens.starts
        cuts = {bisect_left(starts, tokens.starts[end]) for end in tokens.sentence_ends[:-1]}
        edges = set(accumulate(len(part.words) for part in parts))
        safe = {cut for cut in cuts if cut in edges or OUTSIDE in whole.rows[cut - 1 : cut + 1]}
        bounds = sorted({0, *safe, len(whole.words)})
        return [whole.part(start, end) for start, end in pairwise(bounds)]
