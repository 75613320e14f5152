"""Finding the delimiter, the title and the header of a table."""

import pytest

from onoma.errors import OnomaError
from onoma.formats.delimited import sniff

BODY = "Nr|Kunden|Betrag\n1|Eva Roth|12,50\n2|Müller, Udo|3,20\n"
TITLES = ["Kunden", "Kunden\n", "Kunden, Stand Mai", "Kunden; Mai", "A, B\nC, D\nE, F", "A|B\n"]


def layout(text, *columns, **options):
    return sniff(text.splitlines(keepends=True)[:20], "a.csv", columns, **options)


@pytest.mark.parametrize("is_list", [False, True])
@pytest.mark.parametrize("column", ["Kunden", "Kundne", "3"])
@pytest.mark.parametrize("delimiter", "\t;|")
@pytest.mark.parametrize("title", TITLES)
def test_the_body_gives_the_delimiter(title, delimiter, column, is_list):
    found = layout(f"{title}\n{BODY.replace('|', delimiter)}", column, is_list=is_list)
    assert (found.start, found.delimiter) == (title.count("\n") + 1, delimiter)
    assert found.first_row == ["Nr", "Kunden", "Betrag"]


@pytest.mark.parametrize(
    ("text", "columns", "start", "delimiter"),
    [
        ("Kunden, Stand Mai\n" + BODY, [], 1, "|"),
        ("Kunden, Stand Mai\n1|Eva Roth|12,50\n", ["2"], 1, "|"),
        ("Kunden;;\n;;\nNr;Kunden;Ort\n1;Eva;Ulm\n", ["Kunden"], 2, ";"),
        ("Kunden, Mai\nNr,Kunden,Ort\n1,Eva,Ulm\n", ["Kunden"], 1, ","),
        ("Nr;Name\n1;Roth, Eva\n2;Müller, Udo\nStand, Mai\n", ["2"], 0, ";"),
        ("1,Eva Roth; Udo Müller\n2,Ida; Jan\n", ["2"], 0, ","),
        ('1,"a;b;c"\n2,"d;e;f"\n', ["2"], 0, ","),
        ('1;"Hallo,\n' + "ja, nein,\n" * 30 + '"\n', ["2"], 0, ";"),
        ("Hallo\nJa, Eva Roth\nNein, Udo\n", ["1"], 0, "\t"),
        ("text\nJa, Eva Roth\nNein, Udo\n", ["text"], 0, "\t"),
        (",text\n0,a\n1,text\n", ["text"], 0, ","),
        ("Zwei\nDrei,Tres\nVier,Cuatro\n", ["1"], 0, ","),
        ("sep=|\n1|Roth,Eva\n", ["2"], 1, "|"),
        ("id,name|alias\n1,a|b\n", ["id"], 0, ","),
    ],
)
def test_layouts(text, columns, start, delimiter):
    assert layout(text, *columns)[:2] == (start, delimiter)


@pytest.mark.parametrize(
    ("text", "column", "is_list", "cause"),
    [
        ("1|Roth,Eva\n2|Müller,Udo\n", "2", False, r"a.csv:1: both , and \| .* sep=\|"),
        ("Zwei, Dos|Due\nDrei, Tres|Tre\n", "1", True, r"both , and \|"),
        ("Kunden, Mai\n1;Roth, Eva\n2;Müller, Udo\n", "2", False, "both ; and ,"),
        ("Kunden\nNr;Name\n1;Eva\n", "Kunden", True, "a.csv:1: .* looks like a title"),
    ],
)
def test_an_ambiguous_table_is_refused(text, column, is_list, cause):
    with pytest.raises(OnomaError, match=cause):
        layout(text, column, is_list=is_list)
