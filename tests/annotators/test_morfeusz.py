import pytest
from invented import marked, names, trained

import onoma
from onoma import Document, OnomaError
from onoma.annotators.morfeusz.tags import expand_tag

morfeusz2 = pytest.importorskip("morfeusz2")

SENTENCES = ["Nie mamy czasu .", "Idę do mamy .", "Mieszkam w Krakowie przy ul . Długiej ."]


@pytest.fixture(scope="module")
def tagger():
    return onoma.load_pos("pl")


def reading(tagger, sentence, word):
    words = sentence.split()
    return {name: values[words.index(word)] for name, values in tagger(words).columns.items()}


def test_context_chooses_the_reading(tagger):
    verb, noun = (reading(tagger, sentence, "mamy") for sentence in SENTENCES[:2])
    assert (verb["base"], verb["class"], verb["case"]) == ("mieć", "fin", "")
    assert noun == {
        "base": "mama",
        "ctag": "subst:sg:gen:f",
        "class": "subst",
        "case": "gen",
        "number": "sg",
        "gender": "f",
    }
    assert reading(tagger, SENTENCES[2], "ul")["base"] == "ulica"


def test_each_lemma_is_one_that_morfeusz_offers(tagger):
    analyser = morfeusz2.Morfeusz(generate=False)
    words = ["Rano", "Anna", "dała", "dzieciom", "trzy", "stare", "książki", "o", "Warszawie", "."]
    for word, lemma in zip(words, tagger(words).columns["base"], strict=True):
        assert lemma in {found[2][1].partition(":")[0] for found in analyser.analyse(word)}


@pytest.mark.parametrize("word", ["Xqzzyw", "a" * 500, "\u200b", "a b"])
def test_an_unknown_word_is_its_own_lemma(tagger, word):
    columns = tagger(["To", word]).columns
    assert columns["class"][1] == "ign"
    assert columns["base"][1] in (word, word.strip("\u200b"))


def test_a_sentence_is_tagged_alike_in_any_company(tagger):
    sentences = [sentence.split() for sentence in SENTENCES]
    assert list(tagger.pipe(sentences)) == list(map(tagger, sentences))


def test_packed_tags_are_expanded():
    assert expand_tag("subst:sg:dat.loc:f") == ["subst:sg:dat:f", "subst:sg:loc:f"]
    assert expand_tag("part") == ["qub"]


@pytest.mark.parametrize(
    ("lemma", "tag"), [("mama", "subst:pl:nom:f"), ("mieć", "fin:pl:pri:imperf")]
)
def test_a_disambiguator_learns_its_corpus(lemma, tag):
    sentence = Document.from_sentences([["mamy"]])
    sentence.columns = {"lemma": [lemma], "xpos": [tag]}
    columns = onoma.train_pos([sentence], method="morfeusz")(["mamy"]).columns
    assert (columns["base"], columns["ctag"]) == ([lemma], [tag])


def test_a_recogniser_generalises_over_lemmas():
    corpus = [marked("Jadę przez [LOC Kraków ] .", "Jadę do Domu .", "Jadę przez Las .")] * 50
    keys = {"language": "pl", "features": {"lemmas": ["base[0]"]}}
    model = trained(corpus, annotator=[{"kind": "morfeusz"}], **keys)
    assert names(model("Jadę do Krakowa.")) == [("Krakowa", "LOC", 0)]
    with pytest.raises(OnomaError, match='kind = "morfeusz"'):
        trained(corpus, annotator=[{"kind": "pos", "file": "pl/pos.onoma"}], **keys)
