"""Redacting files and folders. Each file comes out in the format that it came in."""

import errno
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from itertools import chain, groupby, tee
from pathlib import Path
from typing import BinaryIO

from onoma.errors import OnomaError, OnomaWarning
from onoma.formats import csv_records, kinds
from onoma.formats.detection import detect_format
from onoma.formats.folders import ErrorHandler, list_texts, raise_error
from onoma.formats.input_file import Input, InputFile, open_input
from onoma.formats.json import records
from onoma.formats.kinds import CSV, JSONL, LINES, PARQUET, TEXT
from onoma.formats.rows import encode_utf8
from onoma.mentions.name_forms import WORD
from onoma.redaction import tables
from onoma.redaction.redactor import Redacted, Redactor
from onoma.runtime.atomic import atomic_folder
from onoma.runtime.compression import compress_by_name
from onoma.runtime.decoding import find_codec
from onoma.runtime.output_file import WriteError, open_output
from onoma.runtime.paths import PathLike

_FORMATS = [TEXT, LINES, CSV, JSONL, PARQUET]
_SHORTEST_NAME_IN_A_PATH = 4
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ENCODED_CONTENT = re.compile(
    r"(?im)(?:^|\\n)content-transfer-encoding: *(?:base64|quoted-printable)"
    r"|=\?[\w-]+\?[bq]\?|^\{\\rtf"
)
_SUFFIXES = {".csv": CSV, ".tsv": CSV, ".json": JSONL, ".jsonl": JSONL, ".parquet": PARQUET}
_NEVER_WRITTEN = (".xlsx", ".xls", ".ods", ".docx", ".doc", ".odt", ".pdf", ".zip", ".xz", ".bz2")


class FileRedactor:
    """A `Redactor` for texts, tables and JSON in files. The options are those of `onoma redact`."""

    def __init__(
        self,
        redactor: Redactor,
        *,
        format: str | None = None,
        columns: Sequence[str] = (),
        encoding: str | None = None,
    ) -> None:
        self._redactor, self._columns, self._encoding = redactor, columns, encoding
        self._format = format and kinds.parse_name(format, _FORMATS, "input")
        find_codec(encoding)
        if columns:
            kinds.require_columns(self._format, [JSONL])

    def redact_file(self, source: Input, target: BinaryIO, target_name: str | None = None) -> None:
        """Write a redacted copy to a stream. If that is a file's, give the file's name.

        The name must suit the format, and there is a warning if it holds a person's name.
        """
        redact = partial(self._redact_rows, target_name)
        with self._open(source) as file:
            format = self._format_of(file)
            if target_name is not None:
                _require_matching_suffix(target_name, format, file.name)
            if format == PARQUET:
                if target_name is None:
                    raise OnomaError(
                        f"{file.name}: Parquet is written to a file. Give -o its name."
                    )
                stream = file.seekable_stream()
                tables.redact_parquet(redact, stream, file.name, self._columns, target)
            elif format == JSONL:
                target.writelines(self._redact_json(file, redact))
            elif format == CSV and file.head:
                lines = tables.redact_csv(redact, file.lines(), file.name, self._columns)
                target.write(b"" if target_name is None else csv_records.BYTE_ORDER_MARK)
                target.writelines(map(encode_utf8, lines))
            else:
                rows = (
                    [text] for text in (file.lines() if format == LINES else [file.read_text()])
                )
                target.writelines(encode_utf8(result.text) for [result] in redact(rows))

    def redact_folder(
        self,
        source: PathLike,
        target: PathLike,
        on_error: ErrorHandler = raise_error,
        exclude: Callable[[Path], bool] | None = None,
    ) -> None:
        """Mirror a folder into a new one, which appears only once it is complete.

        A file that cannot be read goes to `on_error`, and is left out. If no file is left, or one
        cannot be written, no folder appears. `exclude` skips files.
        """
        paths = list_texts(source, on_error, exclude)
        names = {path: _output_name(path.relative_to(source)) for path in paths}
        with suppress(_NothingWrittenError), atomic_folder(target) as folder:
            written = 0
            for name, write in zip(names.values(), self._writers(names), strict=True):
                try:
                    _write_new_file(folder / name, Path(target, name), write)
                    written += 1
                except (OnomaError, OSError) as error:
                    if isinstance(error, WriteError):
                        raise
                    on_error(error)
            if not written:
                raise _NothingWrittenError

    def _writers(self, names: dict[Path, str]) -> Iterator[Callable[[BinaryIO], None]]:
        """Yield what writes each file. Texts are tagged together, as small ones are slow alone."""
        files = ((path, name, self._plain_text(path)) for path, name in names.items())
        for is_text, group in groupby(files, lambda file: file[2] is not None):
            if not is_text:
                for path, name, _ in group:
                    yield partial(self.redact_file, path, target_name=name)
                continue
            behind, ahead = tee(group)
            results = self._redactor.pipe(text or "" for *_, text in ahead)
            for (_, name, _), result in zip(behind, results, strict=True):
                _warn_of_name_in_path(name, [result])
                yield partial(_write_text, result.text)

    def _plain_text(self, path: Path) -> str | None:
        """Return None for a table, and for a bad file, whose error `redact_file` will raise."""
        with suppress(OnomaError, OSError), self._open(path) as file:
            return file.read_text() if self._format_of(file) == TEXT else None
        return None

    def _open(self, source: Input) -> AbstractContextManager[InputFile]:
        return open_input(source, self._encoding, check=_refuse_encoded_content)

    def _format_of(self, file: InputFile) -> str:
        if self._format and not file.is_binary:
            return self._format
        return detect_format(file.start, _FORMATS, CSV if self._columns else TEXT)

    def _redact_rows(
        self, target_name: str | None, rows: Iterable[Sequence[str]]
    ) -> Iterator[list[Redacted]]:
        for row in self._redactor.pipe_rows(rows):
            if target_name is not None and _warn_of_name_in_path(target_name, row):
                target_name = None  # One warning a file is enough.
            yield row

    def _redact_json(self, file: InputFile, redact: tables.RedactRows) -> Iterator[bytes]:
        rows = chain.from_iterable(file.json_batches())
        lines = map(records.encode_line, tables.redact_json(redact, rows, file.name, self._columns))
        if file.head.lstrip().startswith("["):
            yield b"[\n%b\n]\n" % b",\n".join(line[:-1] for line in lines)
        else:
            yield from lines


class _NothingWrittenError(Exception):
    """It discards the empty folder. The causes have been reported already."""


def _output_name(path: Path) -> str:
    """Only gzip is written, so files that were compressed otherwise lose that suffix."""
    return str(path.with_suffix("") if path.suffix in (".xz", ".bz2") else path)


def _write_new_file(path: Path, shown_name: Path, write: Callable[[BinaryIO], None]) -> None:
    if path.exists():  # Two inputs may have one output name, as a.txt and a.txt.xz do.
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(shown_name))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WriteError(error.errno, error.strerror, str(shown_name.parent)) from None
    try:
        with open_output(path, "xb", shown_name) as file, compress_by_name(path, file) as stream:
            write(stream)
    except (OnomaError, OSError):
        path.unlink(missing_ok=True)
        raise


def _write_text(text: str, target: BinaryIO) -> None:
    target.write(encode_utf8(text))


def _refuse_encoded_content(name: str, line: int, text: str) -> None:
    if match := _ENCODED_CONTENT.search(text):
        line += text.count("\n", 0, match.start())
        raise OnomaError(
            f"{name}:{line}: this is an encoded mail or RTF, in which names cannot be read and "
            "would stay. Open it, and save it as plain text."
        )


def _require_matching_suffix(target_name: str, format: str, source_name: str) -> None:
    """Text may get a table's suffix, since a table from standard input is read as text."""
    suffix, source_suffix = map(kinds.output_suffix, (target_name, source_name))
    implied = _SUFFIXES.get(suffix, format)
    matches = implied == format or (format in (TEXT, LINES) and implied != PARQUET)
    if suffix != source_suffix and (suffix in _NEVER_WRITTEN or not matches):
        remedy = f"End it in .{'txt' if format in (TEXT, LINES) else format}."
        raise OnomaError(f"{target_name}: the output is {format}, as the input is. {remedy}")


def _warn_of_name_in_path(path: str, row: list[Redacted]) -> bool:
    """Warn if the path has a word of a person's name in this row, and return whether it has."""
    people = [new.original for cell in row for new in cell.replacements if "[PER" in new.text]
    words = WORD.findall(f"{path} {_CAMEL_CASE.sub(' ', path)}".casefold()) if people else ()
    in_path = {word for word in words if len(word) >= _SHORTEST_NAME_IN_A_PATH}
    if shared := in_path.intersection(WORD.findall(" ".join(people).casefold())):
        message = f'{path}: the name of the file still has "{min(shared)}" in it. Rename it.'
        warnings.warn(message, OnomaWarning, stacklevel=2)
    return bool(shared)
