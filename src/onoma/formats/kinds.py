"""The tables of formats. A new one is a module, and a line in one or both."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from onoma.document import Corpus, Document
from onoma.errors import OnomaError, choices
from onoma.formats import ccl, docbin, html, tabular, wic, wordpos
from onoma.formats.columns import conll, conllu, germeval, liner2, uner
from onoma.formats.json import doccano, huggingface, jsonl, labelstudio, poleval, prodigy, records
from onoma.formats.rows import Options
from onoma.formats.source import Source
from onoma.runtime.paths import PathLike

Writer = Callable[[Iterable[Document], Options], Iterator[bytes]]


class Reader(NamedTuple):
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Corpus]


READERS = {
    "spacy": Reader(docbin.recognises, docbin.read),
    "poleval": Reader(poleval.recognises, poleval.read),
    "labelstudio": Reader(labelstudio.recognises, labelstudio.read),
    "prodigy": Reader(prodigy.recognises, prodigy.read),
    "huggingface": Reader(huggingface.recognises, huggingface.read),
    "doccano": Reader(doccano.recognises, doccano.read),
    "jsonl": Reader(records.is_json, jsonl.read),
    "liner2": Reader(liner2.recognises, liner2.read),
    "ccl": Reader(ccl.recognises, ccl.read),
    "wic": Reader(wic.recognises, wic.read),
    "wordpos": Reader(wordpos.recognises, wordpos.read),
    "conllu": Reader(conllu.recognises, conllu.read),
    "uner": Reader(uner.recognises, uner.read),
    "germeval": Reader(germeval.recognises, germeval.read),
    "conll": Reader(lambda source: True, conll.read),
}
"""A file is in the first format that recognises it."""

WRITERS: dict[str, Writer] = {
    "ccl": ccl.write,
    "conll": conll.write,
    "conllu": conllu.write,
    "csv": tabular.write,
    "doccano": doccano.write,
    "germeval": germeval.write,
    "html": html.write,
    "huggingface": huggingface.write,
    "jsonl": jsonl.write,
    "labelstudio": labelstudio.write,
    "liner2": liner2.write,
    "prodigy": prodigy.write,
    "spacy": docbin.write,
}

BRAT = "brat"
"""It is in neither table, because it is a folder and not a file."""
READABLE, WRITABLE = sorted([*READERS, BRAT]), sorted([*WRITERS, BRAT])

_SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json", ".txt", ""), "jsonl"),
    **dict.fromkeys((".conll", ".tsv", ".iob", ".iob2", ".bio"), "conll"),
    **dict.fromkeys((".html", ".htm"), "html"),
    **dict.fromkeys((".ccl", ".xml"), "ccl"),
    **{f".{name}": name for name in ("conllu", "csv", "spacy")},
}


def recognised(source: Source) -> str:
    return next(name for name, reader in READERS.items() if reader.recognises(source))


def named(name: str, valid: list[str], role: str) -> str:
    """A format's name, in any case and spelling: `Label-Studio` is `labelstudio`."""
    plain = "".join(filter(str.isalnum, name.lower()))
    if plain not in valid:
        raise OnomaError(f'There is no {role} format "{name}". {choices(plain, valid)}')
    return plain


def format_for(path: PathLike) -> str:
    """The format that the name of a file to be written asks for."""
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if suffix not in _SUFFIXES:
        raise OnomaError(
            f'Cannot tell what to write in {path} from "{suffix}". End the name in .jsonl, .csv, '
            f".html or .conll, or name a format: {', '.join(WRITABLE)}."
        )
    return _SUFFIXES[suffix]
