"""For each parser, valid files and a use of one that checks whatever comes out."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from itertools import count
from typing import NamedTuple

from invented import marked
from stored.making import SOURCES, TEXTS, vector_lines

import onoma
from onoma.annotators.lists.sources import ListSource
from onoma.formats import dump

DOCUMENTS = [
    marked("Die [ORG Uni [LOC Köln ] ] ehrt 😀 [PER Eva Roth ] .", "# 1 in [LOC Ulm ]"),
    marked("Frau [PER Ida Vogel ] wohnt in 99423 [LOC Weimar ] ."),
]
NOTE = "Die Uni Köln ehrt 😀 Eva\nRoth."
_BRAT = (
    "T1\tORG 4 12\tUni Köln\nT2\tLOC 8 12\tKöln\nT3\tPER 20 23;24 28\tEva Roth\n"
    "R1\tHonours Arg1:T1 Arg2:T3\nA1\tSure T2\n#1\tAnnotatorNotes T1\ta note\n"
)
_COLUMNS = [
    "-DOCSTART- -X- O O\n\nEva NE I-NP I-PER\nRoth NE I-NP I-PER\nlacht VV I-VP O\n\n",
    'word;pos;tag\nEva;NE;B-PER\nRoth;NE;L-PER\n";";$;O\n;;\nUlm;NE;U-LOC\n',
    "# newdoc id = a\n# sent_id = 1\n# text = in Ulm\n1\tin\tO\t-\t-\n2\tUlm\tB-LOC\t-\tx\n\n",
    "# text = im Ulm\n1-2\tim\t_\t_\t_\t_\t_\t_\t_\t_\n1\tin\tin\tADP\t_\t_\t_\t_\t_\t_\n"
    "2\tdem\tder\tDET\t_\t_\t_\t_\t_\t_\n3\tUlm\tUlm\tPROPN\t_\t_\t_\t_\t_\tNE=B-LOC\n\n",
    "Eva##PROPN lacht##VERB im##_ in##ADP dem##DET Haus##NOUN\n",
]
_CRFPP = "# Unigrams\nU00:%x[-1,0]\nU01:%x[0,0]/%x[1,0]\nU02:bias\n\nB\nB01:%x[0,0]\n"
_TEMPLATES = "word[0]\nsuffix3[-2..2]\nlower[-1]/shape[0]\nshape[-2..1]/lower_prefix2[-1..2]"


class Parser(NamedTuple):
    file: str
    samples: list[str]
    use: Callable
    cases: int


def furnish(folder, pos_tagger):
    """Put in it all that the samples refer to."""
    shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
    (folder / "note.txt").write_text(NOTE, "utf-8", newline="\n")
    (folder / "own.vec").write_text("\n".join(vector_lines()), "utf-8")
    onoma.read_vectors(folder / "own.vec").save(folder / "own.vectors")
    pos_tagger.save(folder / "pos-hmm.onoma")


def check(document):
    for entity in document.entities:
        assert 0 <= entity.start <= entity.end <= len(document.text)
        assert entity.text == document.text[entity.start : entity.end] and entity.label
    for values in (document.columns or {}).values():
        assert len(values) == len(document.tokens)


def _written(*formats):
    streams = [BytesIO() for _ in formats]
    for stream, format in zip(streams, formats, strict=True):
        dump(DOCUMENTS, stream, format)
    return [stream.getvalue().decode() for stream in streams]


def _sources(*names):
    return [(SOURCES / name).read_text("utf-8") for name in names]


def _corpus(path):
    for document in (corpus := onoma.read(path)):
        check(document)
    for format in ("jsonl", "conll"):
        dump(corpus, BytesIO(), format)


def _list(path):
    assert all(entry.strip() for entry in ListSource(file=path.name).read(path))


def _table(path):
    assert all(entry.strip() for entry in ListSource(file=path.name, column="Name").read(path))


def _grammar(path):
    lists = {"first_names": ["Ottilie", "Udo"], "places": ["Weimar", "Gotha", "Bad Ems"]}
    for document in onoma.load_grammar(path, language="de", lists=lists).pipe(TEXTS):
        check(document)


def _vectors(path):
    assert len(onoma.read_vectors(path).index)


class _EnoughError(Exception):
    """A recipe may ask for any number of passes."""


def _recipe(path):
    calls = count()

    def progress(*_):
        if next(calls) > 100:
            raise _EnoughError

    with suppress(_EnoughError):
        model = onoma.train(DOCUMENTS, recipe=path, threads=1, progress=progress)
        model.save(saved := path.with_name("trained.onoma"))
        check(onoma.load(saved)(TEXTS[0]))


def _templates(path):
    lines = path.read_bytes().splitlines()
    recipe = path.with_suffix(".toml")
    recipe.write_bytes(b"[features]\nall = ['%b']" % b"', '".join(lines))
    _recipe(recipe)


def _wordnet(path):
    recipe = path.with_suffix(".toml")
    table = f'[[annotator]]\nkind = "wordnet"\nfile = "{path.name}"\nmatch = "word"\n'
    recipe.write_text(f'{table}[features]\nall = ["hyp2[0]"]')
    _recipe(recipe)


_RECIPES = _sources(*(f"{name}.toml" for name in ("plain", "nested", "knowledge", "network")))
_EXPORTS = _written("jsonl", "doccano", "labelstudio", "prodigy", "huggingface", "ccl")
PARSERS = {
    "columns": Parser("corpus", _COLUMNS + _written("conll", "germeval", "liner2"), _corpus, 600),
    "exports": Parser("corpus", _EXPORTS, _corpus, 600),
    "brat": Parser("note.ann", [_BRAT], _corpus, 300),
    "dela": Parser("list.dic", _sources("places.dic"), _list, 300),
    "tables": Parser("list.csv", ['Nr;Name\n1;"Roth; Söhne"\n2;Ulm\n'], _table, 300),
    "vectors": Parser("text.vec", ["3 8\n" + "\n".join(vector_lines()[:3])], _vectors, 40),
    "wordnet": Parser("net.xml", _sources("wordnet.xml"), _wordnet, 60),
    "grammars": Parser("own.grammar", _sources("names.grammar"), _grammar, 80),
    "recipes": Parser("own.toml", _RECIPES, _recipe, 80),
    "templates": Parser("templates", [_TEMPLATES], _templates, 80),
    "crfpp": Parser("template", [_CRFPP], _recipe, 60),
}
