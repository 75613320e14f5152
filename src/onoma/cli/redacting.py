"""One file in, and the same kind of file out, without its names."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from io import BufferedReader
from itertools import chain, groupby, tee
from pathlib import Path
from typing import BinaryIO, NamedTuple

from onoma.cli.inputs import CSV, JSON, LINES, PARQUET, TABLE_NAME, TEXT
from onoma.cli.outputs import STANDARD
from onoma.cli.streams import Blocks, opened, seekable
from onoma.errors import OnomaError, OnomaWarning
from onoma.formats import parquet, tabular
from onoma.formats.json import records
from onoma.formats.rows import encoded
from onoma.mentions.name_forms import WORD
from onoma.redaction import tables
from onoma.redaction.redactor import Redacted, Redactor
from onoma.runtime.compression import unpacked

FORMATS = (TEXT, LINES, CSV, JSON, PARQUET)
Writer = Callable[[BinaryIO], None]
_SHORTEST_IN_A_PATH = 4
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ENCODED = re.compile(
    r"(?im)(?:^|\\n)content-transfer-encoding: *(?:base64|quoted-printable)"
    r"|=\?[\w-]+\?[bq]\?|^\{\\rtf"
)
_SUFFIXES = {".csv": CSV, ".tsv": CSV, ".json": JSON, ".jsonl": JSON, ".parquet": PARQUET}
_NEVER_WRITTEN = (".xlsx", ".xls", ".ods", ".docx", ".doc", ".odt", ".pdf", ".zip", ".xz", ".bz2")


class Job(NamedTuple):
    redactor: Redactor
    format: str | None
    columns: Sequence[str]
    encoding: str | None

    def run(self, path: str, new_name: str, target: BinaryIO) -> None:
        redact = partial(self._watched, new_name)
        with opened(path) as (file, name):
            stream = unpacked(file, name)
            if self._is_parquet(stream):
                if new_name == STANDARD:
                    raise OnomaError(f"{name}: Parquet is written to a file. Give -o its name.")
                _require_fitting(new_name, PARQUET, name)
                tables.write_parquet(redact, seekable(stream, name), name, self.columns, target)
                return
            target.writelines(self._output(*self._read(stream, name), redact, new_name))

    def writers(self, new_names: dict[str, str]) -> Iterator[Writer]:
        """For each path, in order. Texts are tagged together, which is faster for small ones."""
        files = ((path, name, self._text(path)) for path, name in new_names.items())
        for is_text, run in groupby(files, lambda file: file[2] is not None):
            if not is_text:
                yield from (partial(self.run, path, name) for path, name, _ in run)
                continue
            own, ahead = tee(run)
            results = self.redactor.pipe(text or "" for *_, text in ahead)
            for (_, name, _), result in zip(own, results, strict=True):
                _warned_of(name, [result])
                yield partial(_write, result.text)

    def _text(self, path: str) -> str | None:
        """None for a table, and for a file of which `run` will tell what is wrong."""
        with suppress(OnomaError, OSError), opened(path) as (file, name):
            if not self._is_parquet(stream := unpacked(file, name)):
                blocks, format = self._read(stream, name)
                return blocks.whole() if format == TEXT else None
        return None

    def _is_parquet(self, stream: BufferedReader) -> bool:
        return self.format == PARQUET or parquet.is_parquet(stream.peek(8))

    def _read(self, stream: BufferedReader, name: str) -> tuple[Blocks, str]:
        blocks = Blocks(stream, name, self.encoding)
        blocks.numbered = (_legible(*block, name) for block in blocks.numbered)
        is_json, is_table = records.is_json(blocks.start()), self.columns or TABLE_NAME.search(name)
        return blocks, self.format or (JSON if is_json else CSV if is_table else TEXT)

    def _watched(self, new_name: str, rows: Iterable[Sequence[str]]) -> Iterator[list[Redacted]]:
        warned = new_name == STANDARD
        for row in self.redactor.pipe_rows(rows):
            warned = warned or _warned_of(new_name, row)
            yield row

    def _output(
        self, blocks: Blocks, format: str, redact: tables.Redact, new_name: str
    ) -> Iterator[bytes]:
        name, lines = blocks.name, blocks.lines()
        _require_fitting(new_name, format, name)
        if format == JSON:
            yield from self._json(blocks, redact)
        elif format == CSV and blocks.head:
            yield b"" if new_name == STANDARD else tabular.SIGNATURE
            yield from map(encoded, tables.csv_lines(redact, lines, name, self.columns))
        else:
            texts = lines if format == LINES else [blocks.whole()]
            yield from (encoded(result.text) for [result] in redact([text] for text in texts))

    def _json(self, blocks: Blocks, redact: tables.Redact) -> Iterator[bytes]:
        name, rows = blocks.name, chain.from_iterable(blocks.record_runs())
        lines = map(records.as_line, tables.json_records(redact, rows, name, self.columns))
        if blocks.head.lstrip().startswith("["):
            yield b"[\n%b\n]\n" % b",\n".join(line[:-1] for line in lines)
        else:
            yield from lines


def _write(text: str, target: BinaryIO) -> None:
    target.write(encoded(text))


def _legible(line: int, block: str, name: str) -> tuple[int, str]:
    if match := _ENCODED.search(block):
        line += block.count("\n", 0, match.start())
        raise OnomaError(
            f"{name}:{line}: this is an encoded mail or RTF, in which names cannot be read and "
            "would stay. Open it, and save it as plain text."
        )
    return line, block


def _require_fitting(new_name: str, format: str, name: str) -> None:
    """Text may have a table's name, since a table from standard input is read as text."""
    suffix, own = (Path(path.lower().removesuffix(".gz")).suffix for path in (new_name, name))
    asked = _SUFFIXES.get(suffix, format)
    fits = asked == format or (format in (TEXT, LINES) and asked != PARQUET)
    if suffix != own and (suffix in _NEVER_WRITTEN or not fits):
        remedy = f"End it in .{'txt' if format in (TEXT, LINES) else format}."
        raise OnomaError(f"{new_name}: the output is {format}, as the input is. {remedy}")


def _warned_of(name: str, row: list[Redacted]) -> bool:
    """Whether the file's name has a word of a person's name in this row."""
    people = [new.original for cell in row for new in cell.replacements if "[PER" in new.text]
    words = WORD.findall(f"{name} {_CAMEL_CASE.sub(' ', name)}".casefold()) if people else ()
    in_path = {word for word in words if len(word) >= _SHORTEST_IN_A_PATH}
    if shared := in_path.intersection(WORD.findall(" ".join(people).casefold())):
        message = f'{name}: the name of the file still has "{min(shared)}" in it. Rename it.'
        warnings.warn(message, OnomaWarning, stacklevel=2)
    return bool(shared)
