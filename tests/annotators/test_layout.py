import pytest

from onoma.annotators.layout import LAYOUT, NEW_COLUMN, NEW_LINE, PICTOGRAPH, LayoutMarks
from onoma.distillation.sentences import Sentence, as_document
from onoma.languages import language
from onoma.model.batching import annotate_group
from onoma.model.inputs import Group
from onoma.runtime.keys import ABSENT


def marks(*sentences):
    group = Group.of(as_document([Sentence(words, spaces, []) for words, spaces in sentences]))
    return annotate_group(group, language(None), [LayoutMarks()])[1].values(LAYOUT).tolist()


@pytest.mark.parametrize(
    ("space", "mark"),
    [
        *((space, ABSENT) for space in ("", " ", "  ", "\xa0")),
        *((space, NEW_COLUMN) for space in ("\t", " \t", "   ", "\xa0" * 3)),
        *((space, NEW_LINE) for space in ("\n", "\r\n", "\n    ")),
    ],
)
def test_the_space_before_a_token_marks_it_unless_it_starts_a_sentence(space, mark):
    sentence = ["Ada", "Roth"], [space, space]
    assert marks(sentence, sentence) == [ABSENT, mark] * 2


def test_emoji_and_bars_are_pictographs():
    pictographs, others = ["😀", "👩‍💻", "🇩🇪", "❤️", "1️⃣", "|"], ["1", "#", "*", "&", "", "ሐ"]
    words = pictographs + others
    assert marks((words, [" "] * 12)) == [PICTOGRAPH] * 6 + [ABSENT] * 6
