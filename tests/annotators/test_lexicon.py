import gzip

import pytest

from onoma import Document, OnomaError, languages
from onoma.annotators.base import BuildContext
from onoma.annotators.lexicon import LexiconSpec
from onoma.features.batch import Batch
from onoma.runtime.keys import ABSENT, key_of

ROWS = "Essen\tEssen\tSUB:NOM\nEssen\tEssen\tEIG:STD\nessen\tessen\tVER:INF\naß\tessen\tVER:PRT\n"
WORDS = ["Essen", "aß", "Aß", "Ulm"]


def columns(folder, file="forms.tsv", **options):
    context = BuildContext(languages.language("de"), [folder])
    lexicon = LexiconSpec(files=[file], **options).build(context)
    batch = Batch.of([Document.from_sentences([WORDS])], context.language)
    lexicon.annotate(batch)
    return {name: batch.values(name).tolist() for name in lexicon.attributes()}, context.missing


def keys(text):
    return list(map(key_of, text.split()))


def test_classes_and_lemmas(tmp_path):
    (tmp_path / "forms.tsv").write_text(ROWS, "utf-8")
    assert columns(tmp_path, tag_parts=1)[0] == {
        "lexicon": keys("EIG|SUB VER VER unknown"),
        "lexicon_lower": keys("VER VER VER unknown"),
        "lexicon_lemma": keys("Essen essen essen Ulm"),
    }
    assert columns(tmp_path)[0]["lexicon"] == keys("EIG:STD|SUB:NOM VER:PRT VER:PRT unknown")


def test_a_packed_file_from_windows_is_the_same(tmp_path):
    (tmp_path / "forms.tsv").write_text(ROWS, "utf-8")
    (tmp_path / "w.gz").write_bytes(gzip.compress(ROWS.replace("\n", "\r\n").encode("utf-8-sig")))
    assert columns(tmp_path, "w.gz") == columns(tmp_path)


def test_a_missing_optional_file_is_noted_and_gives_no_classes(tmp_path):
    values, lacked = columns(tmp_path, optional=True)
    assert (values["lexicon"], lacked) == ([ABSENT] * len(WORDS), ["forms.tsv"])


@pytest.mark.parametrize(("text", "place"), [(ROWS + "isst\tessen\n", ":5: "), ("\n", ":1: ")])
def test_a_broken_file_is_named_with_its_line(tmp_path, text, place):
    (tmp_path / "forms.tsv").write_text(text, "utf-8")
    with pytest.raises(OnomaError, match=f"forms.tsv{place}"):
        columns(tmp_path)
