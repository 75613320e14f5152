"""Whatever a format loses, it has said that it would."""

import importlib.util
import warnings
from array import array
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma.document import Document, Entity, Tokens
from onoma.errors import SpanWarning
from onoma.formats import READABLE, WRITABLE, read, write
from onoma.formats.losses import Information, count_losses
from onoma.formats.nesting import assign_depths

WORDS = ["a", "Köln", "😀", "ሰ", "#", '"', "<&>", "3", "O", "?", "e\u0301", "x=y", "_", "\\n"]
GAPS = [" ", " ", " ", "", "\n", "\r\n", " \t"]
NO_SPACY = importlib.util.find_spec("spacy") is None
MARKS = {"spacy": [pytest.mark.slow, pytest.mark.skipif(NO_SPACY, reason="needs spaCy")]}
BOTH_WAYS = [pytest.param(x, marks=MARKS.get(x, ())) for x in READABLE if x in WRITABLE]


@st.composite
def documents(draw, name):
    words = draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=7))
    text, starts, ends = "", array("i"), array("i")
    for word in words:
        text += draw(st.sampled_from(GAPS)) if text else ""
        starts.append(len(text))
        ends.append(len(text := text + word))
    breaks = sorted(draw(st.sets(st.integers(1, len(words)), max_size=2)) | {len(words)})
    tokens = Tokens(starts, ends, array("i", breaks))
    spans = {}
    for first, last in tokens.sentences():
        places = st.integers(first, last - 1)
        for a, b in map(sorted, draw(st.lists(st.tuples(places, places), max_size=3))):
            if not any(a < c <= b < d or c < a <= d < b for c, d in spans):
                spans[a, b] = draw(st.sampled_from(["PER", "LOC", "city-name"]))
    confidence = draw(st.sampled_from([1.0, 0.5]))
    entities = assign_depths(
        Entity(starts[a], ends[b], text[starts[a] : ends[b]], label, 0, confidence)
        for (a, b), label in spans.items()
    )
    fields = draw(st.sampled_from([None, {"source": "web"}]))
    return Document(text, entities, tokens, id=name, fields=fields)


def spans(corpus):
    """Labels at offsets that count no white space, which every format has to keep."""
    found, before = Counter(), 0
    for document in corpus:
        for entity in document.entities:
            start = before + len("".join(document.text[: entity.start].split()))
            found[start, "".join(entity.text.split()), entity.label] += 1
        before += len("".join(document.text.split()))
    return found


@pytest.mark.parametrize("format", BOTH_WAYS)
@settings(max_examples=25)
@given(corpus=st.tuples(documents("one"), documents("two")))
def test_a_corpus_reads_back_but_for_what_is_announced(tmp_path_factory, format, corpus):
    path = tmp_path_factory.mktemp("trip") / "corpus"
    with warnings.catch_warnings(record=True) as left_out:
        warnings.simplefilter("always", SpanWarning)
        write(corpus, path, format=format)
    back, losses = read(path), count_losses(corpus, format)

    assert not spans(back) - spans(corpus)
    assert (spans(corpus) - spans(back)).total() == len(left_out)
    kept = {
        (Information.SPACING, Information.LAYOUT): lambda d: d.text.replace("\n", " "),
        (Information.TOKENS,): lambda d: d.sentences() if format != "prodigy" else None,
        (Information.ID,): lambda d: d.id,
        (Information.FIELDS,): lambda d: d.fields,
        (Information.CONFIDENCE,): lambda d: [e.confidence for e in d.entities if not left_out],
        (Information.DEPTH,): lambda d: [e.depth for e in d.entities if not left_out],
    }
    for parts, view in kept.items() if Information.SENTENCES not in losses else ():
        if losses.keys().isdisjoint(parts):
            assert list(map(view, back)) == list(map(view, corpus)), parts


@pytest.mark.parametrize("format", BOTH_WAYS)
def test_unknown_tags_are_kept(tmp_path, format):
    document = Document.from_sentences([["Ada", "war", "wohl", "in", "Ulm", "?"]])
    document.entities = [Entity(0, 3, "Ada", "PER"), Entity(8, 19, "wohl in Ulm", "?")]
    write([document], tmp_path / "corpus", format=format)
    back = read(tmp_path / "corpus", strict=True)
    assert (back[0].entities, back.repairs) == (document.entities, 0)


@pytest.mark.parametrize("format", ["ccl", "conllu", pytest.param("spacy", marks=MARKS["spacy"])])
def test_lemmas_and_tags_are_kept(tmp_path, format):
    document = Document.from_sentences([["Ada", "kam"], ["an"]])
    document.columns = {"lemma": ["Ada", "kommen", "an"], "xpos": ["NE", "VVFIN", "PTKVZ"]}
    write([document], tmp_path / "corpus", format=format)
    [back] = read(tmp_path / "corpus")
    assert all(values in back.columns.values() for values in document.columns.values())
