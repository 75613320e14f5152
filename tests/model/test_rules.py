"""Lists and grammars on a finished model."""

import pickle
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import generated, names, trained

import onoma
from onoma import OnomaError
from onoma.annotators.lists.entries import entries_of

TEXT = "The Bank of Kalomiburg sold a Turbo 3000 ."
BANK = [("Bank of Kalomiburg", "ORG", 0), ("Kalomiburg", "LOC", 1)]


@pytest.fixture(scope="module")
def model():
    model = trained(generated(300))
    assert names(model("The Bank of Kalomiburg sold a suvota .")) == BANK
    return model


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"always": {"ITEM": ["suvota"]}}, [*BANK, ("suvota", "ITEM", 0)]),
        ({"always": {"ORG": ["Bank of Kalomiburg"]}}, BANK),
        ({"always": {"SHOP": ["Bank of Kalomiburg"]}}, [("Bank of Kalomiburg", "SHOP", 0)]),
        ({"always": {"PER": ["Kalomiburg"]}}, [BANK[0], ("Kalomiburg", "PER", 1)]),
        ({"always": {"per": ["suvota"]}}, [*BANK, ("suvota", "PER", 0)]),
        ({"always": {"ORG": ["Bank"]}}, BANK),
        ({"always": {"X": ["The Bank"]}}, [("The Bank", "X", 0), ("Kalomiburg", "LOC", 0)]),
        ({"always": {"X": ["sold a"], "Y": ["a suvota ."]}}, [*BANK, ("a suvota .", "Y", 0)]),
        ({"always": {"X": ["suvota"], "Y": ["suvota"]}}, [*BANK, ("suvota", "X", 0)]),
        ({"always": {"X": ["SUVOTA"]}}, BANK),
        ({"always": {"X": ["SUVOTA"]}, "ignore_case": True}, [*BANK, ("suvota", "X", 0)]),
        ({"never": ["Kalomiburg"]}, BANK[:1]),
        ({"never": ["Kalomiburg sold"]}, BANK[:1]),
        ({"never": ["Bank of Kalomiburg"]}, []),
        ({"never": ["The Bank", "Bank of Kalomiburg"]}, [("Kalomiburg", "LOC", 0)]),
        ({"never": {"ORG": ["Bank of Kalomiburg"]}}, [("Kalomiburg", "LOC", 0)]),
        ({"always": {"X": ["suvota"]}, "never": ["suvota"]}, BANK),
    ],
)
def test_precedence(model, rules, expected):
    text = "The Bank of Kalomiburg sold a suvota ."
    assert names(model.with_rules(**rules)(text)) == expected
    assert names(model(text)) == BANK


WORDS = st.sampled_from(["Doctor", "Kalomi", "Bank", "of", "Renburg", "The", "met", "in"])
PHRASES = st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=3)


@given(st.lists(WORDS, min_size=1, max_size=14), PHRASES, PHRASES, PHRASES)
def test_the_result_nests_obeys_the_lists_and_is_otherwise_the_model(model, words, a, b, never):
    before = model(words).entities
    after = model.with_rules(always={"PER": a, "ITEM": b}, never=never)(words).entities
    assert after == sorted(after, key=lambda entity: (entity.start, entity.depth))
    for place, entity in enumerate(after):
        around = [other for other in after[:place] if other.end > entity.start]
        assert all(other.end >= entity.end for other in around)
        assert entity.depth == len(around)
        assert entity.text not in never
        listed = entity.text in {"PER": a, "ITEM": b}.get(entity.label, ())
        assert listed or any(
            (e.start, e.end, e.label) == (entity.start, entity.end, entity.label) for e in before
        )
    touched = {word for phrase in (*a, *b, *never) for word in phrase.split()}
    untouched = [e for e in before if touched.isdisjoint(e.text.split())]
    assert {(e.start, e.end, e.label) for e in untouched} <= {
        (e.start, e.end, e.label) for e in after
    }


@given(st.lists(WORDS, min_size=1, max_size=14), WORDS)
def test_a_listed_word_is_tagged_wherever_it_stands(model, words, word):
    found = model.with_rules(always={"ITEM": [word]})(words).entities
    assert [e.text for e in found if e.label == "ITEM"] == [w for w in words if w == word]


def test_a_forced_entity_is_certain(model):
    found = model.with_rules(always={"PER": ["Kalomi"]})("They like Kalomi and the suvota .")
    assert [entity.confidence for entity in found.entities] == [1]


def test_rules_are_saved_and_a_later_round_overrules_an_earlier(model, tmp_path):
    grammar = tmp_path / "items.grammar"
    grammar.write_text("public ITEM = @lines /\\d+/")
    first = model.with_rules(grammars=grammar, lists={"lines": ["Turbo"]}, never=["Kalomiburg"])
    first.save(tmp_path / "first.onoma")
    grammar.unlink()
    loaded = pickle.loads(pickle.dumps(onoma.load(tmp_path / "first.onoma")))
    assert loaded.labels == [*model.labels, "ITEM"]
    assert names(loaded(TEXT)) == [BANK[0], ("Turbo 3000", "ITEM", 0)]
    second = loaded.with_rules(always={"LOC": ["Kalomiburg"]}, never={"ITEM": ["Turbo 3000"]})
    assert names(second(TEXT)) == BANK


def test_a_rule_may_be_named_like_a_rule_that_the_features_read(tmp_path):
    annotator = [{"kind": "grammar", "rules": "public town = /.*burg/"}]
    model = trained(generated(100), annotator=annotator, features={"all": ["town[0]", "word[-1]"]})
    (tmp_path / "own.grammar").write_text('public town = "sold"')
    add_rules = model.with_rules(grammars=[tmp_path / "own.grammar"])
    assert set(names(add_rules(TEXT))) == {*names(model(TEXT)), ("sold", "town", 0)}


def workbook(path, *sheets):
    """The least that is an OpenDocument spreadsheet."""

    def cell(value):
        if isinstance(value, int):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    def table(name, rows):
        body = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in rows)
        return f'<table:table table:name="{name}">{body}</table:table>'

    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", "".join(map(table, "ABC", sheets)))


@pytest.mark.parametrize(
    ("file", "content", "column"),
    [
        ("items.txt", b"Turbo 3000\n911", ""),
        ("items.csv", "\ufeffName\r\nTurbo 3000 \r\n\r\n911\r\n".encode(), ""),
        ("items.csv", b'Nr;Artikel;Preis\n1;"Turbo 3000";1,50\n2;911;2', ":artikel"),
        ("items.csv", b'Stock,\n\nName,Note\nTurbo 3000,"a\nb"\n911,c', ":Name"),
        ("items.tsv", "1\tName\n2\tTurbo 3000\n3\t911\n".encode("utf-16"), ":2"),
        ("items.ods", [[["Nr", "Name"], [1, "Turbo 3000"], [2, 911]]], ":Name"),
        ("items.ods", [[["Notes"]], [], [["Name"], ["Turbo 3000"], [911]]], ":Name"),
        ("items.csv", b"Artikel\n\nName\nTurbo 3000\n911", ""),
    ],
)
def test_spreadsheets(model, tmp_path, file, content, column):
    path = tmp_path / file
    workbook(path, *content) if isinstance(content, list) else path.write_bytes(content)
    found = model.with_rules(always={"ITEM": f"{path}{column}"})("Name Artikel: Turbo 3000, 911")
    assert [e.text for e in found.entities if e.label == "ITEM"] == ["Turbo 3000", "911"]


def test_a_name_that_is_like_a_heading_costs_none_above_it(tmp_path):
    for file, gap in ("a.csv", "\n"), ("a.csv", "\n\n"), ("a.txt", "\n\n"):
        (tmp_path / file).write_text(gap.join(["Turbo", "Text", "Alpha"]))
        assert list(entries_of(tmp_path / file, "ITEM")) == ["Turbo", "Text", "Alpha"]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"always": {"ITEM": "wide.csv"}}, r"wide.csv:1: .* as wide.csv:COLUMN.*: id, name"),
        ({"always": {"ITEM": "wide.csv:nmae"}}, "Did you mean name"),
        ({"always": {"ITEM": "absent.txt"}}, "Cannot read absent.txt"),
        ({"always": {"ITEM": "broken.xlsx"}}, "Cannot read broken.xlsx"),
        ({"always": {"": ["Turbo"]}}, "cannot be a label"),
        ({"never": {"LOK": ["Ulm"]}}, "Did you mean LOC"),
        ({"grammars": "date"}, "Did you mean dates"),
        ({"grammars": "dates"}, "ships for am, de, en, pl, and the model's language is not set"),
    ],
)
def test_mistakes(model, tmp_path, monkeypatch, rules, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wide.csv").write_text("id,name\n1,Turbo\n")
    (tmp_path / "broken.xlsx").write_text("Turbo")
    with pytest.raises(OnomaError, match=message):
        model.with_rules(**rules)
