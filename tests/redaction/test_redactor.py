"""Redaction. The model finds just the names that a test lists, so the rest is the redactor's."""

import multiprocessing
import pickle
import re
import unicodedata
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import generated, marked, recipe, trained

import onoma
from benchmarks import redaction
from onoma import OnomaError, Redactor
from onoma.languages import language as language_of
from onoma.mentions.mention import Mention
from onoma.mentions.name_forms import NameForms
from onoma.redaction.spans import widen_mentions

WORDS = {"words": ["word[0]"]}


@cache
def model_finding_nothing(language):
    corpus = [marked("[PER ☃ ] x"), marked("x x x")] * 20
    return onoma.train(corpus, recipe=recipe(features=WORDS), language=language).tuned(recall=-20)


def redactor(language, found, **options):
    return Redactor(
        model_finding_nothing(language).with_rules(always=found), threshold=1, **options
    )


def check(language, found, example, **options):
    """An example is written as `{original|replacement}`."""
    braces = r"(?s)\{(.*?)\|(.*?)\}"
    result = redactor(language, found, **options)(re.sub(braces, r"\1", example))
    assert result.text == re.sub(braces, r"[\2]", example)


@pytest.mark.parametrize(
    "rest",
    [
        "{Müllers|PER} Hund, {Jana|PER} und {MÜLLER|PER}'s Katze",
        "die {Müller|PER}-Regierung, die {Müllerregierung|PER}, das {Müllersche|PER} Gesetz",
        "{Mueller|PER}, {Mül\xadler|PER}, " + unicodedata.normalize("NFD", "{Müller|PER}"),
        "hat {müller|PER} gesagt, und {Jana Müllers|PER} Bruder",
        "an {j.mueller84@firma.de|PER}, {https://x.de/janamueller|PER} und {info@firma.de|EMAIL}.",
        "Der Müll, die Janine und von ihr nichts",
    ],
)
def test_a_german_name_is_replaced_in_all_its_forms(rest):
    check("de", {"PER": ["Jana von Müller"]}, f"{rest}\n\nDa war {{Jana von Müller|PER}}.")


def test_line_breaks_stay_and_each_line_shows_its_loss():
    replace = redactor("de", {"PER": ["Jana Müller"]})
    assert replace("a Jana\r\nMüller b Mül-\nler c\n").text == "a [PER]\r\n[PER] b [PER]\n[PER] c\n"


@pytest.mark.parametrize(
    "forms",
    [
        "Marek Marka Markowi Markiem Marku",
        "Paweł Pawła Pawle Pawłem",
        "Kowalski Kowalskiego Kowalskiemu Kowalskim Kowalscy Kowalskich Kowalska Kowalskiej",
        "Agnieszka Agnieszki Agnieszce Agnieszkę Agnieszką Agnieszko",
        "Piotr Piotra Piotrze Piotrowi",
        "Stępień Stępnia Stępniowi Stępniem",
        "Gołąb Gołębia Gołębiowi",
        "Ewa Ewy Ewie Ewę",
        "Wałęsa Wałęsy Wałęsie Walesa",
    ],
)
def test_any_polish_case_gives_away_the_others(forms):
    for form in forms.split():
        check(
            "pl", {"persName": [form]}, ", ".join(f"{{{f}|PER}}" for f in forms.split()) + ", Jan"
        )


def test_polish_forms_against_morfeusz():
    morfeusz = pytest.importorskip("morfeusz2").Morfeusz()
    forms = NameForms(language_of("pl"))
    names = """Adam Anna Barbara Dorota Jacek Jerzy Kazimierz Magda Maja Maria Michał Olga Robert
    Ryszard Tadeusz Zofia Kościuszko Mucha Niemiec Nowak Wróbel Zając Zawadzki Kwiecień Mazur"""
    for name in names.split():
        for form, _, tag, classes, _ in morfeusz.generate(name):
            if ":sg:" in tag and {"imię", "nazwisko"} & set(classes):
                assert forms.analyse(form).shares_stem(forms.analyse(name)), form


@pytest.mark.parametrize("found", ["አበበ ኃይሌ", "የአበበ ኃይሌን"])
def test_amharic_clitics_and_homophones(found):
    example = "{" + found + "|PER} መጣ። {ለአበበ|PER} ሰጠ፣ {ያበበን|PER} ቤት {ከሀይሌና|PER} ጋር አየ።"
    check("am", {"PER": [found]}, example)


def test_a_firm_is_known_by_its_whole_name_and_a_users_label_by_each_word():
    found = {"ORG": ["Deutsche Bank"], "PATIENT": ["Udo Sommer"], "CASE": ["AZ 17/204"]}
    example = """{Deutsche Bank|ORG}, der {Deutschen Bank|ORG}, die Bank. {Udo Sommer|PATIENT} mag
    {Sommers|PATIENT} Akte {AZ 17/204|CASE}, auch {AZ 17-204|CASE}, seit 17 Tagen."""
    check("de", found, example)


def test_types_take_their_subtypes_along():
    found = {"PERpart": ["Roth-Preis"], "LOC": ["Ulm"]}
    check("de", found, "Den {Roth-Preis|PER} in Ulm, den Preis von {Roth|PER}", types=["PER"])
    with pytest.raises(OnomaError, match="Did you mean LOC"):
        redactor("de", found, types=["LOCC"])


def test_listed_names_need_no_finding():
    check("pl", {}, "Dał to {Marcie|PER} i {Nowakowi|PER}.", names={"PER": ["Marta Nowak"]})


def test_pseudonyms_follow_the_person():
    found = {"PER": ["Eva Roth", "Udo Roth", "E. Roth"], "LOC": ["Ulm"]}
    example = """{Eva Roth|PER-1} aus {Ulm|LOC-1} kam. {Roths|PER-1} Mann {Udo Roth|PER-2} nicht,
    denn {Roth|PER-2} mag {Ulms|LOC-1} Luft nicht. {Eva|PER-1} schon, sagt {E. Roth|PER-1}."""
    check("de", found, example, pseudonyms=True)
    found = {"persName": ["Kowalski", "Kowalska"]}
    example = "{Kowalski|PER-1} i {Kowalska|PER-2}, u {Kowalskiego|PER-1} i {Kowalskiej|PER-2}"
    check("pl", found, example, pseudonyms=True)


def test_pseudonyms_last_over_documents_and_findings_do_not():
    replace = redactor("de", {"PER": ["Eva Roth", "Udo Roth", "Eva Roths"]}, pseudonyms=True)
    texts = ["Udo Roth", "Eva Roth", "", "Eva Roths Hut und Udo Roth", "Roth"]
    expected = ["[PER-1]", "[PER-2]", "", "[PER-2] Hut und [PER-1]", "Roth"]
    assert [result.text for result in replace.pipe(texts)] == expected


def pickled_call(replace, text):
    return pickle.loads(pickle.dumps(replace))(text)


def spawned_call(replace, text):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(replace, text).result()


@pytest.mark.parametrize("call", [pickled_call, spawned_call])
def test_a_pickled_redactor_keeps_its_settings_and_its_pseudonyms(call):
    """Kalo is a name in one sentence of ten, so it goes only by the threshold."""
    counts = {"[PER Kalo ]": 10, "Kalo": 90, "[LOC Ulm ]": 50, "und": 200, "Hut": 200}
    corpus = [marked(line) for line, count in counts.items() for _ in range(count)]
    settings = recipe(features=WORDS, trainer={"algorithm": "lbfgs"})
    model = onoma.train(corpus, recipe=settings, language="de")
    options = {"types": ["PER"], "names": ["Udo Sommer", "Eva Roth"], "threshold": 0.05}
    replace = Redactor(model, pseudonyms=True, **options)
    assert replace("Udo Sommer und Eva Roth").text == "[PER-1] und [PER-2]"
    text = "Eva Roths Hut\n\nKalo\n\nUlm\n\nUdo Sommer"
    assert not model("Kalo").entities
    assert call(replace, text).text == "[PER-2] Hut\n\n[PER-3]\n\nUlm\n\n[PER-1]"
    assert replace(text).text == "[PER-2] Hut\n\n[PER-3]\n\nUlm\n\n[PER-1]"


def test_a_rows_texts_share_their_names():
    rows = redactor("de", {"PER": ["Eva Roth"]}).pipe_rows([["Roth", "Eva Roth"], [], ["Roth"]])
    assert [[cell.text for cell in row] for row in rows] == [["[PER]", "[PER]"], [], ["Roth"]]


@pytest.mark.parametrize("language", ["de", "pl", "am", "en"])
def test_mail_addresses_go_in_every_language(language):
    example = """'{o'neil+x@firma.co.uk|EMAIL-1}', <{p.wiśniewski@firma.pl|EMAIL-2}>; 3@4.50 @home
    mailto:{P.Wiśniewski@Firma.pl|EMAIL-2}."""
    check(language, {}, example, pseudonyms=True)


def test_escaped_letters_are_read_and_the_rest_stays_as_it_was():
    example = r"""<p>&lt;Dzie&#324; {Gra&#380;yna&nbsp;W&oacute;jcik|PER}&amp;co &nic; \ud83d
    <b>{W&#xF3;jcik|PER}</b> "{Gra\u017cyn\u0105|PER}" {a&#64;b.pl|EMAIL}</p>"""
    check("pl", {"PER": ["Grażyna Wójcik"]}, example)


@pytest.mark.parametrize(
    ("language", "example"),
    [
        ("pl", "{Aleksander Nowak|PER-1}, {Aleksandra Nowak|PER-2}, {Aleksandra Nowaka|PER-1}"),
        ("pl", "{Aleksandry Nowak|PER-1}, {Aleksander Nowak|PER-2}, {Aleksandrze Nowak|PER-1}"),
        ("pl", "{Stanisław Lis|PER-1} i {Stanisława Lis|PER-2}, {Stanisław|PER-1}"),
        ("pl", "Pan {Stanisław|PER-1}, pani {Stanisława|PER-2}, u pana {Stanisława|PER-1}"),
        ("de", "{Andrea Roth|PER-1} und {Andreas Roth|PER-2}, {Andrea Roths|PER-1} Bruder"),
        ("de", "Herr {Roth|PER-1} verklagte Frau Dr. {Roth|PER-2}, Herrn {Roths|PER-1} Frau"),
        ("de", "Frau {Eva Roth|PER-1} kam. Herr {Roth|PER-2} mag Frau {Roth|PER-1}"),
        ("de", "{Eva Roth|PER-1} kam. Herr {Roth|PER-2} mag Frau {Roth|PER-3}"),
        ("de", "{Eva Roth|PER-1} kam. Frau {Roth|PER-1} blieb"),
        ("am", "{አበበ ኃይሌ|PER-1} መጣ። {የአበበ ኃይሌን|PER-1} ቤት"),
    ],
)
def test_pseudonyms_keep_namesakes_apart(language, example):
    check(language, {"PER": re.findall(r"\{(.*?)\|", example)}, example, pseudonyms=True)


def test_lone_numbers_and_usual_values_are_not_guessed_at():
    counts = {"[DATE 7 ]": 3, "7": 7, "[PER Offen ]": 1, "[PER To ]": 1, "Offen": 9, "To": 9}
    corpus = [marked(line) for line, count in counts.items() for _ in range(20 * count)]
    replace = Redactor(onoma.train(corpus, recipe=recipe(features=WORDS), language="de"))
    assert [replace(text).text for text in ("7", "Offen", "To:")] == ["7", "Offen", "To:"]
    assert not {"7", "Offen", "To"} & set(replace("mit Offen , To , 7").text.split())


def test_a_model_may_be_named_and_names_may_be_a_plain_list(tmp_path):
    model_finding_nothing("de").save(path := tmp_path / "blind.onoma")
    assert Redactor(str(path), names=["Eva"], threshold=1)("Evas Hut").text == "[PER] Hut"


@cache
def learned():
    return trained(generated(200))


PIECES = [
    "Doctor",
    "Kalomi",
    "Renburg",
    "We met",
    "in",
    "lives",
    " ",
    " ",
    "\n",
    "-",
    "@",
    ".",
    "7",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2)).map(" ".join), st.booleans())
def test_all_that_the_model_finds_goes_and_nothing_else_changes(text, pseudonyms):
    result = Redactor(learned(), pseudonyms=pseudonyms)(text)
    rebuilt, position = "", 0
    for start, end, original, new in result.replacements:
        assert position <= start < end and text[start:end] == original
        rebuilt, position = rebuilt + text[position:start] + new, end
    assert rebuilt + text[position:] == result.text
    assert result.text.count("\n") == text.count("\n")
    for entity in learned()(text).entities:
        assert any(r.start <= entity.start and entity.end <= r.end for r in result.replacements)


def test_the_default_leaks_less_than_the_plain_reading():
    gold = generated(300, seed=1)
    plain, default = (redaction.measure(Redactor(learned(), threshold=p), gold) for p in (1, None))
    assert default.readable < plain.readable


def test_the_measure_counts_a_name_of_which_any_part_is_left():
    gold = marked("[PER Eva Roth ] and [PER Udo ] saw [ORG [PER Ada ] Inc ] in May")
    outcome = redaction.measure(redactor("de", {"PER": ["Eva", "Udo", "May"]}), [gold])
    assert (outcome.names, sorted(outcome.leaks)) == (3, ["Ada", "Eva Roth"])
    assert (outcome.other_words, outcome.removed) == (4, ["May"])


def test_a_guess_widens_a_name_and_leaves_it_its_pseudonym():
    text, forms = "Frau Eva und Udo Roth, Ada", NameForms(language_of("de"))

    def mentions(*names):
        places = ((text.index(name), name) for name in names)
        return [Mention(at, at + len(name), "PER", forms.analyse_name(name)) for at, name in places]

    found = widen_mentions(text, mentions("Eva", "Udo"), mentions("Frau Eva und Udo Roth", "Ada"))
    assert [text[start:end] for start, end, *_ in found] == ["Frau Eva und", "Udo Roth", "Ada"]
    assert [mention.words for mention in found] == list(
        map(forms.analyse_name, ["Eva", "Udo", "Ada"])
    )


def test_the_threshold_is_each_words_own_probability():
    """Of the sentences `X`, one in ten is a name, and of `Y` one in a hundred."""
    counts = {"[PER X ]": 100, "X": 900, "[PER Y ]": 10, "Y": 990}
    corpus = [marked(line) for line, count in counts.items() for _ in range(count)]
    model = trained(corpus, features={"words": ["word[0]"]}, trainer={"algorithm": "lbfgs"})
    for threshold, expected in (0.12, "XY"), (0.08, "[PER]Y"), (0.008, "[PER][PER]"):
        results = Redactor(model, threshold=threshold).pipe(["X", "Y"])
        assert "".join(result.text for result in results) == expected


@pytest.mark.parametrize("language", ["de", "pl"])
def test_the_ready_models_leave_few_person_names_readable(data, language):
    gold = redaction.documents_of(data, language, "test")
    outcome = redaction.measure(Redactor(onoma.load(language)), gold)
    assert outcome.readable < 2
    assert outcome.over_redacted < 5
