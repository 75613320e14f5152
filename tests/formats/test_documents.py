"""The input layer, from Python: paths, folders and streams to documents."""

import gzip
import io
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma import OnomaError, OnomaWarning
from onoma.formats import read, read_documents
from onoma.formats.folders import list_files
from onoma.runtime.decoding import normalise_line_ends, split_lines

CORPUS = "Es O\nregnet O\nin O\nKöln B-LOC\n"
SERA = """<?xml version="1.0" ?>
<amnews94><document><sera>
café <N> :: <PUNC>
</sera></document></amnews94>
"""


def texts(*arguments, **options):
    return [document.text for document in read_documents(*arguments, **options)]


def test_a_folder_of_any_formats_gives_its_documents(tmp_path):
    (tmp_path / "a.txt.xz").write_bytes(lzma.compress("Köln\r\n".encode()))
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(b"Title\nid|text\n1|Ulm\n"))
    (tmp_path / "c").write_text('{"text": "Bonn"}\n')
    (tmp_path / "d").write_text(CORPUS, "utf-8")
    assert texts(tmp_path) == ["Köln\r\n", "Ulm", "Bonn", "Es regnet in Köln"]
    assert texts([tmp_path / "c", tmp_path / "a.txt.xz"], format="lines")[1:] == ["Köln"]


def test_a_stream_is_read_and_left_open():
    stream = io.BytesIO(gzip.compress(CORPUS.encode()))
    assert texts(stream) == ["Es regnet in Köln"]
    stream.seek(0)
    [document] = read(stream)
    assert (document.entities[0].text, document.origin) == ("Köln", "<stream>:1")


def test_a_bad_file_raises_unless_a_handler_takes_it(tmp_path):
    (tmp_path / "a").write_bytes(b"\n\xff")
    (tmp_path / "b").write_bytes(b"Ulm")
    with pytest.raises(OnomaError, match="a:2: not UTF-8"):
        texts(tmp_path)
    errors = []
    assert texts(tmp_path, on_error=errors.append) == ["Ulm"] and len(errors) == 1


@pytest.mark.parametrize("delimiter", ";,|")
def test_a_corpus_may_have_any_of_a_tables_delimiters(delimiter):
    [document] = read(io.BytesIO(CORPUS.replace(" ", delimiter).encode()))
    assert (document.text, document.entities[0].label) == ("Es regnet in Köln", "LOC")


def test_wic_in_sera_is_latin_1_unless_an_encoding_is_named():
    assert read(io.BytesIO(SERA.encode("latin-1")))[0].text == "café ::"
    assert texts(io.BytesIO(SERA.encode("latin-1"))) == ["café ::"]
    assert texts(io.BytesIO(SERA.encode()), encoding="utf-8") == ["café ::"]


@given(st.text("a\r\n\u2028"))
def test_lines_are_the_same_with_and_without_their_ends(text):
    kept = split_lines(text, keep_ends=True)
    assert "".join(kept) == text
    assert [normalise_line_ends(line).removesuffix("\n") for line in kept] == split_lines(text)


def test_links_that_loop_or_repeat_give_each_file_once(tmp_path):
    for name in ("in/z/a", "outside/b", "sibling"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    links = {"in/again": "z", "in/up": "..", "in/out": "../outside", "outside/back": "../in"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    with pytest.warns(OnomaWarning, match="is skipped") as warnings:
        files = list_files(tmp_path / "in")
    assert files == [tmp_path / "in/out/b", tmp_path / "in/z/a"] and len(warnings) == 3


@pytest.mark.parametrize("target", ["gone", "link"])
def test_a_broken_link_in_a_corpus_is_an_error(tmp_path, target):
    (tmp_path / "a").write_text(CORPUS, "utf-8")
    (tmp_path / "link").symlink_to(target)
    with pytest.raises(OnomaError, match=f"link: the link to {target} is broken"):
        read(tmp_path)
