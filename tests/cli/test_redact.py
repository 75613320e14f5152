"""`onoma redact`"""

import csv
import gzip
import io
import json
import lzma
from pathlib import Path
from types import SimpleNamespace

import pytest

import onoma
from onoma.redaction.files import FileRedactor
from onoma.redaction.tables import redact_csv

LETTER, DONE = "Eva Roth besucht die Stadt.\r\nEs regnet in Ulm .", "[PER] besucht die Stadt."


@pytest.fixture
def redact(command, model):
    def call(*arguments, **options):
        return command(
            "redact", "-m", model, "--types", "PER", "--threshold=1", *arguments, **options
        )

    return call


def test_text_keeps_all_but_the_names(redact):
    expected = f"{DONE}\r\nEs regnet in Ulm ."
    assert redact(stdin=LETTER.encode("utf-16")) == (0, expected, "")
    assert redact("--from", "lines", stdin=LETTER.encode()).out == expected


def test_a_folder_is_mirrored_and_a_bad_file_is_left_out(redact):
    Path("in/deep").mkdir(parents=True)
    Path("in/a.txt").write_text("Jan Müller besucht die Stadt.", "utf-8")
    Path("in/bad.txt").write_bytes("Jan Müller".encode("latin-1"))
    Path("in/deep/roth.txt.gz").write_bytes(gzip.compress(LETTER.encode()))
    Path("in/deep/z.txt").write_text("Jan Müller besucht die Stadt.", "utf-8")
    Path("in/a.txt.xz").write_bytes(lzma.compress(b""))  # it must not take the place of a.txt
    outcome = redact("in", "-o", "out", "--pseudonyms")
    assert outcome.status == 1 and "a.txt: File exists" in outcome.err
    assert "bad.txt:1: not UTF-8" in outcome.err
    assert 'the name of the file still has "roth"' in outcome.err
    files = {path.name: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    assert gzip.decompress(files.pop("roth.txt.gz")).startswith(b"[PER-2] besucht")
    assert files == dict.fromkeys(["a.txt", "z.txt"], b"[PER-1] besucht die Stadt.")


@pytest.mark.parametrize(
    ("columns", "last"),
    [([], "[PER]"), (["Text", "wer"], "[PER]"), (["text"], "Roth"), (["2"], "Roth")],
)
def test_a_table_keeps_its_shape(redact, columns, last):
    Path("t.csv").write_text('\ufeffnr;text;wer\n=a;"Eva Roth besucht die; Stadt.";Roth\n', "utf-8")
    outcome = redact("t.csv", *(f"--column={column}" for column in columns))
    rows = list(csv.reader(io.StringIO(outcome.out), delimiter=";"))
    assert rows == [["nr", "text", "wer"], ["'=a", "[PER] besucht die; Stadt.", last]]


def test_a_title_a_missing_header_and_a_shifted_row_leak_nothing(redact):
    name = "Eva Roth besucht die Stadt"
    Path("title.csv").write_text(f"{name}\ntext,nr\nja, {name},1\n")
    Path("bare.csv").write_text(f"1,{name}\n")
    for outcome in redact("title.csv", "--column", "text"), redact("bare.csv"):
        assert outcome.status == 0 and "besucht" in outcome.out and "Roth" not in outcome.out


@pytest.mark.parametrize("columns", [[], ["2"], ["Kunden"]])
@pytest.mark.parametrize("title", ["Kunden, Stand Mai", "Kunden", "Liste 2026\n"])
@pytest.mark.parametrize("delimiter", ";|\t")
def test_a_title_does_not_choose_the_delimiter(delimiter, title, columns):
    def hide(text):
        return text.replace("Eva Roth", "[PER]").replace("Udo Sommer", "[PER]")

    def redact_rows(rows):
        return ([SimpleNamespace(text=hide(cell)) for cell in row] for row in rows)

    table = f"{title}\nNr|Kunden|Betrag\n1|Eva Roth|12,50\n2|Udo Sommer|3,20, netto\n"
    table = table.replace("|", delimiter)
    lines = redact_csv(redact_rows, table.splitlines(keepends=True), "t.csv", columns)
    assert "".join(lines).splitlines() == hide(table).splitlines()


def test_a_row_that_the_delimiter_does_not_divide_is_redacted_whole(redact):
    Path("t.csv").write_text(f"nr,text\n1,ja\n2,nein\n{LETTER[:27]}\n")
    assert redact("t.csv", "--column=text").out.splitlines()[-1] == DONE


def test_a_markdown_table_keeps_its_rule(redact):
    Path("t.md").write_text(f"|nr|text|\n|---|--:|\n|-a|{LETTER[:27]}|\n")
    lines = redact("t.md", "--column=text").out.splitlines()
    assert lines == ["|nr|text|", "|---|--:|", f"|'-a|{DONE}|"]


def test_json_is_redacted_at_any_depth_and_through_escapes(redact):
    def record(name, last):
        return {"id": 7, "text": f"{name} besucht die Stadt.", "more": [{"by": last}, None]}

    given = record("Jan Müller", "Müller")
    for data, expected in (given, record("[PER]", "[PER]")), ([given], [record("[PER]", "[PER]")]):
        assert json.loads(redact(stdin=json.dumps(data).encode()).out) == expected
    chosen = redact("--column", "text", stdin=json.dumps(given).encode())
    assert json.loads(chosen.out) == record("[PER]", "Müller")


def test_parquet_keeps_its_schema(redact):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.table({"n": [1, 2], "text": [LETTER[:27], None]}), "in.parquet")
    assert redact("in.parquet", "-o", "out.parquet").status == 0
    assert parquet.read_table("out.parquet") == arrow.table({"n": [1, 2], "text": [DONE, None]})


def test_refusals_write_nothing(redact):
    Path("t.csv").write_text("nr,text\n1,Eva Roth\n")
    Path("letter.docx").write_bytes(b"PK\x03\x04")
    assert redact("t.csv", "-o", "t.csv").refused("also the input")
    assert redact("t.csv", "--column", "txet", "-o", "out").refused("Did you mean text")
    assert redact("t.csv", "--column=text", "--column=x", "-o", "out").refused('no column "x"')
    assert redact("letter.docx", "-o", "out").refused("office document")
    assert redact("absent.txt", "-o", "out").refused("absent.txt")
    assert redact(".").refused("Give -o")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "text",
    [
        "Subject: x\nContent-Transfer-Encoding: base64\n\nRXZhIFJvdGg=\n",
        "Subject: x\r\ncontent-transfer-encoding: Quoted-Printable\r\n\r\nM=C3=BCller\r\n",
        "Subject: x\nFrom: =?utf-8?q?M=C3=BCller?=\n",
        "\n{\\rtf1 M\\'fcller}",
    ],
)
def test_text_in_which_names_are_encoded_is_refused(redact, text):
    Path("in").mkdir()
    Path("in/a.eml").write_bytes(text.encode())
    assert redact("in/a.eml").refused("a.eml:2: this is an encoded mail or RTF")
    assert redact("in", "-o", "out").status == 1 and not Path("out").exists()


def test_keys_that_are_names_go_and_no_value_is_lost(redact):
    Path("n.txt").write_text("Udo Sommer\nEva Lang\n")
    given = {"Udo Sommer": {"Eva Lang": 1, "Sommer": 2}, "lang": "de"}
    outcome = redact("--names", "PER=n.txt", stdin=json.dumps(given).encode())
    expected = {"[PER]": {"[PER]": 1, "[PER] 2": 2}, "lang": "de"}
    assert json.loads(outcome.out) == expected


def test_names_go_from_the_headings_of_any_table(redact):
    Path("n.txt").write_text("Udo Sommer\nEva Roth\n")
    Path("t.csv").write_text("Datum;Eva Roth;Udo Sommer\n1;2;3\n")
    assert redact("t.csv", "--names=PER=n.txt").out.split() == ["Datum;[PER];[PER]", "1;2;3"]
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = arrow.table({"Eva Roth": [1], "Udo Sommer": [2]}, metadata={"pandas": "Eva Roth"})
    parquet.write_table(table, "in.parquet")
    assert redact("in.parquet", "--names=PER=n.txt", "-o", "out.parquet").status == 0
    assert parquet.read_table("out.parquet").to_pylist() == [{"[PER]": 1, "[PER] 2": 2}]
    assert not parquet.read_schema("out.parquet").metadata


def test_pseudonyms_and_warnings_reach_a_folders_tables(redact):
    Path("in").mkdir()
    Path("in/a.txt").write_text("Jan Müller besucht die Stadt.", "utf-8")
    Path("in/bEvaRoth.csv").write_text("id,text\n" + f"1,{LETTER[:27]}\n" * 2)
    Path("in/c.txt").write_text(LETTER)
    outcome = redact("in", "-o", "out", "--pseudonyms")
    assert outcome.err.count('bEvaRoth.csv: the name of the file still has "roth"') == 1
    texts = [path.read_text("utf-8") for path in sorted(Path("out").iterdir())]
    assert [text[text.index("[") :][:7] for text in texts] == ["[PER-1]", "[PER-2]", "[PER-2]"]


@pytest.mark.parametrize("name", ["k.xlsx", "k.json", "k.parquet"])
def test_the_output_is_not_named_for_another_format(redact, name):
    Path("t.csv").write_text("nr,text\n1,Eva Roth\n")
    assert redact("t.csv", "-o", name).refused("End it in .csv") and not Path(name).exists()


def test_a_first_row_that_only_looks_like_a_header_keeps_no_name(command, model):
    Path("form.csv").write_text("Name;Eva Roth besucht die Stadt.\nNr;7\n")
    out = command("redact", "-m", model, "form.csv").out
    assert out.startswith("Name;[PER] besucht") and "Roth" not in out


def test_an_identifier_loses_only_known_names(command, model):
    Path("always.txt").write_text("score\nUdo Sommer\n")
    given = json.dumps({"score": 1, "udo_sommer": 2, "text": "Udo Sommer"}).encode()
    outcome = command("redact", "-m", model, "--always", "PER=always.txt", stdin=given)
    assert json.loads(outcome.out) == {"score": 1, "[PER]_[PER]": 2, "text": "[PER]"}


def test_python_redacts_streams_and_folders_as_the_command_does(model, tmp_path):
    files = FileRedactor(onoma.Redactor(onoma.load(model), types=["PER"], threshold=1))
    files.redact_file(io.BytesIO(LETTER.encode()), target := io.BytesIO())
    assert target.getvalue().decode().startswith(DONE)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_bytes(LETTER.encode())
    files.redact_folder(tmp_path / "in", tmp_path / "out")
    assert (tmp_path / "out/a.txt").read_bytes() == target.getvalue()
