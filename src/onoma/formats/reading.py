"""Reading a corpus from a file or a folder in any format."""

import codecs
import gc
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from onoma.document import Corpus
from onoma.errors import OnomaError
from onoma.formats import brat, kinds
from onoma.formats.columns import conll, germeval, pos_columns
from onoma.formats.columns.assembly import table_to_corpus
from onoma.formats.columns.spreadsheet import csv_to_tsv
from onoma.formats.detection import detect_format
from onoma.formats.folders import empty_folder_error, list_files
from onoma.formats.input_file import Input, open_input, read_bytes
from onoma.formats.source import Finding, Source, format_count, quote
from onoma.runtime.decoding import decode, normalise_line_ends
from onoma.runtime.paths import PathLike

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class ReadOptions(NamedTuple):
    """How to read a corpus: the options of `onoma.read`."""

    format: str | None = None
    strict: bool = False
    ignore: str | None = None
    sentence_end: str | None = None
    encoding: str | None = None
    tags: Sequence[str] | None = None
    findings: list[Finding] | None = None
    """If given, it collects the faults that a reader can read past."""

    def make_source(self, name: str, text: str, data: bytes = b"") -> Source:
        patterns = _compile(self.ignore, "ignore"), _compile(self.sentence_end, "sentence end")
        return Source(name, text, self.strict, *patterns, self.tags, self.findings, data)

    def load_source(self, given: Input) -> Source:
        with open_input(given, self.encoding) as file:
            data = file.read_bytes()
        if file.is_binary:
            return self.make_source(file.name, "", data)
        text = decode(data, file.name, file.encoding)
        is_plain_utf8 = not (file.encoding or data.startswith(_BYTE_ORDER_MARKS) or b"\r" in data)
        return self.make_source(
            file.name, normalise_line_ends(text), data if is_plain_utf8 else b""
        )


def read(
    path: Input,
    *,
    format: str | None = None,
    strict: bool = False,
    ignore: str | None = None,
    sentence_end: str | None = None,
    encoding: str | None = None,
    tags: Sequence[str] | None = None,
) -> Corpus:
    """Read a labelled corpus from a file, a folder or a binary stream, in any format.

    An I- tag that continues nothing starts an entity, and is counted in the corpus's `repairs`;
    `strict` makes it an error. `ignore` and `sentence_end` are regular expressions that are tried
    at the start of each line. Lines that match are skipped, or end a sentence. `encoding` is for
    files that are not in UTF-8, and `tags` names those that a file gives as numbers.
    """
    return read_corpus(path, ReadOptions(format, strict, ignore, sentence_end, encoding, tags))


def read_corpus(path: Input, options: ReadOptions) -> Corpus:
    format = options.format and kinds.parse_name(options.format, kinds.READABLE, "input")
    if not isinstance(path, str | os.PathLike):
        return parse_corpus(options.load_source(path), format)
    given, name = Path(path), os.fspath(path)
    if not given.is_dir():
        if format in (None, kinds.BRAT) and brat.find_pair(given):
            return _read_brat([given], given.parent, name, options)
        return parse_corpus(options.load_source(path), format)
    if not (files := list_files(given)):
        raise empty_folder_error(name)
    if format in (None, kinds.BRAT) and any(file.suffix == ".ann" for file in files):
        return _read_brat(files, given, name, options)
    # A folder of CCL has the relations, the DTD and each text's metadata in files beside it.
    xml = [file for file in files if file.suffix == ".xml" and not file.stem.endswith(".rel")]
    return joined(parse_corpus(options.load_source(file), format) for file in xml or files)


def files_behind(path: Path) -> list[Path]:
    """List every file that reading this corpus may open, so that no output replaces one."""
    if path.is_dir():  # Only `list_files` follows links, and only `rglob` sees hidden files.
        return [*list_files(path, on_error=lambda _: None), *path.rglob("*")]
    if path.suffix in (".txt", ".ann"):
        return [path.with_suffix(".txt"), path.with_suffix(".ann")]
    return [path]


def parse_corpus(source: Source, format: str | None = None) -> Corpus:
    """Make a corpus of one file's content."""
    if format == kinds.BRAT:
        raise OnomaError(f"{source.name} has no .ann file beside it, as each text in brat has.")
    with _parsing(source) as source:
        return _require_documents(source, kinds.READERS[format or _format_of(source)].read(source))


def joined(parts: Iterable[Corpus]) -> Corpus:
    corpus = Corpus()
    for part in parts:
        corpus += part
        corpus.repairs += part.repairs
    return corpus


def read_pos_corpus(path: PathLike, *, encoding: str | None = None) -> Corpus:
    """Read a corpus for its columns, such as parts of speech. It need not have entities."""
    if Path(path).is_dir():
        return read(path, encoding=encoding)
    with _parsing(ReadOptions(encoding=encoding).load_source(path)) as source:
        format = _format_of(source)
        parse = pos_columns.read if format == "conll" else kinds.READERS[format].read
        return _require_documents(source, parse(source))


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
    return read_gold_and_predictions(
        path, ReadOptions(None, strict, ignore, sentence_end, encoding)
    )


def read_gold_and_predictions(path: PathLike, options: ReadOptions) -> tuple[Corpus, Corpus]:
    with _parsing(options.load_source(path)) as source:
        remedy = "Add the predicted tags after the gold ones, or give them in a file of their own."
        format = _format_of(source)
        if format not in ("conll", "germeval"):
            raise source.error(1, f"a {format} file holds only one set of entities. {remedy}")
        labelled = (
            germeval.read_labelled_table(source)
            if format == "germeval"
            else conll.read_labelled_table(source)
        )
        half, odd = divmod(len(labelled.levels), 2)
        # Two columns of tags after a number and a token are GermEval's two levels.
        if len(labelled.table.lines) and (odd or (format == "germeval" and half == 1)):
            found = f"{len(labelled.levels)} column{'s' * (half > 0)} of tags"
            cause = f"this {format} file has {found}, and so no predictions beside the gold."
            raise source.error(int(labelled.table.lines[0]), f"{cause} {remedy}")
        gold = table_to_corpus(labelled._replace(levels=labelled.levels[:half]))
        return _require_documents(source, gold), table_to_corpus(
            labelled._replace(levels=labelled.levels[half:])
        )


def _read_brat(files: list[Path], folder: Path, name: str, options: ReadOptions) -> Corpus:
    annotation_files = [file for file in files if file.suffix == ".ann"]
    pairs = dict(filter(None, map(brat.find_pair, annotation_files or files)))
    corpus, others = Corpus(), 0
    for text_file, annotations in pairs.items():
        source = options.load_source(annotations)
        if not text_file.is_file():
            raise source.error(1, f"its text is missing. Put {text_file.name} beside it.")
        text = decode(read_bytes(text_file), str(text_file), options.encoding)
        corpus.append(
            brat.read(source, text, text_file.relative_to(folder).with_suffix("").as_posix())
        )
        others += brat.count_non_entities(source)
    folder_source = Source(name, "")
    if others:
        folder_source.warn(
            f"left out {format_count(others, 'line')} of relations, events, attributes or notes."
        )
    if unpaired := [file for file in files if file.suffix == ".txt" and file not in pairs]:
        folder_source.warn(
            f"left out {format_count(len(unpaired), 'text')} without an .ann, "
            f"such as {unpaired[0]}."
        )
    return corpus


def _format_of(source: Source) -> str:
    return detect_format(source, kinds.READERS, "conll")


@contextmanager
def _parsing(source: Source) -> Iterator[Source]:
    """Yield the source as readers expect it, and explain the errors that a binary file causes."""
    # A corpus is very many objects and no garbage, so the collector would only take time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield csv_to_tsv(source)
    except OnomaError:
        if (place := source.text.find("\0")) < 0:
            raise
        raise source.error(
            source.text.count("\n", 0, place) + 1,
            "there is a NUL byte, so this is a binary file, or UTF-16 without a byte order "
            "mark; save it as UTF-8, or name its encoding, as in --encoding utf-16-le.",
        ) from None
    finally:
        if was_collecting:
            gc.enable()


def _compile(pattern: str | None, role: str) -> re.Pattern[str] | None:
    try:
        return re.compile(pattern) if pattern else None
    except re.error as error:
        cause = f"is not a regular expression: {error}."
        raise OnomaError(f"The {role} pattern {quote(pattern or '')} {cause}") from None


def _require_documents(source: Source, corpus: Corpus) -> Corpus:
    if not corpus:
        raise source.error(1, "the corpus is empty. Give a file with at least one sentence.")
    return corpus
