"""Tables, JSON and compressed files into `onoma tag`, and tables, pages and brat out of it."""

import csv
import datetime
import gzip
import io
import json
from functools import partial
from pathlib import Path

import pytest

import onoma

TEXT = "Es regnet in Köln."


def records(outcome):
    assert (outcome.status, outcome.err) == (0, "")
    found = [json.loads(line) for line in outcome.out.splitlines()]
    return [record | {"entities": [e["text"] for e in record["entities"]]} for record in found]


def test_json_keeps_its_other_fields(command, model):
    given = {"id": 7, "body": TEXT, "meta": {"tags": [1.5, None]}, "text": "a", "entities": {}}
    data = gzip.compress(json.dumps(given).encode())
    assert records(command("tag", "-m", model, "--column", "body", stdin=data)) == [
        {"text": TEXT, "entities": ["Köln"], "id": 7, "meta": given["meta"]}
        | {"input_text": "a", "input_entities": {}}
    ]


def test_tasks_of_label_studio_are_tagged_though_nobody_annotated_them(command, model):
    data = json.dumps([{"id": 3, "data": {"text": TEXT, "by": "me"}}], indent=1).encode()
    expected = {"text": TEXT, "entities": ["Köln"], "id": 3, "by": "me"}
    assert records(command("tag", "-m", model, stdin=data)) == [expected]


@pytest.mark.parametrize(
    ("table", "encoding"),
    [
        (f'ID,Body,n\na,"{TEXT}","1,\n5"\n', "utf-8"),
        (f'sep=;\r\nID;Body;n\r\n\r\na;{TEXT};"1,\n5"\r\n;;\r\n', "utf-8-sig"),
        (f'Report of May\n\nID\t Body \tn\na\t{TEXT}\t"1,\n5"\t', "utf-16"),
        (f'ID, Body, n\ra, "{TEXT}", "1,\n5"\r', "cp1252"),
    ],
)
def test_a_table_as_people_save_it(command, model, table, encoding):
    Path("a").write_bytes(table.encode(encoding))
    options = ["--encoding", encoding] * (encoding == "cp1252")
    outcome = command("tag", "-m", model, "a", "--column", "body", *options)
    assert records(outcome) == [{"text": TEXT, "entities": ["Köln"], "id": "a", "n": "1,\n5"}]


def test_a_table_of_one_column_or_without_a_header(command, model):
    Path("a.csv").write_text('text\n"Ja", sagt er\nNein, danke\n')
    texts = [record["text"] for record in records(command("tag", "-m", model, "a.csv"))]
    assert texts == ['"Ja", sagt er', "Nein, danke"]
    outcome = command("tag", "-m", model, "--column", "2", stdin=b"1;Ja, ja, ja\n")
    assert [(r["text"], r["column1"]) for r in records(outcome)] == [("Ja, ja, ja", "1")]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,texts\n1,a\n", "Did you mean texts?"),
        ("id,text\n1,a\n2,b, c\n", "a.csv:3: the row has 3 cells"),
        ('id,text\n1,"a\n2,b\n', "a.csv:2: unexpected end"),
        ("", "empty"),
    ],
)
def test_a_bad_table_is_named(command, model, table, cause):
    Path("a.csv").write_text(table)
    assert command("tag", "-m", model, "a.csv", "-o", "b.csv").refused(cause)
    assert not Path("b.csv").exists()


def test_a_column_of_parquet(command, model):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {"id": [1, 2], "body": [TEXT, None], "day": [datetime.date(2020, 1, 2), None]}
    parquet.write_table(arrow.table(columns), "a")
    for source in ("a", "-"):
        outcome = command(
            "tag", "-m", model, source, "--column", "body", stdin=Path("a").read_bytes()
        )
        assert records(outcome) == [
            {"text": TEXT, "entities": ["Köln"], "id": 1, "day": "2020-01-02"},
            {"text": "", "entities": [], "id": 2, "day": None},
        ]
    assert command("tag", "-m", model, "a").refused("Choose from: id, body, day")
    assert command("tag", "-m", model, "a", "--column", "id").refused("holds no text")


def test_a_row_for_each_entity_and_no_formula(command, model):
    given = {"id": "=1+1", "text": f"{TEXT} {TEXT}", "label": " @x", "+n": "-3", "m": ["ä"]}
    assert command("tag", "-m", model, "-o", "a.csv", stdin=json.dumps(given).encode()).status == 0
    text = Path("a.csv").read_text("utf-8")
    assert text.startswith("\ufeff")
    first, second = csv.DictReader(io.StringIO(text[1:]))
    assert 0.5 < float(first.pop("confidence")) <= 1
    assert first == {
        **{"id": "'=1+1", "text": "Köln", "label": "LOC", "start": "13", "end": "17", "depth": "0"},
        **{"input_label": "' @x", "'+n": "-3", "m": '["ä"]'},
    }
    assert second["start"] == "32"


def test_a_page_holds_the_text_as_text(command, model):
    given = {"id": "<img src=x>", "text": f"{TEXT} <script>"}
    page = command("tag", "-m", model, "--to", "html", stdin=json.dumps(given).encode()).out
    assert ">Köln</mark>" in page and "&lt;script&gt;" in page
    assert "<script" not in page and "<img" not in page


def test_a_folder_is_tagged_into_brat_and_again_from_it(command, model):
    Path("in").mkdir()
    Path("in/a.txt").write_bytes(f"\r\n{TEXT}".encode("cp1252"))
    Path("in/b.txt.gz").write_bytes(gzip.compress(b"Ja")[:-4])
    arguments = ["in", "--encoding", "cp1252", "--to", "brat", "-o", "out"]
    assert command("tag", "-m", model, *arguments).refused("b.txt.gz: it is damaged")
    [document] = onoma.read("out")
    assert (document.id, document.entities[0].start) == ("in/a", 15)
    assert [r["entities"] for r in records(command("tag", "-m", model, "out"))] == [["Köln"]]


def test_a_list_has_an_encoding_of_its_own(command, model):
    Path("wares.csv").write_bytes("Süßkäse\n".encode("cp1252"))
    arguments = ["tag", "-m", model, "--always", "WARE=wares.csv"]
    assert command(*arguments, stdin=b"").refused("--list-encoding")
    outcome = command(*arguments, "--list-encoding", "cp1252", stdin="Süßkäse".encode())
    assert '"label":"WARE"' in outcome.out


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt"])
@pytest.mark.parametrize("delimiter", "\t;,|")
def test_a_table_with_a_title_serves_as_texts_and_as_a_list(command, model, name, delimiter):
    table = 'Teas; "May, 2020\n\nNr|Tee\n1|Assam\n2|"Earl Grey"\n'
    Path(name).write_text(table.replace("|", delimiter))
    outcome = command("tag", "-m", model, name, "--column", "tee", "--always", f"TEA={name}:tee")
    found = [json.loads(line)["entities"][0] for line in outcome.out.splitlines()]
    assert [(e["text"], e["label"]) for e in found] == [("Assam", "TEA"), ("Earl Grey", "TEA")]


def test_a_column_of_a_titled_table_may_be_given_by_number(command, model):
    Path("a.csv").write_text("Teas\n\nNr|Name\n1|Assam\n")
    outcome = command("tag", "-m", model, "a.csv", "--column=2", "--always=TEA=a.csv:2")
    found = [(r["text"], r["entities"]) for r in records(outcome)]
    assert found[1:] == [("Assam", ["Assam"])] and found[0][0] == "Name"


@pytest.mark.parametrize(
    "arguments",
    [["tag", "link"], ["redact", "link"], ["convert", "link"], ["tag", "--always=A=link"]],
)
def test_a_broken_link_that_is_given_directly_is_named(command, model, arguments):
    Path("link").symlink_to("gone")
    options = ["-o", "a.jsonl"] if "convert" in arguments else ["-m", model]
    assert command(*arguments, *options).refused("link: the link to gone is broken")


@pytest.mark.parametrize("text", ["Es regnet.", TEXT])
def test_utf16_without_a_byte_order_mark_gets_its_remedy(command, model, text):
    assert command("tag", "-m", model, stdin=text.encode("utf-16-le")).refused("utf-16-le")


@pytest.mark.parametrize("cell", [300 * "a", f'"{300 * "a"}"'], ids=["plain", "quoted"])
@pytest.mark.parametrize(
    "arguments", [["tag", "a.csv"], ["redact", "a.csv"], ["tag", "--always", "A=a.csv:text"]]
)
def test_a_cell_past_the_limit_is_named(command, model, monkeypatch, request, arguments, cell):
    request.addfinalizer(partial(csv.field_size_limit, csv.field_size_limit()))
    monkeypatch.setattr("onoma.formats.delimited._LONGEST_CELL", 200)
    Path("a.csv").write_text(f"id,text\n1,{cell}\n")
    assert command(*arguments, "-m", model).refused("a.csv:2: a cell has more than 200 characters")


def test_links_in_a_folder_are_followed_and_broken_ones_named(command, model):
    for folder in ("in", "elsewhere"):
        Path(folder).mkdir()
        Path(folder, "a.txt").write_text(TEXT, "utf-8")
    Path("in/linked").symlink_to("../elsewhere")
    Path("in/broken").symlink_to("gone")
    outcome = command("tag", "-m", model, "in")
    assert outcome.refused("in/broken: the link to gone is broken")
    ids = [json.loads(line)["id"] for line in outcome.out.splitlines()]
    assert ids == ["in/a.txt", "in/linked/a.txt"]
    assert command("redact", "-m", model, "in", "-o", "out").refused("in/broken")
    assert Path("out/linked/a.txt").read_text("utf-8").startswith("Es regnet in [LOC]")
    assert command("convert", "in", "-o", "elsewhere/a.txt").refused("also the input")
