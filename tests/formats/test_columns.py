import gc
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from onoma.document import Entity
from onoma.formats import read, read_pair

CLEAN = 'Jörg\tB-PER\nÖl\tI-PER\n"\tO\n;\tO\n,\tO\n\nin\tO\nአዲስ\tB-LOC\n'


def names(document):
    return [(entity.text, entity.label, entity.depth) for entity in document.entities]


def content(corpus):
    return [(d.text, d.tokens, d.entities, d.columns) for d in corpus]


def test_a_sentence_is_a_document(saved):
    first, second = read(saved(CLEAN))
    assert first.text == 'Jörg Öl " ; ,'
    assert first.entities == [Entity(0, 7, "Jörg Öl", "PER")]
    assert second.sentences() == [["in", "አዲስ"]]
    assert second.entities == [Entity(3, 6, "አዲስ", "LOC")]
    assert (second.origin, second.id, second.columns) == ("corpus:7", None, None)


def spreadsheet(delimiter, quote_all=False):
    def cell(text):
        return '"' + text.replace('"', '""') + '"' if quote_all or text in f'"{delimiter}' else text

    rows = [map(cell, line.split("\t")) if line else ["", ""] for line in CLEAN.splitlines()]
    return "\r\n".join(map(delimiter.join, rows))


VARIANTS = {
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CRLF twice": CLEAN.replace("\n", "\r\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace("\t", " "),
    "lined up with spaces": CLEAN.replace("\t", "    "),
    "lined up with tabs": CLEAN.replace("\t", "\t\t", 3),
    "all tabs doubled": CLEAN.replace("\t", "\t\t"),
    "tabs and spaces": CLEAN.replace("\t", " ", 2),
    "spaces round tabs": CLEAN.replace("\t", " \t "),
    "trailing blanks": CLEAN.replace("\n", " \t\n"),
    "indented": "\t" + CLEAN.replace("\n", "\n\t"),
    "empty lines": "\n\n" + CLEAN.replace("\n\n", "\n \n\n\xa0\n") + "\n\n",
    "no final line end": CLEAN.rstrip(),
    "header": "Token\tNER\n" + CLEAN,
    "comments": "# source = my notes\n" + CLEAN,
    "semicolons": spreadsheet(";"),
    "commas under a header": "word,tag\r\n" + spreadsheet(","),
    "quoted where needed": spreadsheet("\t"),
    "quoted throughout": spreadsheet("\t", quote_all=True),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_files_as_people_save_them(saved, variant):
    assert content(read(saved(VARIANTS[variant]))) == content(read(saved(CLEAN)))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(st.text("a#-Dé😀\xa0\x96\x0c\0", min_size=1), min_size=1), min_size=1),
    st.sampled_from(["\t", " ", "  ", "\t "]),
)
def test_any_token_keeps_its_characters(saved, sentences, blank):
    text = "\n".join("".join(f"{word}{blank}B-X\n" for word in words) for words in sentences)
    corpus = read(saved(text))
    assert [document.sentences()[0] for document in corpus] == sentences
    assert [[d.text[e.start : e.end] for e in d.entities] for d in corpus] == sentences


def test_a_long_file_with_odd_lines_among_plain_ones(saved):
    rows = [(f"w{n}é", f"l{n % 7}", " " * (n % 1000 == 0)) for n in range(40_000)]
    [document] = read(saved("".join(f"{word}\t{lemma}\tO{end}\n" for word, lemma, end in rows)))
    assert document.sentences() == [[word for word, _, _ in rows]]
    assert document.columns == {"column2": [lemma for _, lemma, _ in rows]}


def test_a_hash_is_a_token(saved):
    corpus = read(saved("# O\n#Bahn B-ORG\n\n#id O\n# O\n"))
    assert [document.text for document in corpus] == ["# #Bahn", "#id #"]


def test_conll_2003_has_documents_and_chunks(saved):
    first, second = read(
        saved(
            "-DOCSTART- -X- -X- O\n\nAda NNP B-NP B-PER\nleft VBD B-VP O\n\nYes UH O O\n\n"
            "-DOCSTART- -X- -X- O\n\n-DOCSTART- -b/7- O O\nOslo NNP B-NP B-LOC\n"
        )
    )
    assert (first.text, first.id, names(first)) == ("Ada left\nYes", None, [("Ada", "PER", 0)])
    assert first.sentences() == [["Ada", "left"], ["Yes"]]
    assert first.columns == {"column2": ["NNP", "VBD", "UH"], "column3": ["B-NP", "B-VP", "O"]}
    assert (second.text, second.id, second.origin) == ("Oslo", "b/7", "corpus:11")


def test_a_header_names_the_columns(saved):
    text = "word lemma tag note\nU-Bahnen U-Bahn O x\nUlms Ulm B-L y\nfahren fahren O z"
    [document] = read(saved(text))
    assert document.columns == {"lemma": ["U-Bahn", "Ulm", "fahren"], "note": ["x", "y", "z"]}
    assert names(document) == [("Ulms", "L", 0)]


@pytest.mark.parametrize(
    "text",
    [
        "Uni\tB-ORG\tO\nUlm\tI-ORG\tB-LOC\n#\tO\tO\nUlmer\tO\tB-LOCderiv\n",
        "#\thttp://example.org/a b\t[2010-01-01]\t\n"
        "1\tUni\tB-ORG\tO\n2\tUlm\tI-ORG\tB-LOC\n3\t#\tO\tO\n4\tUlmer\tO\tB-LOCderiv\n",
    ],
)
def test_both_germeval_layouts_take_depth_from_the_column(saved, text):
    [document] = read(saved(text))
    assert (document.text, document.columns) == ("Uni Ulm # Ulmer", None)
    assert names(document) == [("Uni Ulm", "ORG", 0), ("Ulm", "LOC", 1), ("Ulmer", "LOCderiv", 1)]


def test_a_damaged_number_makes_no_comment(saved):
    assert read(saved("#note\n1\ta\tO\n2\tb\tO\n#REF!\tc\tO\n"))[0].text == "a b c"


def test_numbers_may_be_tokens(saved):
    assert read(saved("1\tO\tO\n2\tB-N\tO\n"))[0].text == "1 2"


def test_universal_ner_drops_the_source_tags(saved):
    text = (
        "# sent_id = s1\n# text = In Ry.\n1\tIn\tO\tO\t-\n2\tRy\tB-LOC\tB-GPE\tkim\n"
        "3\t.\tO\tO\t-\n\n# sent_id = s2\n1\tJa\tO\tO\t-\n"
    )
    first, second = read(saved(text))
    assert (names(first), first.columns, second.id) == ([("Ry", "LOC", 0)], None, "s2")
    [document] = read(saved("# newdoc id = d\n" + text))
    assert (document.id, document.text) == ("d", "In Ry .\nJa")


def test_liner2_depth_follows_nesting_and_then_the_file(saved):
    first, second = read(
        saved(
            "-DOCSTART CONFIG FEATURES orth base ctag\n-DOCSTART FILE a b\n"
            "Ewa\t\tsubst\tB-first#B-person\nLis\tlis\tsubst\tI-person#B-last\n\n"
            "m. in\tmiędzy innymi\tbrev\tO\n#\t#\tinterp\tO\n"
            "-DOCSTART FILE c\nLis\tlis\tsubst\tB-person#B-last\n"
        )
    )
    assert names(first) == [("Ewa Lis", "person", 0), ("Ewa", "first", 1), ("Lis", "last", 1)]
    assert first.sentences() == [["Ewa", "Lis"], ["m. in", "#"]]
    assert first.columns["base"] == ["", "lis", "między innymi", "#"]
    assert (first.id, list(first.columns)) == ("a b", ["base", "ctag"])
    assert names(second) == [("Lis", "person", 0), ("Lis", "last", 1)]


@pytest.mark.parametrize(
    "tags", ["I-P I-P B-P O I-L", "B-P I-P B-P O B-L", "B-P E-P S-P O S-L", "B-P L-P U-P O U-L"]
)
def test_schemes_give_the_same_entities_without_repairs(saved, tags):
    corpus = read(saved("".join(map("{} {}\n".format, "abcde", tags.split()))), strict=True)
    assert names(corpus[0]) == [("a b", "P", 0), ("c", "P", 0), ("e", "L", 0)]
    assert corpus.repairs == 0


def test_repairs_are_counted_or_refused(saved, refusal):
    text = "a B-P\nb I-L\nc O\nd I-P\n\ne I-P\n"
    corpus = read(saved(text))
    assert [entity.text for d in corpus for entity in d.entities] == ["a", "b", "d", "e"]
    assert corpus.repairs == 3
    assert refusal(text, strict=True).startswith('corpus:2: "I-L" on "b" continues no entity')


def test_patterns_skip_lines_and_end_sentences(saved):
    text = "<doc n=1>\na B-P\n<note>\nb I-P\n። O\nc O\n===\nd O\n"
    corpus = read(saved(text), ignore="<", sentence_end="።|=+$")
    assert [document.text for document in corpus] == ["a b ።", "c", "d"]
    assert names(corpus[0]) == [("a b", "P", 0)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "corpus:1: the corpus is empty"),
        ("\n \n-DOCSTART- -X- O O\n", "corpus:1: the corpus is empty"),
        ("-DOCSTART CONFIG FEATURES orth\n", "corpus:1: the corpus is empty"),
        ("word\ttag\n", "corpus:1: "),
        ("a O\nb O\nc\n", 'corpus:3: "c" has 1 column, but the file has 2'),
        ("a x O\nb O\n\nc x O\n", 'corpus:2: "b O" has 2 columns, but the file has 3'),
        ("a\tO\n\tO\nb\tO\n", r'corpus:2: "\tO" has 1 column'),
        ("a O\n\nBerlin B_LOC\n", 'corpus:3: "B_LOC" on "Berlin" is not a tag'),
        ("Text B_LOC\n", 'corpus:1: "B_LOC" on "Text" is not a tag'),
        ("1\ta\tO\n2\t\tO\n", "corpus:2: the token is empty"),
        ("Ulm B-ORG B_LOC\n", 'corpus:1: "B_LOC" on "Ulm" is not a tag'),
        ("O in\nB-LOC Ulm\nO !\n", "corpus:1: column 1 holds tags"),
        ("a O O\nb B_X O\n", 'corpus:2: "B_X" on "b" is not a tag'),
        ("a O\nb \x1b[2J\n", r'corpus:2: "\x1b[2J" on "b" is not a tag'),
        ("Ein Satz steht hier.\nUnd noch einer.\n", 'corpus:1: "Ein Satz steht hier." is not a'),
        ("nur\nWörter\n", 'corpus:1: "nur" is not a token and its tag'),
        (b"a O\n\xff\xd8\xff\xe0", "corpus:2: not UTF-8"),
        (b"\x00\x01\x02\x03", "corpus:1: there is a NUL byte"),
        ("a O\n".encode("utf-16-le"), "corpus:1: there is a NUL byte"),
    ],
)
def test_bad_files_get_one_line(refusal, text, message):
    assert refusal(text).startswith(message)
    assert gc.isenabled()


def test_bad_options(refusal):
    assert "Did you mean conll?" in refusal(CLEAN, format="conl")
    assert 'ignore pattern "(" is not a regular expression' in refusal(CLEAN, ignore="(")


def test_a_named_format_overrides_recognition(saved):
    assert read(saved("1 eins O\n2 zwei O\n"))[0].text == "eins zwei"
    assert read("corpus", format="conll")[0].text == "1 2"


def test_a_pair_in_conlleval_layout(saved):
    gold, predicted = read_pair(saved("Ada NNP B-NP B-PER B-PER\nLee NNP I-NP I-PER I-LOC\n"))
    assert names(gold[0]) == [("Ada Lee", "PER", 0)]
    assert names(predicted[0]) == [("Ada", "PER", 0), ("Lee", "LOC", 0)]
    assert (gold.repairs, predicted.repairs) == (0, 1)


def test_a_pair_in_germeval_layout(saved):
    gold, predicted = read_pair(saved("1\tUni\tB-ORG\tO\tO\tO\n2\tUlm\tI-ORG\tB-LOC\tB-LOC\tO\n"))
    assert names(gold[0]) == [("Uni Ulm", "ORG", 0), ("Ulm", "LOC", 1)]
    assert names(predicted[0]) == [("Ulm", "LOC", 0)]


@pytest.mark.parametrize("text", [CLEAN, "1\tUlm\tB-ORG\tB-LOC\n", '{"text": "Ulm"}'])
def test_gold_alone_is_no_pair(refusal, text):
    assert "Add the predicted tags" in refusal(text, read_pair)


def test_reading_columns_does_not_load_numba(saved):
    program = "import sys, onoma; onoma.read(sys.argv[1]); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program, saved(CLEAN)]).returncode == 0


def test_token_numbers_as_pandas_saves_them(tmp_path):
    (path := tmp_path / "a.csv").write_text("1.0,Eva,B-PER,O\n2.0,Roth,I-PER,O\n,,,\n1.0,Ja,O,O\n")
    assert [document.text for document in read(path)] == ["Eva Roth", "Ja"]


def test_a_folder_is_read_without_what_windows_and_office_leave_in_it(tmp_path):
    (tmp_path / "__MACOSX").mkdir()
    for name in ("Thumbs.db", "desktop.ini", "~$a.xlsx", "__MACOSX/a.tsv"):
        (tmp_path / name).write_bytes(b"\xd0\xcf\0")
    (tmp_path / "a.tsv").write_text("Ulm\tB-LOC\n")
    assert [document.text for document in read(tmp_path)] == ["Ulm"]


@pytest.mark.parametrize(
    "text",
    [
        "sentence_id;word;tag\n1;a;B-X\n1;b;O\n1;c;O\n2;d;B-X\n2;e;O\n",
        "7\ta\tB-X\n7\tb\tO\n7\tc\tO\n8\td\tB-X\n8\te\tO\n",
        "Sentence #,Word,POS,Tag\nSentence: 1,a,N,B-X\n,b,N,O\n,c,N,O\nS 2,d,N,B-X\n,e,N,O\n",
        "sent\ttoken\ttag\ns1\ta\tB-X\n\tb\tO\n\tc\tO\ns2\td\tB-X\ns2\te\tO\n",
        "1E+00\ta\tB-X\n2E+00\tb\tO\n3E+00\tc\tO\n\n1E+00\td\tB-X\n2E+00\te\tO\n",
        "1,00E+00;a;B-X\n2,00E+00;b;O\n3,00E+00;c;O\n;;\n1,00E+00;d;B-X\n2,00E+00;e;O\n",
    ],
)
def test_a_first_column_may_count_sentences_or_be_in_powers_of_ten(saved, text):
    found = [(document.text, names(document)) for document in read(saved(text))]
    assert found == [("a b c", [("a", "X", 0)]), ("d e", [("d", "X", 0)])]


def test_rounded_token_numbers_end_no_sentence(saved):
    [document] = read(saved("".join(f"{n:.0E}\tx\tO\n" for n in range(1, 40))))
    assert document.sentences() == [["x"] * 39]


@pytest.mark.parametrize("around", ["[%s]", "[\n%s\n]", '{"annotations": [%s]}'])
def test_spacys_training_pairs_are_named(refusal, around):
    assert "spaCy's training pairs" in refusal(around % '["Ulm", {"entities": [[0, 3, "LOC"]]}]')


def test_an_unknown_encoding_gets_the_code_pages_by_language(refusal):
    assert "cp1250 for Polish" in refusal("Łódź B-LOC\n".encode("cp1250"))


def test_sentences_of_one_token_do_not_turn_token_numbers_into_sentence_numbers(tmp_path):
    (path := tmp_path / "a.tsv").write_text("1\tJa\tO\n\n1\tBad\tB-LOC\n2\tEms\tI-LOC\n")
    assert [document.text for document in read(path)] == ["Ja", "Bad Ems"]
