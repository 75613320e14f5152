"""Columns as a spreadsheet saves them: between semicolons or commas, or in quotation marks."""

import csv
import re
from itertools import islice

from onoma.formats.source import Source

_SAMPLED_LINES = 50
_TAG = r'(?:O|[BIESLU]-[^\s;,"]+)'
_ENDINGS = {
    ";": re.compile(rf'[^\t]*; ?"?{_TAG}"?[; ]*'),
    ",": re.compile(rf'[^\t]*, ?"?{_TAG}"?[, ]*'),
    "\t": re.compile(rf'.*\t"{_TAG}"\s*'),
}
_SENTENCE_HEADING = re.compile(
    r'(?i)"?sent(?:ence)?[ _]?(?:#|idx?|no|nr|number)?"?[;,\t]"?(?:word|token)'
)
_QUOTED_QUOTE = re.compile(r'""""\t(?<![^\t\n]""""\t)')


def csv_to_tsv(source: Source) -> Source:
    """The same lines with tabs between plain cells. Any other file is returned as it is."""
    delimiter = _delimiter(source)
    if delimiter is None:
        return source
    lines = source.text.split("\n")
    try:
        rows = [_cells(line, delimiter) for line in lines]
    except csv.Error:  # a bare quotation mark, so the cells are not quoted after all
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
    lines = [line for _, line in islice(source.lines(), _SAMPLED_LINES) if line.strip(';,"')]
    for delimiter, ending in _ENDINGS.items():
        ended = [line for line in lines if ending.fullmatch(line)]
        # In `; O` and `, O` the delimiter is a token, with a space before its tag.
        if 2 * len(ended) > len(lines) and not all(line.startswith(delimiter) for line in ended):
            return delimiter
    return "\t" if _QUOTED_QUOTE.search(source.text) or _is_tabbed_by_sentence(source) else None


def _is_tabbed_by_sentence(source: Source) -> bool:
    heading = _SENTENCE_HEADING.match(source.text)
    return heading is not None and "\t" in heading[0]


def _cells(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
