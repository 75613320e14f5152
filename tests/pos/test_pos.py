import pickle

import pytest
from invented import marked, names, trained

import onoma
from onoma import Document, OnomaError
from onoma.languages import FOLDER

NOUNS = ("Zeitung", "Wohnung", "Rechnung", "Leitung")
VERBS = ("wartet", "leuchtet", "rostet", "endet")
ROWS = "".join(
    f"die DET\n{noun} NOUN\n{verb} VERB\n. PUNCT\n\n" for noun in NOUNS for verb in VERBS
)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("pos") / "tags.txt"
    path.write_text(ROWS, "utf-8")
    return path


@pytest.fixture(scope="module", params=["crf", "hmm"])
def tagger(corpus, request):
    return onoma.train_pos(corpus, method=request.param, language="de")


def test_unknown_words_are_guessed_from_their_spelling(tagger):
    assert tagger("die Heizung blutet.").columns == {"pos": ["DET", "NOUN", "VERB", "PUNCT"]}


def test_a_tagger_survives_saving_and_pickling(tagger, tmp_path):
    tagger.save(tmp_path / "tagger.onoma")
    for copy in onoma.load_pos(tmp_path / "tagger.onoma"), pickle.loads(pickle.dumps(tagger)):
        assert copy("die Heizung blutet.") == tagger("die Heizung blutet.")


def test_texts_of_any_length_are_tagged_alike(tagger):
    sentence = "Die Heizung blutet. "
    empty, short, long = tagger.pipe(["", sentence, sentence * 30_000])
    assert empty.columns == {"pos": []}
    assert long.columns["pos"] == short.columns["pos"] * 30_000


def test_accuracy_counts_tokens(tagger):
    gold = Document.from_sentences([["die", "Zeitung", "wartet", "."]])
    gold.columns = {"pos": ["DET", "NOUN", "ADJ", "PUNCT"]}
    assert onoma.evaluate_pos(tagger, [gold])["pos"] == 75


def test_a_recogniser_carries_its_tagger_and_ignores_gold_tags(tagger, tmp_path):
    tagger.save(file := tmp_path / "tagger.onoma")
    documents = [marked(f"die [X {noun} ] wartet .") for noun in NOUNS]
    for document in documents:
        document.columns = {"pos": ["VERB"] * 4}
    annotator = [{"kind": "pos", "file": str(file)}]
    model = trained(documents, language="de", annotator=annotator, features={"p": ["pos[0]"]})
    model.save(tmp_path / "model.onoma")
    file.unlink()
    assert names(onoma.load(tmp_path / "model.onoma")("die Heizung blutet.")) == [
        ("Heizung", "X", 0)
    ]
    with pytest.raises(OnomaError, match="finds entities, not parts of speech"):
        onoma.load_pos(tmp_path / "model.onoma")


def test_a_tagger_of_another_spelling_is_refused():
    annotator = [{"kind": "pos", "file": "am/pos.onoma"}]
    with pytest.raises(OnomaError, match="same --language"):
        trained([marked("[PER Ada ]")], language="de", annotator=annotator)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"method": "svm"}, "hmm"), ({"column": "xpos"}, 'tags.txt:1: there is no column "xpos"')],
)
def test_mistakes_in_training(corpus, options, cause):
    with pytest.raises(OnomaError, match=cause):
        onoma.train_pos(corpus, **options)


def test_an_unknown_tagger_names_the_ready_ones():
    with pytest.raises(OnomaError, match="am, am-hmm, de, pl"):
        onoma.load_pos("fr")


def test_the_ready_taggers_stay_small():
    assert sum(path.stat().st_size for path in FOLDER.glob("*/pos*.onoma")) < 6_000_000


@pytest.mark.parametrize(
    ("name", "text", "tags"),
    [
        ("de", "Anna wohnt im alten Haus.", "PROPN VERB ADP+DET ADJ NOUN PUNCT"),
        ("am", "አቶ ከበደ በከተማው ተናገሩ።", "ADJ N NP V PUNC"),
        ("am-hmm", "ato kebede tenageru::", "ADJ N V PUNC"),
    ],
)
def test_ready_taggers(name, text, tags):
    assert list(onoma.load_pos(name)(text).columns.values()) == [tags.split()]


@pytest.mark.parametrize(
    ("name", "file", "floors"),
    [
        ("de", "de/pos/de_gsd-ud-test.conllu", {"upos": 92}),
        ("pl", "pl/pos/pl_lfg-ud-test.conllu", {"base": 93, "class": 93}),
    ],
)
def test_ready_taggers_score_what_their_cards_say(data, name, file, floors):
    tagger = onoma.load_pos(name)
    accuracy = onoma.evaluate_pos(tagger, data / file)
    scored = {column: accuracy[column] for column in tagger.columns}
    assert scored == pytest.approx(tagger.card["accuracy"], abs=0.05)
    assert all(scored[column] >= floor for column, floor in floors.items())
