import pytest

import onoma
from onoma import OnomaError
from onoma.formats.reading import read_pos_corpus

WIC = """<?xml version="1.0" encoding="utf-8"?>
<amnews94>
<document>
<filename>one.htm</filename>
<title><fidel>ሰላም <N></fidel></title>
<body><fidel>አዲስ አበባ <N> አደገች <V> ። <PUNC>
ዛሬ <ADV> መጣ</fidel></body>
<copyright>Copyright Somebody</copyright>
</document>
</amnews94>
"""


def test_wic_keeps_the_words_and_leaves_the_markup(tmp_path):
    (path := tmp_path / "wic.txt").write_text(WIC, "utf-8")
    (article,) = onoma.read(path)
    assert article.sentences() == [["ሰላም"], ["አዲስ", "አበባ", "አደገች", "።"], ["ዛሬ", "መጣ"]]
    assert article.columns == {"pos": ["N", "N", "N", "V", "PUNC", "ADV", "UNC"]}
    assert article.id == "one.htm"


def test_a_cut_wic_file_is_refused(tmp_path):
    (path := tmp_path / "wic.txt").write_text(WIC.partition("</body>")[0], "utf-8")
    with pytest.raises(OnomaError, match=r"wic.txt:7: .*inside an article"):
        onoma.read(path)


@pytest.mark.parametrize(
    ("text", "words", "columns"),
    [
        ("a DT\nword NN\n", ["a", "word"], {"column2": ["DT", "NN"]}),
        ("word NN\nlist NN\n", ["word", "list"], {"column2": ["NN", "NN"]}),
        ("Token\tPOS\r\na\tDT\r\nword\tNN\r\n", ["a", "word"], {"pos": ["DT", "NN"]}),
    ],
)
def test_columns_without_entities(tmp_path, text, words, columns):
    (path := tmp_path / "tags.tsv").write_bytes(text.encode())
    (document,) = read_pos_corpus(path)
    assert (document.sentences(), document.columns) == ([words], columns)
