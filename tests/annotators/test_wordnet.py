from pathlib import Path

import pytest

from onoma.annotators.base import BuildContext
from onoma.annotators.wordnet import COLUMNS, WordnetSpec
from onoma.document import Document
from onoma.errors import OnomaError
from onoma.features.batch import Batch
from onoma.languages import language
from onoma.runtime.keys import key_of

MEMBERS = {
    1: ["członek", "kończyna"],
    2: ["członek", "uczestnik"],
    3: ["prezes"],
    4: ["prezes", "szef"],
    5: ["zwierzchnik"],
    6: ["osoba"],
    7: ["część ciała"],
    8: ["byt"],
}
ABOVE = {1: 7, 2: 6, 3: 5, 4: 5, 5: 6, 6: 8, 7: 8}


def synset(number):
    return f"{number:08}-n"


def write_table(folder):
    rows = [f"{synset(n)}\tpol:lemma\t{word}\n" for n, words in MEMBERS.items() for word in words]
    (folder / "pol.tab").write_text("# Tiny\tpol\n" + "".join(rows), "utf-8")
    (folder / "pwn").mkdir()
    (folder / "pwn" / "data.verb").write_text("  1 licence\n")
    lines = [
        f"{n:08} 03 n 02 a 0 b 0 002 ~ {n:08} n 0000 @ {above:08} n 0000 | a gloss @ here\n"
        for n, above in ABOVE.items()
    ]
    (folder / "pwn" / "data.noun").write_text("".join(lines))
    return {"file": "pol.tab", "hypernyms": ["elsewhere", "pwn"]}


def write_lmf(folder):
    entries = [
        f'<LexicalEntry><Lemma writtenForm="{word}"/><Sense synset="{synset(n)}"/></LexicalEntry>'
        for n, words in MEMBERS.items()
        for word in words
    ]
    synsets = [
        f'<Synset id="{synset(n)}"><SynsetRelation relType="hypernym" target="{synset(above)}"/>'
        f'<SynsetRelation relType="similar" target="{synset(1)}"/></Synset>'
        for n, above in ABOVE.items()
    ]
    text = f"<LexicalResource><Lexicon>{''.join(entries + synsets)}</Lexicon></LexicalResource>"
    (folder / "pol.xml").write_text(text, "utf-8")
    return {"file": "pol.xml"}


def generalised(folder, word, **options):
    context = BuildContext(language("pl"), [folder])
    batch = Batch.of([Document.from_sentences([[word]])], context.language)
    WordnetSpec(match="lower", **options).build(context).annotate(batch)
    return [batch.values(name)[0] for name in COLUMNS], context.missing


@pytest.mark.parametrize("write", [write_table, write_lmf])
@pytest.mark.parametrize(
    ("word", "senses", "expected"),
    [
        ("Szef", "all", ["prezes", synset(5), synset(6), synset(8)]),
        ("prezes", "all", ["prezes", synset(5), synset(6), synset(8)]),
        ("członek", "all", ["członek", "członek", synset(8), synset(8)]),
        ("członek", "first", ["członek", synset(7), synset(8), synset(8)]),
        ("kończyna", "all", ["członek", synset(7), synset(8), synset(8)]),
        ("szybko", "all", ["szybko"] * 4),
    ],
)
def test_a_word_is_generalised_as_far_as_its_senses_agree(tmp_path, write, word, senses, expected):
    values, _ = generalised(tmp_path, word, senses=senses, **write(tmp_path))
    assert values == list(map(key_of, expected))


def test_without_an_optional_wordnet_there_are_no_values(tmp_path):
    assert generalised(tmp_path, "szef", file="pol.tab", optional=True) == ([0] * 4, ["pol.tab"])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("pol.tab", "1-n\tpol:lemma\tbyt\nosoba\n", "pol.tab:2: expected"),
        ("pol.tab", "", "no lemmas"),
        ("pwn/data.noun", "00000001 03 n\n", "data.noun:1: not a synset"),
        ("pol.xml", "<a>\n<b></a>", "pol.xml:2: not well-formed"),
    ],
)
def test_a_broken_wordnet_is_refused_with_its_place(tmp_path, name, text, message):
    options = (write_lmf if name.endswith("xml") else write_table)(tmp_path)
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(OnomaError, match=message):
        generalised(tmp_path, "byt", **options)


@pytest.mark.skipif(not Path("/usr/share/wordnet").is_dir(), reason="needs wordnet-base")
def test_plwordnet_keeps_the_papers_example_ambiguous_and_joins_near_kin(data):
    context = BuildContext(language("pl"), [data])
    spec = WordnetSpec(
        file="pl/wordnet/wn-data-pol.tab", hypernyms=["/usr/share/wordnet"], match="word"
    )
    batch = Batch.of(
        [Document.from_sentences([["członek", "kardiolog", "onkolog"]])], language("pl")
    )
    spec.build(context).annotate(batch)
    member, cardiologist, oncologist = batch.values("hyp1")
    assert member == key_of("członek")
    assert cardiologist == oncologist
