import codecs
import json
import unicodedata
from pathlib import Path

import pytest

import onoma

TEXT = "Ada Brandt besucht die Universität Jena."
NAMES = [("Ada Brandt", "PER", 0), ("Universität Jena", "ORG", 0), ("Jena", "LOC", 1)]


def records(outcome):
    return [json.loads(line) for line in outcome.out.splitlines()]


def names(record):
    return [(entity["text"], entity["label"], entity["depth"]) for entity in record["entities"]]


def written(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def test_a_pipe_gets_one_json_line_a_document(command, model):
    outcome = command("tag", "-m", model, stdin=TEXT.encode())
    [record] = records(outcome)
    assert (outcome.status, outcome.err) == (0, "")
    assert list(record) == ["text", "entities"]
    assert list(record["entities"][0]) == ["start", "end", "text", "label", "depth", "confidence"]
    assert names(record) == NAMES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_offsets_are_into_the_untouched_text(command, model, encoding):
    text = unicodedata.normalize("NFD", f"🙂\r\n\r\n{TEXT}\r\n")
    [record] = records(command("tag", "-m", model, written("a.txt", text.encode(encoding))))
    assert record["text"] == text
    assert [text[e["start"] : e["end"]] for e in record["entities"]][-1] == "Jena"


@pytest.mark.parametrize("chunk", [1, 7, 1 << 20])
@pytest.mark.parametrize("ending", ["", "\r\n"])
def test_lines_are_documents_however_they_arrive(command, model, monkeypatch, chunk, ending):
    monkeypatch.setattr("onoma.formats.input_file._CHUNK_SIZE", chunk)
    lines = [TEXT, "", "Es regnet\u2028in Köln."]
    data = codecs.BOM_UTF8 + ("\r\n".join(lines) + ending).encode()
    assert [r["text"] for r in records(command("tag", "-m", model, "--lines", stdin=data))] == lines


def test_a_bad_file_in_a_folder_is_named_and_the_rest_are_done(command, model):
    written("texts/a.txt", TEXT)
    written("texts/b.png", b"ok\n\x89PNG")
    written("texts/tief/ä.txt", "Es regnet in Ulm.")
    written("texts/.hidden/c.txt", TEXT)
    outcome = command("tag", "-m", model, "texts")
    assert outcome.refused("b.png:2: not UTF-8")
    assert [Path(record["id"]).name for record in records(outcome)] == ["a.txt", "ä.txt"]


@pytest.mark.parametrize("source", ["-", "a.txt"])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_a_corpus_is_tagged_on_its_tokens(command, model, corpus, source, ending):
    content = corpus.read_bytes().replace(b"\n", ending)
    written("a.txt", content)
    outcome = command("tag", "-m", model, source, "-o", "out.conll", stdin=content)
    assert outcome.status == 0
    assert onoma.score(onoma.read(corpus), onoma.read("out.conll")).f1 == 100


def test_a_broken_corpus_in_a_pipe_is_reported_with_its_line(command, model):
    rows = "Es O\nregnet O\nheute O\nin O\nUlm B_LOC\n. O\n"
    assert command("tag", "-m", model, stdin=rows.encode()).refused('<stdin>:5: "B_LOC"')


@pytest.mark.parametrize(
    "text",
    [
        "Das ist das A und O",
        "Linie U-Bahn\nLinie S-Bahn\nPer E-Mail\n",
        "1 Ulm besuchen\n2 Bonn besuchen\n3 Kiel besuchen\n",
        "[Ulm] Es regnet.",
        "",
    ],
)
def test_text_that_resembles_a_corpus_stays_text(command, model, text):
    assert [r["text"] for r in records(command("tag", "-m", model, stdin=text.encode()))] == [text]


def test_json_lines_keep_their_ids_and_from_text_overrides(command, model, monkeypatch):
    monkeypatch.setattr("onoma.formats.input_file._CHUNK_SIZE", 16)
    line = json.dumps({"text": TEXT, "id": "7"}) + "\n"
    outcome = command("tag", "-m", model, written("a.dat", 2 * line + '{"body": "x"}\n'))
    assert [(r["id"], names(r)) for r in records(outcome)] == 2 * [("7", NAMES)]
    assert outcome.refused("a.dat:3:") and "--from text" in outcome.err
    [record] = records(command("tag", "-m", model, "--from", "text", stdin=line.encode()))
    assert record["text"] == line


def test_the_marked_view_nests_and_disarms(command, model):
    text = f"{TEXT}\r\n\r\n\x1b[2J\x9b\u202e"
    outcome = command("tag", "-m", model, "--to", "marked", stdin=text.encode())
    assert outcome.out.startswith("[Ada Brandt PER] besucht die [Universität [Jena LOC] ORG].\n\n")
    assert all(escape in outcome.out for escape in ("\\u001b", "\\u009b", "\\u202e"))
    assert outcome.out.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.txt"], "missing.txt: No such file"),
        (["binary"], "binary:1: not UTF-8"),
        (["wide"], "NUL bytes"),
        (["empty"], "no files"),
        (["a.txt", "--to", "jsonlines"], "Did you mean jsonl?"),
        (["a.txt", "--from", "connl"], "Did you mean conll?"),
        (["a.txt", "--lines", "--from", "text"], "contradicts"),
        (["a.txt", "--threads", "0"], "--threads"),
        (["a.txt", "-m", "a.txt"], "a.txt"),
        (["a.txt", "out.jsonl"], "also the input"),
        (["."], "also the input"),
    ],
)
def test_bad_input_costs_no_existing_output(command, model, arguments, cause):
    written("a.txt", TEXT)
    written("binary", bytes(range(128, 256)))
    written("wide", "Ada Brandt".encode("utf-16-le"))
    Path("empty").mkdir()
    written("out.jsonl", "precious")
    chosen = [] if "-m" in arguments else ["-m", model]
    assert command("tag", *chosen, "-o", "out.jsonl", *arguments).refused(cause)
    assert Path("out.jsonl").read_text() == "precious"
    assert not list(Path().glob(".*"))


def test_the_output_is_not_an_input_under_another_name(command, model):
    Path("link.jsonl").symlink_to(written("a.txt", TEXT))
    assert command("tag", "-m", model, "a.txt", "-o", "link.jsonl").refused("also the input")
    assert command("tag", "-m", model, "-o", model, "--to", "jsonl").refused("also the input")
