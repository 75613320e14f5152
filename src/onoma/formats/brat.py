"""brat's standoff format: each text in a .txt file, and its annotations in an .ann beside it."""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path, PurePosixPath

from onoma.document import Document, Entity
from onoma.errors import OnomaWarning, SpanWarning
from onoma.formats.nesting import assign_depths
from onoma.formats.offsets import CODE_POINTS, Span, is_inside, locate_spans
from onoma.formats.rows import encode_utf8
from onoma.formats.source import Source, format_count, quote
from onoma.runtime.output_file import name_write_errors
from onoma.runtime.unicode import compose

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+) (\d{1,10} \d{1,10}(?:;\d{1,10} \d{1,10})*)(?:[ \t](.*))?")
_OTHER_ANNOTATION = re.compile(r"[RENAM#*]\S*\s")
# An .ann file has one line for each annotation, so brat divides a span where a line ends.
_FRAGMENT = re.compile(r"\S(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_UNSAFE = re.compile(r'[\0-\x1f<>:"|?*\\\ud800-\udfff]')
_LONGEST_NAME = 60


def find_pair(path: Path) -> tuple[Path, Path] | None:
    """Return the .txt and the .ann file, if the path is one of such a pair."""
    if path.suffix not in (".txt", ".ann"):
        return None
    text, annotations = path.with_suffix(".txt"), path.with_suffix(".ann")
    return (text, annotations) if path == annotations or annotations.is_file() else None


def read(source: Source, text: str, name: str) -> Document:
    """`source` is the .ann file. Relations, events, attributes and notes are not read."""
    spans: list[Span] = []
    lines: list[int] = []
    for number, line in source.lines():
        if match := _TEXT_BOUND.fullmatch(line):
            spans += (parts := _parse_spans(*match.groups()))
            lines += [number] * len(parts)
        elif not _OTHER_ANNOTATION.match(line):
            cause = "is no brat annotation. An entity is T1, a tab, LOC 3 7, a tab, and its text."
            raise source.error(number, f"{quote(line)} {cause}")
    entities: list[Entity] = []
    starts, previous, discontinuous = {}, 0, set()
    for number, part in zip(
        lines, locate_spans(source, lines, text, spans, CODE_POINTS), strict=True
    ):
        if not is_inside(part):
            continue
        if number == previous and text[entities[-1].end : part.start].isspace():
            start = entities.pop().start
            part = Entity(start, part.end, text[start : part.end], part.label)
        elif number == previous:
            discontinuous.add(number)
        entities.append(part)
        starts[part.start] = previous = number
    if discontinuous:
        message = (
            f"each part of {format_count(len(discontinuous), 'discontinuous span')} is an entity."
        )
        source.warn(message, SpanWarning)
    return Document(text, assign_depths(entities), id=name, origin=f"{source.name}:1", lines=starts)


def count_non_entities(source: Source) -> int:
    return sum(not line.startswith("T") for _, line in source.lines())


def _parse_spans(label: str, offsets: str, quote: str | None) -> list[Span]:
    """Return a span for each fragment. In the quote, a space stands between fragments."""
    if ";" not in offsets:
        start, end = offsets.split()
        return [Span(int(start), int(end), label, quote or None)]
    extents = [tuple(map(int, part.split())) for part in offsets.split(";")]
    spans, place, quote = [], 0, quote or ""
    if len(quote) > sum(last - first + 1 for first, last in extents) - 1:  # It is decomposed.
        quote = compose(quote)
    for first, last in extents:
        spans.append(Span(first, last, label, quote[place : place + last - first] or None))
        place += last - first + 1
    return spans


def write(documents: Iterable[Document], folder: Path) -> None:
    """Write a pair of files for each document, and an annotation.conf with their types."""
    labels: set[str] = set()
    for number, document in enumerate(documents, 1):
        path = _unique_path(folder, document.id or "", number)
        path.parent.mkdir(parents=True, exist_ok=True)
        _write_file(path, document.text.encode(errors="replace"))
        lines = (f"T{n}\t{line}\n" for n, line in enumerate(_annotation_lines(document), 1))
        _write_file(path.with_suffix(".ann"), encode_utf8("".join(lines)))
        labels.update(entity.label for entity in document.entities)
    for label in sorted(label for label in labels if _brat_type(label) != label):
        message = f"brat's types have no spaces, so {quote(label)} is {quote(_brat_type(label))}."
        warnings.warn(message, OnomaWarning, stacklevel=2)
    types = "".join(f"{name}\n" for name in sorted(set(map(_brat_type, labels))))
    overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    settings = f"[entities]\n{types}\n[relations]\n{overlap}\n\n[events]\n\n[attributes]\n"
    _write_file(folder / "annotation.conf", encode_utf8(settings))


def _write_file(path: Path, data: bytes) -> None:
    with name_write_errors(path):
        path.write_bytes(data)


def _annotation_lines(document: Document) -> Iterator[str]:
    for entity in document.entities:
        if parts := _fragments(document.text, entity):
            offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
            text = " ".join(part[0] for part in parts).encode(errors="replace").decode()
            yield f"{_brat_type(entity.label)} {offsets}\t{text}"


def _fragments(text: str, entity: Entity) -> list[re.Match[str]]:
    return list(_FRAGMENT.finditer(text, entity.start, entity.end))


def _brat_type(label: str) -> str:
    return "_".join(label.split()) or "_"


def _unique_path(folder: Path, name: str, number: int) -> Path:
    """Turn an id into a path that stays inside the folder, is not hidden, and is not taken."""
    parts = PurePosixPath(_UNSAFE.sub("_", name.removesuffix(".txt"))).parts
    parts = tuple(filter(None, (part.strip("./ ")[:_LONGEST_NAME] for part in parts)))
    stem = folder.joinpath(*parts[-8:] or [f"{number:06}"])
    endings = (f"-{n}" if n >= number else "" for n in count(number - 1))
    return next(path for end in endings if not (path := Path(f"{stem}{end}.txt")).exists())
