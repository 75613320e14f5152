import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from onoma.runtime.unicode import compose


@given(st.lists(st.text("ao=-ü\u0301\u0323\u0308\u0338\u1100\u1161", max_size=30), max_size=9))
def test_any_writing_is_composed_as_unicodedata_does(words):
    assert compose(text := " ".join(words)) == unicodedata.normalize("NFC", text)


def test_a_pile_of_marks_is_sorted_in_pieces():
    pile = compose("x" + "\u0301\u0323" * 64)
    assert pile == "x" + ("\u0323" * 16 + "\u0301" * 16) * 4
