import re
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma.document import Document, Entity, Tokens
from onoma.errors import OnomaWarning
from onoma.formats.alignment import aligned
from onoma.formats.nesting import assign_depths
from onoma.text.language import Language

pytestmark = pytest.mark.filterwarnings("ignore::onoma.errors.SpanWarning")


def marked(sentences, *extents):
    document = Document.from_sentences(sentences)
    document.entities = [Entity(a, b, document.text[a:b], "X") for a, b in extents]
    return document


def test_a_document_that_fits_is_returned_as_it_is():
    document = marked([["in", "Bad", "Ems"], ["ja"]], (3, 10), (11, 13))
    assert aligned(document, Language()) is document


def test_a_token_is_split_and_its_parts_share_its_columns():
    document = marked([["die", "EU-Kommission"], ["New York"]], (4, 6), (18, 21))
    document.columns = {"pos": ["ART", "NN", "NE"]}
    document.origin = "notes:4"
    with pytest.warns(OnomaWarning) as caught:
        result = aligned(document, Language())
    assert [str(warning.message) for warning in caught] == [
        'notes:4: X "EU" at 4-6 splits the token "EU-Kommission".',
        'notes:4: X "New" at 18-21 splits the token "New York".',
    ]
    assert result.sentences() == [["die", "EU", "-Kommission"], ["New", "York"]]
    assert result.columns == {"pos": ["ART", "NN", "NN", "NE", "NE"]}
    assert result.entities == document.entities
    assert len(document.tokens) == 3


def test_white_space_is_trimmed_before_sentences_are_joined():
    with pytest.warns(OnomaWarning, match="at 1-11 is trimmed of white space"):
        result = aligned(marked([["a", "St."], ["Ives"], ["b"]], (1, 11)), Language())
    assert result.entities == [Entity(2, 10, "St.\nIves", "X")]
    assert result.sentences() == [["a", "St.", "Ives"], ["b"]]


def test_an_entity_of_white_space_is_reported():
    document = marked([["a", "b"]], (1, 2))
    document.origin = "notes:4"
    with pytest.warns(OnomaWarning, match="notes:4: .* at 1-2 covers no token"):
        assert aligned(document, Language()).entities == []


def test_unknown_tags_join_no_sentences():
    document = Document.from_sentences([["a", "b"], ["c"], ["d"]])
    document.entities = [Entity(2, 5, "b\nc", "?")]
    result = aligned(document, Language())
    assert result.sentences() == document.sentences()
    assert result.entities == [Entity(2, 3, "b", "?"), Entity(4, 5, "c", "?")]


def test_raw_text_is_divided():
    document = Document("Die Bundesligaspiele enden.", [Entity(4, 14, "Bundesliga", "ORG")])
    expected = [["Die", "Bundesliga", "spiele", "enden", "."]]
    assert aligned(document, Language()).sentences() == expected


@given(st.text("ab  ", min_size=2, max_size=25).filter(str.strip), st.data())
def test_every_entity_ends_up_as_whole_tokens_of_one_sentence(text, data):
    words = list(re.finditer(r"\S+", text))
    breaks = data.draw(st.sets(st.integers(1, len(words)))) | {len(words)}
    parts = [word.start() for word in words], [word.end() for word in words], sorted(breaks)
    offsets = st.integers(0, len(text))
    extents = map(sorted, data.draw(st.lists(st.tuples(offsets, offsets), max_size=5)))
    entities = assign_depths(Entity(a, b, text[a:b], "X") for a, b in extents if text[a:b].strip())
    result = aligned(Document(text, entities, Tokens(*(array("i", p) for p in parts))), Language())

    assert sorted(e.text for e in result.entities) == sorted(e.text.strip() for e in entities)
    assert "".join(map("".join, result.sentences())) == text.replace(" ", "")
    starts, ends = result.tokens.starts, result.tokens.ends
    for entity in result.entities:
        assert text[entity.start : entity.end] == entity.text
        assert any(
            entity.start in starts[first:last] and entity.end in ends[first:last]
            for first, last in result.tokens.sentences()
        )
