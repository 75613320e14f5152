import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from onoma.errors import OnomaError
from onoma.scoring.tags import SCHEMES, decode, encode, find_scheme_violations


def spans_of(tags, *arguments):
    reading = decode(tags, *arguments)
    return list(zip(reading.firsts.tolist(), reading.lasts.tolist(), reading.labels, strict=True))


@st.composite
def sentences(draw):
    spans, end = [], 0
    pieces = st.tuples(st.integers(0, 1), st.integers(1, 3), st.sampled_from(["A", "B-c"]))
    for gap, length, label in draw(st.lists(pieces, max_size=6)):
        spans.append((end + gap, end + gap + length, label))
        end += gap + length
    return spans, end + draw(st.integers(0, 1))


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("iob1", "I-P I-P I-P B-P I-L O I-L"),
        ("iob2", "B-P I-P I-P B-P B-L O B-L"),
        ("bioes", "B-P I-P E-P S-P S-L O S-L"),
        ("bilou", "B-P I-P L-P U-P U-L O U-L"),
    ],
)
def test_each_scheme_is_spelled_as_published(scheme, expected):
    spans = [(0, 3, "P"), (3, 4, "P"), (4, 5, "L"), (6, 7, "L")]
    assert encode(spans, 7, scheme) == expected.split()
    assert spans_of(expected.split()) == spans
    assert find_scheme_violations([decode(expected.split())]) == []


@given(sentences(), st.sampled_from(SCHEMES))
def test_spans_survive_every_scheme(sentence, scheme):
    spans, length = sentence
    assert spans_of(encode(spans, length, scheme)) == spans


@given(st.lists(st.sampled_from(["O", *(f"{p}-{t}" for p in "BIES" for t in "XY")]), max_size=30))
def test_any_sequence_is_read_as_seqeval_reads_it(tags):
    assert spans_of(tags) == [(first, last + 1, label) for label, first, last in get_entities(tags)]


def test_a_span_ends_with_its_sentence():
    assert spans_of(["B-P", "I-P", "I-P"], [0, 2]) == [(0, 2, "P"), (2, 3, "P")]
    assert encode([(0, 1, "P"), (1, 2, "P")], 2, "iob1", {1}) == ["I-P", "I-P"]


def test_cells_of_o_may_be_left_out():
    tokens = np.array([2, 3, 7], np.int32)
    assert spans_of(["B-P", "I-P", "I-P"], (), tokens) == [(2, 4, "P"), (7, 8, "P")]


@pytest.mark.parametrize(
    ("tags", "faulty"),
    [
        ("B-P O I-P I-P", [2]),
        ("B-P I-L", [1]),
        ("O I-P", [1]),
        ("I-P O I-P O I-L", []),
        ("I-P B-P", []),
        ("S-P B-P I-P O", [2]),
        ("U-P L-P", [1]),
        ("S-P O I-P I-P", [2]),
    ],
)
def test_repairs_are_counted_once_a_span(tags, faulty):
    assert [token for token, _ in find_scheme_violations([decode(tags.split())])] == faulty


def test_the_levels_of_a_file_share_one_scheme():
    outer, inner = decode(["B-P"] + ["I-P"] * 4), decode(["I-A", "O", "I-A", "O", "I-A"])
    assert find_scheme_violations([inner]) == []
    assert len(find_scheme_violations([outer, inner])) == 3


@pytest.mark.parametrize(
    ("tags", "spans"),
    [
        ("B-a#B-b I-a#B-c", [(0, 2, "a"), (0, 1, "b"), (1, 2, "c")]),
        ("B-b#B-a I-a", [(0, 1, "b"), (0, 2, "a")]),
        ("B-a I-a#B-a I-a#I-a I-a", [(0, 4, "a"), (1, 3, "a")]),
        ("B-a B-a#I-a I-a", [(0, 3, "a"), (1, 2, "a")]),
        ("B-C# I-C#", [(0, 2, "C#")]),
    ],
)
def test_stacked_tags(tags, spans):
    assert spans_of(tags.split()) == spans


@pytest.mark.parametrize(
    ("tag", "guess"),
    [
        ("B_LOC", "B-LOC?"),
        ("b-LOC", "B-LOC?"),
        ("LOC", "B-LOC?"),
        ("0", "the letter O?"),
        ("B-a#I_b", "I-b?"),
        ("B-", "and a type."),
        ("X-LOC", "and a type."),
        ("", "and a type."),
    ],
)
def test_a_malformed_tag_is_refused_with_advice(tag, guess):
    with pytest.raises(OnomaError) as caught:
        decode(["O", "B-P", tag, tag])
    assert str(caught.value).endswith(guess)
