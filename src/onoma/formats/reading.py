"""Reading a corpus from a file or a folder in any format."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from onoma.document import Corpus
from onoma.errors import OnomaError
from onoma.formats import brat, kinds
from onoma.formats.columns import conll, germeval, tagged
from onoma.formats.columns.assembly import corpus_of
from onoma.formats.folders import files_in
from onoma.formats.opening import Reading
from onoma.formats.source import Source, counted
from onoma.runtime.compression import content
from onoma.runtime.decoding import decode
from onoma.runtime.paths import PathLike


def read(
    path: PathLike,
    *,
    format: str | None = None,
    strict: bool = False,
    ignore: str | None = None,
    sentence_end: str | None = None,
    encoding: str | None = None,
    tags: Sequence[str] | None = None,
) -> Corpus:
    """Read a labelled corpus from a file or a folder. Without a `format`, the content tells.

    An I- tag that continues nothing starts an entity, and is counted in the corpus's `repairs`;
    `strict` makes it an error. `ignore` and `sentence_end` are regular expressions that are tried
    at the start of each line. Lines that match are skipped, or end a sentence. `encoding` is for
    files that are not in UTF-8, and `tags` names those that a file gives as numbers.
    """
    return read_path(path, Reading(format, strict, ignore, sentence_end, encoding, tags))


def read_path(path: PathLike, how: Reading) -> Corpus:
    format = how.format and kinds.named(how.format, kinds.READABLE, "input")
    given, name = Path(path), os.fspath(path)
    if not given.is_dir():
        if format in (None, kinds.BRAT) and brat.pair_of(given):
            return _read_brat([given], given.parent, name, how)
        return read_data(content(path), name, how)
    files = files_in(given)
    if format in (None, kinds.BRAT) and any(file.suffix == ".ann" for file in files):
        return _read_brat(files, given, name, how)
    # A folder of CCL has the relations, the DTD and each text's metadata in files beside it.
    xml = [file for file in files if file.suffix == ".xml" and not file.stem.endswith(".rel")]
    if not files:
        raise OnomaError(f"{name}: the folder has no files.")
    return joined(read_data(content(file), str(file), how) for file in xml or files)


def read_data(data: bytes, name: str, how: Reading) -> Corpus:
    """Read the content of one file."""
    with how.opened(data, name) as source:
        format = kinds.named(how.format or kinds.recognised(source), kinds.READABLE, "input")
        if format == kinds.BRAT:
            raise OnomaError(f"{name} has no .ann file beside it, as each text in brat has.")
        return _filled(source, kinds.READERS[format].read(source))


def joined(parts: Iterable[Corpus]) -> Corpus:
    whole = Corpus()
    for part in parts:
        whole += part
        whole.repairs += part.repairs
    return whole


def read_tagged(path: PathLike, *, encoding: str | None = None) -> Corpus:
    """Read a corpus for its columns, such as parts of speech. It need not have entities."""
    if Path(path).is_dir():
        return read(path, encoding=encoding)
    with Reading(encoding=encoding).opened(content(path), os.fspath(path)) as source:
        format = kinds.recognised(source)
        return _filled(
            source, (tagged if format == "conll" else kinds.READERS[format]).read(source)
        )


def read_pair(
    path: PathLike,
    *,
    strict: bool = False,
    ignore: str | None = None,
    sentence_end: str | None = None,
    encoding: str | None = None,
) -> tuple[Corpus, Corpus]:
    """Read the gold and the predictions from one file, whose gold tags come first.

    GermEval's scorer has two columns of each after the number and the token. conlleval has one.
    """
    return read_halves(path, Reading(None, strict, ignore, sentence_end, encoding))


def read_halves(path: PathLike, how: Reading) -> tuple[Corpus, Corpus]:
    with how.opened(content(path), os.fspath(path)) as source:
        remedy = "Add the predicted tags after the gold ones, or give them in a file of their own."
        format = kinds.recognised(source)
        if format not in ("conll", "germeval"):
            raise source.error(1, f"a {format} file holds only one set of entities. {remedy}")
        sheet = germeval.sheet(source) if format == "germeval" else conll.sheet(source)
        half, odd = divmod(len(sheet.levels), 2)
        # Two columns of tags after a number and a token are GermEval's two levels.
        if len(sheet.table.lines) and (odd or (format == "germeval" and half == 1)):
            found = f"{len(sheet.levels)} column{'s' * (half > 0)} of tags"
            cause = f"this {format} file has {found}, and so no predictions beside the gold."
            raise source.error(int(sheet.table.lines[0]), f"{cause} {remedy}")
        gold = corpus_of(sheet._replace(levels=sheet.levels[:half]))
        return _filled(source, gold), corpus_of(sheet._replace(levels=sheet.levels[half:]))


def _read_brat(files: list[Path], folder: Path, name: str, how: Reading) -> Corpus:
    pairs = dict(filter(None, map(brat.pair_of, files)))
    corpus, others = Corpus(), 0
    for text_file, annotations in pairs.items():
        source = how.source(content(annotations), str(annotations))
        if not text_file.is_file():
            raise source.error(1, f"its text is missing. Put {text_file.name} beside it.")
        text = decode(content(text_file), str(text_file), how.encoding)
        corpus.append(
            brat.read(source, text, text_file.relative_to(folder).with_suffix("").as_posix())
        )
        others += brat.count_others(source)
    whole = Source(name, "")
    if others:
        whole.warn(f"left out {counted(others, 'line')} of relations, events, attributes or notes.")
    if lone := [file for file in files if file.suffix == ".txt" and file not in pairs]:
        whole.warn(f"left out {counted(len(lone), 'text')} without an .ann, such as {lone[0]}.")
    return corpus


def _filled(source: Source, corpus: Corpus) -> Corpus:
    if not corpus:
        raise source.error(1, "the corpus is empty. Give a file with at least one sentence.")
    return corpus
