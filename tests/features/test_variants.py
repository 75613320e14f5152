import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import onoma
from onoma.features.batch import Batch, whole_sentences
from onoma.features.variants import by_variant
from onoma.languages import language
from onoma.model.nesting import decode_nested
from onoma.model.recipe import load_recipe
from onoma.tagger.decoding import viterbi_decoder

COLUMNS = [f"mark{number}" for number in range(8)]
tokens = st.tuples(st.sampled_from(["ab", "Ab", "b"]), st.sampled_from([0, 1, 128, 129, 255]))


def document(rows):
    """Each row is a word, and a number whose bits are its marks."""
    made = onoma.Document.from_sentences([[word for word, _ in rows]])
    made.columns = {
        name: [str(marks >> bit & 1) for _, marks in rows] for bit, name in enumerate(COLUMNS)
    }
    return made


def batch_of(made):
    batch = Batch.of([made], language(None))
    for name, texts in made.columns.items():
        batch.add_column(name, texts)
    return batch


@given(st.lists(tokens, min_size=1, max_size=30))
def test_each_token_keeps_its_values_and_equal_tokens_share_a_word(rows):
    batch, names = batch_of(document(rows)), ["word", "shape", *COLUMNS]
    varied = by_variant(batch, names)
    assert varied.words.size == len(set(rows))
    assert not varied.token_columns
    for name in names:
        assert np.array_equal(varied.values(name), batch.values(name))


def test_a_model_finds_what_its_taggers_find_token_by_token():
    random = np.random.RandomState(0)
    corpus = []
    for _ in range(60):
        rows = [("abc"[random.randint(3)], random.randint(256)) for _ in range(12)]
        corpus.append(made := document(rows))
        made.entities = [
            onoma.Entity(2 * place, 2 * place + 1, word, label, depth)
            for place, (word, marks) in enumerate(rows)
            for depth, label in enumerate("XY"[: (marks & 1) * (1 + (word == "a"))])
        ]
    templates = [*(f"{name}[-2..2]" for name in COLUMNS), "mark0[-1]/word[1]", "sentence_end[0]"]
    pipeline = onoma.train(
        corpus, recipe=load_recipe("basic").changed(features={"m": templates})
    ).parts
    batch = batch_of(corpus[0])
    found = pipeline.find(batch, whole_sentences(batch))
    wanted = decode_nested(
        pipeline.levels, pipeline.parents, batch, whole_sentences(batch), viterbi_decoder
    )
    assert set(wanted.depths) == {0, 1}
    assert np.array_equal(found[:4], wanted[:4])
    assert found.confidences == pytest.approx(wanted.confidences, abs=1e-5)
