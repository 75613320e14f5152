import gzip
import lzma
import unicodedata

import numpy as np
import pytest
from wordsets import random_text, vector_lines, vectors_of

import onoma
from onoma import OnomaError, OnomaWarning
from onoma.annotators.vectors.compression import whiten, word_table
from onoma.annotators.vectors.lookup import WORD_START, Matches
from onoma.annotators.vectors.table import shipped_table
from onoma.languages import FOLDER
from onoma.text.strings import Strings

WORDS = ["Köln", "haus", "boot", "1990", "#", "a\u2028b", "Tür"]
CLEAN = "\n".join(vector_lines(WORDS, np.random.default_rng(0).normal(size=(7, 10)))) + "\n"
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def compiled(tmp_path):
    def compile(content):
        (path := tmp_path / "own.vectors").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return onoma.read_vectors(path)

    return compile


def test_whitening_gives_uncorrelated_dimensions_of_variance_one():
    random = np.random.default_rng(0)
    mixed = (random.normal(size=(2000, 30)) @ random.normal(size=(30, 30)) + 3).astype("f")
    np.testing.assert_allclose(np.cov(whiten(mixed, 16).T), np.eye(16), atol=0.01)


def test_compression_is_near_the_bound_for_two_bits_a_dimension():
    """No code of that rate leaves less than 1/16 of a Gaussian's variance."""
    vectors = np.random.default_rng(0).normal(size=(4000, 32)).astype("f")
    words = [f"w{number}" for number in range(len(vectors))]
    table = word_table(Strings.of(words), vectors)
    assert table.codes.shape == (4000, 8)
    assert ((vectors_of(table, words) - whiten(vectors, 32)) ** 2).mean() < 0.1


def test_an_unknown_word_has_the_vectors_of_its_ends(compiled):
    table = compiled(CLEAN)
    house, boat, door = vectors_of(table, ["haus", "boot", "Tür"])
    assert np.array_equal(vectors_of(table, ["Hausboot", "HAUS"]), [house, house])
    assert np.array_equal(vectors_of(table, ["Hausboot", "Haustür"], "last"), [boat, door])
    assert not vectors_of(table, ["xyz", "", "ha", "x" * 5000]).any()


@pytest.mark.parametrize(
    "saved",
    [
        BODY,
        CLEAN.strip(),
        CLEAN.replace("\n", " \r\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "  "),
        BODY + ". . ." + " 0.5" * 10,
        BODY + " 0.5" * 10,
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
    ],
    ids=range(13),
)
def test_files_as_people_save_them(compiled, saved):
    assert np.array_equal(vectors_of(compiled(saved), WORDS), vectors_of(compiled(CLEAN), WORDS))


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("", "fewer than two"),
        (CLEAN + "short" + " 1" * 9, ":9: expected a word and 10 numbers"),
        (CLEAN + "long" + " 1" * 11, ":9: expected a word and 10 numbers"),
        (CLEAN + "odd nan" + " 1" * 9, ":9: expected"),
        (CLEAN.replace(".", ","), ":2: expected"),
        ("Some words in a row.\nAnd more.", ":1: expected"),
        (CLEAN.replace("\u2028", "").encode("cp1252"), "not UTF-8"),
        (b"2 10\nhaus " + np.arange(10, dtype="f").tobytes(), "binary"),
        (gzip.compress(CLEAN.encode())[:-30], "damaged"),
        ("x" * 300_000, ":1: expected"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_cause(compiled, saved, cause):
    with pytest.raises(OnomaError, match=cause):
        compiled(saved)


def test_a_file_with_fewer_words_than_it_promises_is_used_with_a_warning(compiled):
    with pytest.warns(OnomaWarning, match="has 7 vectors, and its first line says 900"):
        assert len(compiled("900 10\n" + BODY).index) == 7


def test_learnt_vectors_tell_kinds_of_word_apart_and_survive_saving(tmp_path):
    texts, kinds = random_text(1000)
    table = onoma.learn_vectors(texts, epochs=8)
    table.save(tmp_path / "t")
    words = [word for kind in kinds for word in kind]
    vectors = vectors_of(onoma.read_vectors(tmp_path / "t"), words)
    assert np.array_equal(vectors, vectors_of(onoma.learn_vectors(iter(texts), epochs=8), words))
    leading = vectors[:, :3]
    distances = ((leading[:, None] - leading) ** 2).sum(axis=2) + 1e9 * np.eye(len(words))
    own = np.arange(len(words)) // len(kinds[0])
    assert (own[distances.argmin(axis=1)] == own).mean() > 0.9


def test_too_little_text_is_refused():
    for texts in ([], ["", " "], ["Ein Satz. Ein Satz."]):
        with pytest.raises(OnomaError, match="occur twice"):
            onoma.learn_vectors(texts)


@pytest.mark.slow
def test_words_are_divided_as_sentencepiece_divides_them():
    hub, sentencepiece = map(pytest.importorskip, ["huggingface_hub", "sentencepiece"])
    try:
        path = hub.hf_hub_download("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model")
    except Exception as error:  # each HTTP client has errors of its own
        pytest.skip(f"cannot download the model: {error}")
    oracle = sentencepiece.SentencePieceProcessor(path)
    table = shipped_table(FOLDER / "subwords.vectors")
    lists = ["de/lists/organisations.txt", "de/lists/regions.txt", "pl/lists/person-nouns.txt"]
    text = " ".join((FOLDER / name).read_text("utf-8") for name in lists)
    words = sorted({*text.split(), "Новосибирском", "Θεσσαλονίκης", "القاهرة", "北京大学"})
    bounds, entries, _ = Matches.of(table, Strings.of(words))
    same = 0
    for number, word in enumerate(words):
        pieces = [piece for piece in oracle.encode(word, out_type=str) if piece != WORD_START]
        own = entries[bounds[number] : bounds[number + 1]]
        same += np.array_equal(own, table.index.find(Strings.of(pieces).keys()))
    assert len(words) > 2000 and same >= 0.995 * len(words)  # rounded costs may break a tie
