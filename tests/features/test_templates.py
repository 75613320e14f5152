import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma import Document, OnomaError, languages
from onoma.features.batch import Batch, whole_sentences
from onoma.features.templates import Extractor, Template, TokenKeys
from onoma.runtime.keys import ABSENT

SPELLED = {
    "word": lambda words, place: words[place],
    "suffix1": lambda words, place: words[place][-1],
    "capitalised": lambda words, place: words[place][0].isupper() or None,
    "sentence_start": lambda words, place: place == 0 or None,
}
SENTENCES = st.lists(st.lists(st.text("abA", min_size=1, max_size=2), min_size=1), min_size=1)
PARTS = st.lists(
    st.tuples(st.sampled_from(list(SPELLED)), st.integers(-2, 2)), min_size=1, max_size=3
)


def batch_of(sentences):
    return Batch.of([Document.from_sentences(sentences)], languages.language(None))


def spelled(sentences, parts, shift=0):
    """What each token's key should stand for."""
    return [
        tuple(
            SPELLED[name](words, at)
            if 0 <= (at := place + offset - shift) < len(words)
            else "beyond"
            for name, offset in parts
        )
        for words in sentences
        for place in range(len(words))
    ]


def assert_one_key_a_value(keys, values):
    assert len(set(keys)) == len(set(values)) == len(set(zip(keys, values, strict=True)))
    assert [key == ABSENT for key in keys] == [not any(value) for value in values]


@given(SENTENCES, PARTS, st.integers(1, 4))
def test_tokens_share_a_feature_exactly_if_they_share_its_values(sentences, parts, places):
    template, batch = Template(*zip(*parts, strict=True), places), batch_of(sentences)
    found = Extractor([template]).extract(batch, whole_sentences(batch))
    keys = found.of_words[found.words] if found.of_words.size else found.of_tokens
    assert_one_key_a_value(keys.ravel().tolist(), spelled(sentences, parts, template.anchor))
    near, far = template.distances
    shifts = [-template.anchor - distance for distance in range(near, far + 1)]
    assert sorted(shifts) == list(range(places))


@given(SENTENCES, PARTS)
def test_keys_for_transitions_belong_to_the_token_being_tagged(sentences, parts):
    keys = TokenKeys(Template(*zip(*parts, strict=True))).extract(batch_of(sentences))
    assert_one_key_a_value(keys.tolist(), spelled(sentences, parts))


def test_equal_values_of_different_templates_are_different_features():
    batch = batch_of([["a"]])
    templates = list(map(Template.parse, ["word[0]", "word[1]", "suffix1[0]", "word[0]/word[0]"]))
    assert len(set(Extractor(templates).extract(batch, whole_sentences(batch)).of_words[0])) == 4


@pytest.mark.parametrize(
    "text", ["word[0]", "suffix3[-2..2]", "base[-1]/name:first[0]", "a[-2..1]/b[-1..2]"]
)
def test_a_template_prints_as_it_is_written(text):
    assert str(Template.parse(text)) == str(Template.parse(text.replace("[", " [ "))) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("word", "not a template"),
        ("word[0]/", "not a template"),
        ("word[-1,1]", "not a template"),
        ("word[2..1]", "run upwards"),
        ("a[0..1]/b[0]", "equally long"),
        ("word[-17]", "between -16 and 16"),
    ],
)
def test_a_bad_template_is_explained(text, cause):
    with pytest.raises(OnomaError, match=cause):
        Template.parse(text)
