"""Corpora in columns that a spreadsheet has saved, with other delimiters or with quoted cells."""

import csv
import re
from itertools import islice

from onoma.formats.delimited import DELIMITERS, csv_reader, split_cells
from onoma.formats.source import Source

_SAMPLED_LINES = 50
_LONGEST_ROW = 1000
_TAG = r'(?:O|[BIESLU]-[^\s;,|"]+)'
_TAG_CELL = re.compile(_TAG)
_LAST_CELL_IS_TAG = re.compile(rf'[\t;,|] ?"?{_TAG}"?[\t;,| ]*$')
_SENTENCE_HEADING = re.compile(
    r'(?i)"?sent(?:ence)?[ _]?(?:#|idx?|no|nr|number)?"?[;,|\t]"?(?:word|token)'
)
_QUOTED_QUOTE = re.compile(r'""""\t(?<![^\t\n]""""\t)')


def csv_to_tsv(source: Source) -> Source:
    """Return the same lines with tabs between unquoted cells, or any other file as it is."""
    delimiter = _delimiter(source)
    if delimiter is None:
        return source
    lines = source.text.split("\n")
    try:
        rows = [_cells(line, delimiter) for line in lines]
    except csv.Error:  # There is a stray quotation mark, so the cells are not quoted.
        rows = [line.split(delimiter) for line in lines]
    if _SENTENCE_HEADING.match(source.text):
        _number_sentences(rows[1:])
    return source._replace(text="\n".join(map("\t".join, rows)), data=b"")


def _number_sentences(rows: list[list[str]]) -> None:
    """A sentence's id may be any text, and may stand in its first row only, as on Kaggle."""
    number, last = 0, ""
    for row in rows:
        if any(row[1:]):
            if row[0] not in ("", last):
                number, last = number + 1, row[0]
            row[0] = str(number)


def _delimiter(source: Source) -> str | None:
    """Return None for a file that needs no conversion, as plain TSV does not."""
    sample = [line for _, line in islice(source.lines(), _SAMPLED_LINES) if line.strip(';,|"')]
    # Only the lines that have a delimiter before a tag are worth splitting.
    rows = [line for line in sample if len(line) < _LONGEST_ROW and _ends_in_tag(line)]

    def divides_most(mark: str) -> bool:
        tagged = list(filter(_is_token_row, (split_cells(row, mark) for row in rows)))
        # In `; O` and `, O` the supposed delimiter is a token, with a space before its tag.
        return 2 * len(tagged) > len(sample) and any(row[0] for row in tagged)

    if 2 * len(rows) > len(sample) and (mark := next(filter(divides_most, DELIMITERS), None)):
        return mark
    return "\t" if _QUOTED_QUOTE.search(source.text) or _is_tabbed_by_sentence(source) else None


def _ends_in_tag(line: str) -> bool:
    """Between tabs, only a tag in quotation marks shows that a spreadsheet wrote the line."""
    is_plain_tsv = "\t" in line and not line.rstrip().endswith('"')
    return not is_plain_tsv and _LAST_CELL_IS_TAG.search(line) is not None


def _is_token_row(cells: list[str]) -> bool:
    last = next(filter(None, reversed(cells[1:])), "")
    return _TAG_CELL.fullmatch(last.strip('"')) is not None and "\t" not in "".join(cells)


def _is_tabbed_by_sentence(source: Source) -> bool:
    heading = _SENTENCE_HEADING.match(source.text)
    return heading is not None and "\t" in heading[0]


def _cells(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    return list(next(csv_reader([line], delimiter, strict=True)))
