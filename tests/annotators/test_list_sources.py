import gzip
import lzma
import unicodedata
import zipfile

import msgspec
import pytest

from onoma.annotators.base import BuildContext
from onoma.annotators.lists.sources import ListSource
from onoma.annotators.lists.spec import ListsSpec
from onoma.errors import OnomaError
from onoma.languages import language
from onoma.text.strings import Strings

TOWNS = ["Łódź", "Zielona Góra"]
TABLE = "kod,nazwa,rodzaj\n1,Łódź,miasto\n2,Zielona Góra,miasto\n"
DELA = r"""/ a comment
Łódź,.N+Toponym:fs
Zielonej Góry,Zielona Góra.N+Toponym:fs/a remark
Kowal\, Syn S\.A\.,.N+Org
"""


def entries(folder, name, content, **options):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(ListSource(**options).read(path))


SAVINGS = {
    "plain": str.encode,
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "loose": lambda text: ("\n" + text.replace("\n", " \n\n")).rstrip().encode(),
    "nfd": lambda text: unicodedata.normalize("NFD", text).encode(),
}


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("towns.txt", "# towns\nŁódź\nZielona Góra\n", {}),
        ("towns.csv", 'Łódź\n"Zielona Góra"\n', {}),
        ("towns.csv", TABLE, {"column": "nazwa"}),
        ("towns.CSV", TABLE.replace(",", "; "), {"column": "Nazwa"}),
        ("towns.tsv", TABLE.replace(",", "\t"), {"column": "nazwa"}),
        ("towns.tsv", '"kod"\t"nazwa"\n1"\t"Łódź"\n"2"\tZielona Góra\n', {"column": "nazwa"}),
        ("towns.csv", "sep=;\n" + TABLE.replace(",", ";"), {"column": "nazwa"}),
        ("towns.csv", "Miasta\n" + TABLE.replace(",", "|"), {"column": "nazwa"}),
        ("towns.csv", "1|Łódź\n2|Zielona Góra\n", {"column": 2}),
        ("towns.csv", "Łódź,Lodz|Lodsch|Lodzia\nZielona Góra,Grünberg|A|B\n", {"column": 1}),
        ("towns.csv", "Miasta, maj\n\n1|Łódź|1,5\n2|Zielona Góra|2,5\n", {"column": 2}),
        ("towns.csv", "Nazwa\n\n" + TABLE.replace(",", "|"), {"column": "nazwa"}),
        ("towns.csv", "Łódź\nZielona Góra,Grünberg\n", {"column": 1}),
        ("towns.txt", "1\tŁódź\n2\tZielona Góra\n", {"column": 2}),
        ("towns.dic", DELA, {"column": "lemma", "where": {"codes": "Toponym"}}),
    ],
)
def test_every_way_of_saving_a_list_gives_its_entries(tmp_path, save, name, text, options):
    assert entries(tmp_path, name, save(text), **options) == TOWNS


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("xz", lzma.compress)])
def test_a_packed_file_is_read_by_its_inner_extension(tmp_path, suffix, pack):
    assert entries(tmp_path, f"towns.csv.{suffix}", pack(TABLE.encode()), column="nazwa") == TOWNS


def test_dela_gives_forms_without_their_escapes(tmp_path):
    assert entries(tmp_path, "names.dic", DELA) == ["Łódź", "Zielonej Góry", "Kowal, Syn S.A."]


def test_columns_are_joined_filtered_and_capitalised(tmp_path):
    text = "A;B;C\nMICKIEWICZA;ADAMA;ul.\nPOLNA;;ul.\nZBAWICIELA;;pl.\n"
    options = {"column": ["B", "A"], "where": {"3": "^ul"}, "capitalise": True}
    assert entries(tmp_path, "roads.csv", text, **options) == ["Adama Mickiewicza", "Polna"]


@pytest.mark.parametrize("names", [["A|B"], ["A|B", "C"], ["A|B", "C|D", "E"], ["A", "B|C"]])
def test_a_bar_in_a_list_of_one_column_is_part_of_the_name(tmp_path, names):
    assert entries(tmp_path, "a.csv", "\n".join(names)) == names


def test_a_hash_begins_a_comment_only_before_a_space(tmp_path):
    assert entries(tmp_path, "tags.txt", "# tags\n#MeToo\n") == ["#MeToo"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", TABLE, {}, r"a.csv:1: .*3 columns.*kod, nazwa, rodzaj"),
        ("a.csv", "Miasta\n" + TABLE.replace(",", "|"), {}, r"a.csv:2: .*3 columns"),
        ("a.csv", TABLE, {"column": "nazwy"}, r"a.csv:1: .*Did you mean nazwa"),
        ("a.csv", "Miasta\n\n" + TABLE, {"column": "nazwy"}, r"a.csv:3: .*: kod, nazwa, rodzaj"),
        ("a.csv", "Miasta,,\n" + TABLE, {"column": "nazwy"}, r"a.csv:2: .*: kod, nazwa, rodzaj"),
        ("a.csv", TABLE, {"column": 0}, r"a.csv:1: no column 0"),
        ("a.csv", TABLE + "3\n", {"column": 2}, r"a.csv:4: .*column 2"),
        ("a.csv", 'Ełk\n"Piła\nNysa\n', {}, r"a.csv:2: a quotation mark"),
        ("a.csv", "Ełk\nKowal, Syn\n", {}, r"a.csv:2: .*2 columns"),
        ("a.csv", TABLE, {"column": 2, "where": {"3": "("}}, "no regular expression"),
        ("a.txt", "Ełk\nPiła\t7\n", {}, r"a.txt:2: .*tabs"),
        ("a.txt", "Ełk\n" + "x " * 400, {}, r"a.txt:2: .*limit"),
        ("a.txt", "Nysa\nEłk\n".encode("cp1250"), {}, r"a.txt:2: not UTF-8"),
        ("a.txt", "Nysa\nEłk\n".encode("utf-16-le"), {}, "a.txt:1: .*utf-16-le"),
        ("a.txt", "Köln\n".encode("utf-16-le"), {}, "a.txt:1: .*utf-16-le"),
        ("a.dic", "Ełk,.N\nPiła\n", {}, r"a.dic:2: not a DELA entry"),
        ("a.txt", "\n", {}, "a.txt: the file gives no entries"),
        ("a.csv", TABLE, {"column": 2, "where": {"rodzaj": "wieś"}}, "no entries.*`where`"),
        ("a.txt.gz", gzip.compress(b"Nysa", mtime=0)[:-4], {}, r"Cannot read .*a.txt.gz"),
    ],
)
def test_a_broken_list_is_refused_with_its_place(tmp_path, name, content, options, message):
    with pytest.raises(OnomaError, match=message):
        entries(tmp_path, name, content, **options)


def built(folder, **table):
    context = BuildContext(language("pl"), [folder])
    return msgspec.convert({"kind": "lists", **table}, ListsSpec).build(context), context


def test_a_list_joins_its_sources_and_notes_the_optional_ones_that_it_lacked(tmp_path):
    (tmp_path / "mine.txt").write_text("Ełk\n", "utf-8")
    sources = ["mine.txt", {"entries": ["Piła"]}, {"file": "more.txt", "optional": True}]
    gazetteer, context = built(tmp_path, lists={"city": sources})
    held = gazetteer.holds("city", Strings.of(["Ełk", "Piła", "Nysa"]).keys())
    assert held.tolist() == [True, True, False]
    assert context.missing == ["more.txt"]


def test_recipes_share_a_file_of_lists(tmp_path):
    (tmp_path / "good.toml").write_text('city = [{ entries = ["Ełk"] }]', "utf-8")
    (tmp_path / "bad.toml").write_text("city = 3", "utf-8")
    assert built(tmp_path, lists="good.toml")[0].holds("city", Strings.of(["Ełk"]).keys()).all()
    with pytest.raises(OnomaError, match=r"bad.toml: not a table of lists.*city"):
        built(tmp_path, lists="bad.toml")


@pytest.mark.parametrize("source", ["mine.txt", {"file": "mine.txt"}])
def test_a_single_source_needs_no_brackets(tmp_path, source):
    (tmp_path / "mine.txt").write_text("Ełk\n", "utf-8")
    gazetteer, _ = built(tmp_path, lists={"city": source})
    assert gazetteer.holds("city", Strings.of(["Ełk", "m"]).keys()).tolist() == [True, False]


def test_a_missing_required_file_is_refused(tmp_path):
    with pytest.raises(OnomaError, match=r"Cannot find more.txt.*--resources"):
        built(tmp_path, lists={"city": ["more.txt"]})


@pytest.mark.parametrize("name", ["word", "suffix2", "my list", "pattern"])
def test_a_list_may_not_hide_an_attribute_or_have_a_name_that_no_template_can_spell(tmp_path, name):
    with pytest.raises(OnomaError, match=name):
        built(tmp_path, lists={name: [{"entries": ["Ełk"]}]})


def test_a_recipe_extends_its_lists(tmp_path):
    (tmp_path / "odm.txt").write_text("Ełk, Ełku\n", "utf-8")
    extend = {"dictionary": "odm.txt", "corpus": "text.iob", "optional": True}
    gazetteer, context = built(tmp_path, lists={"city": [{"entries": ["Ełk"]}]}, extend=extend)
    assert gazetteer.holds("city", Strings.of(["Ełk", "Ełku"]).keys()).all()
    assert context.missing == ["text.iob"]


def test_a_workbook_that_unpacks_enormously_is_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "list.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(40_000_000))
    with pytest.raises(OnomaError, match="200 times"):
        list(ListSource().read(path))
