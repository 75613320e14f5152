import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from onoma.document import Document, Entity
from onoma.errors import OnomaError
from onoma.formats import dump, read, write
from onoma.formats.nesting import assign_depths
from onoma.scoring.tags import SCHEMES


def labelled(sentences, *spans, **fields):
    """Spans are (first token, token after the last, label)."""
    plain = Document.from_sentences(sentences)
    extents = [(plain.tokens.starts[a], plain.tokens.ends[b - 1], label) for a, b, label in spans]
    entities = assign_depths(Entity(a, b, plain.text[a:b], label) for a, b, label in extents)
    return Document(plain.text, entities, plain.tokens, **fields)


def dumped(documents, format, **options):
    stream = io.BytesIO()
    dump(iter(documents), stream, format, **options)
    return stream.getvalue().decode()


@st.composite
def documents(draw):
    words = st.sampled_from(["a", "#", "1", "O", '"', ";", "B-x", "m. in", "ß😀", "-", "{", "\0"])
    sentences = draw(st.lists(st.lists(words, min_size=1, max_size=4), min_size=1, max_size=3))
    spans, first = [], 0
    for sentence in sentences:
        edges = st.integers(first, first + len(sentence))
        for a, b in map(sorted, draw(st.lists(st.tuples(edges, edges), max_size=5))):
            if a < b and not any(a < c < b < d or c < a < d < b for c, d, _ in spans):
                spans.append((a, b, draw(st.sampled_from(["X", "NP", "a b-c"]))))
        first += len(sentence)
    name = draw(st.sampled_from([None, "n-1", "two words"]))
    return labelled([["Start", *sentences[0]], *sentences[1:]], *shifted(spans), id=name)


def shifted(spans):
    return [(a + 1, b + 1, label) for a, b, label in spans]


@pytest.mark.parametrize("format", ["conll", "germeval", "jsonl", "liner2"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(documents(), min_size=1, max_size=3), st.sampled_from(SCHEMES))
def test_round_trip_at_any_depth(saved, format, corpus, scheme):
    back = read(saved(dumped(corpus, format, scheme=scheme)))
    assert [(d.text, d.entities, d.id) for d in back] == [
        (d.text, d.entities, d.id) for d in corpus
    ]
    if format != "jsonl":
        assert [d.tokens for d in back] == [d.tokens for d in corpus]


FLAT = labelled([["Ja"]], columns={"pos": ["ITJ"]})
DEEP = labelled([["Uni", "Ulm"]], (0, 2, "ORG"), (1, 2, "LOC"), columns={"pos": ["NN", "NE"]})


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("conll", "Ja\tITJ\tO\tO\n\nUni\tNN\tB-ORG\tO\nUlm\tNE\tI-ORG\tB-LOC\n\n"),
        ("germeval", "1\tJa\tO\tO\n\n1\tUni\tB-ORG\tO\n2\tUlm\tI-ORG\tB-LOC\n\n"),
        (
            "liner2",
            "-DOCSTART CONFIG FEATURES orth pos\n-DOCSTART FILE\nJa\tITJ\tO\n\n"
            "-DOCSTART FILE\nUni\tNN\tB-ORG\nUlm\tNE\tI-ORG#B-LOC\n\n",
        ),
    ],
)
def test_layouts(format, expected):
    assert dumped([FLAT, DEEP], format) == expected


def test_documents_are_marked_when_one_has_several_sentences():
    mark = "-DOCSTART- -X- O O\n\n"
    corpus = [labelled([["a"]], (0, 1, "X")), labelled([["b"], ["c"]])]
    assert dumped(corpus, "conll", scheme="BILOU") == f"{mark}a\tU-X\n\n{mark}b\tO\n\nc\tO\n\n"


def test_crossing_entities_take_separate_columns():
    document = labelled([["a", "b", "c"]], (0, 2, "X"), (1, 3, "X"))
    assert dumped([document], "conll") == "a\tB-X\tO\nb\tI-X\tB-X\nc\tO\tI-X\n\n"
    with pytest.raises(OnomaError, match='two "X" entities cross'):
        dumped([document], "liner2")


def test_raw_text_is_divided_and_split_at_entities():
    document = Document("Ulmfahrt  heute", [Entity(0, 3, "Ulm", "LOC")])
    assert dumped([Document(" "), document], "conll") == "Ulm\tB-LOC\nfahrt\tO\nheute\tO\n\n"


def test_a_lone_surrogate_is_spelled_out():
    assert dumped([labelled([["a\udc80"]])], "conll") == "a\\udc80\tO\n\n"


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (labelled([["a\tb"]]), "tab or line break"),
        (labelled([["-DOCSTART-"]]), "document mark"),
        (labelled([["a"]], (0, 1, "X\n")), "cannot stand in a tag"),
        (labelled([["a"]], (0, 1, "X#B-Y")), "cannot stand in a tag"),
        (FLAT, "extra columns"),
    ],
)
def test_what_columns_cannot_hold_is_refused_and_costs_no_file(tmp_path, document, cause):
    path = tmp_path / "out.conll"
    path.write_text("earlier")
    with pytest.raises(OnomaError, match=cause):
        write([labelled([["fine"]]), document], path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_the_name_of_a_file_chooses_its_format(tmp_path):
    write(FLAT, tmp_path / "a.JSONL")
    write(FLAT, tmp_path / "a.tsv")
    assert (tmp_path / "a.JSONL").read_text() == '{"text":"Ja","entities":[]}\n'
    assert (tmp_path / "a.tsv").read_text() == "Ja\tITJ\tO\n\n"


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.xlsx", {}, "Cannot tell what to write"),
        ("a", {"format": "poleval"}, "Choose from: brat, ccl, conll"),
        ("a.conll", {"scheme": "bio2"}, "Did you mean iob2"),
    ],
)
def test_bad_options_fail_before_any_document_is_asked_for(tmp_path, name, options, cause):
    with pytest.raises(OnomaError, match=cause):
        write(map(pytest.fail, ["asked"]), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_json_lines_are_written_as_they_come():
    stream = io.BytesIO()

    def produce():
        yield FLAT
        assert stream.getvalue().count(b"\n") == 1
        yield DEEP

    dump(produce(), stream)
    assert stream.getvalue().count(b"\n") == 2
