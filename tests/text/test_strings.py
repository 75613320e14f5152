from hypothesis import given
from hypothesis import strategies as st

from onoma.document import Document
from onoma.runtime.keys import key_of
from onoma.text.characters import text_of
from onoma.text.layout import Layout
from onoma.text.strings import Strings, intern

words = st.lists(st.text(st.sampled_from("abß😀\0"), min_size=1, max_size=3), max_size=30)


@given(words)
def test_interning_numbers_words_in_order_of_first_occurrence(texts):
    codes, bounds = Strings.of(texts)
    numbers, found = intern(codes, bounds[:-1], bounds[1:])
    distinct = list(dict.fromkeys(texts))
    assert found.texts() == distinct
    assert numbers.tolist() == list(map(distinct.index, texts))
    assert list(found.keys()) == list(map(key_of, distinct))


@given(st.lists(words, max_size=5))
def test_layouts_keep_tokens_and_documents(sentences):
    documents = [Document.from_sentences([sentence]) for sentence in sentences]
    texts = [document.text for document in documents]
    for layout in Layout.of(documents), Layout.of_sentences(sentences, texts):
        spans = zip(layout.starts, layout.ends, strict=True)
        tokens = [text_of(layout.codes[start:end]) for start, end in spans]
        assert tokens == [word for sentence in sentences for word in sentence]
        assert layout.tokens_by_text() == [document.tokens for document in documents]
