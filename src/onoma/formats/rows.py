"""Documents as lines of cells: what the writers of column formats have in common."""

import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import NamedTuple, cast

from onoma.document import UNKNOWN, Document, Entity, Tokens
from onoma.errors import OnomaError, SpanWarning
from onoma.formats.alignment import aligned, describe_entity
from onoma.formats.nesting import assign_depths, sort_entities, sweep
from onoma.formats.source import place_of, quote
from onoma.runtime.output_file import name_write_errors
from onoma.scoring.tags import Span, encode, is_type

TREEBANK_COLUMNS = {"lemma": ("lemma", "base"), "upos": ("upos",), "xpos": ("xpos", "ctag", "pos")}
"""CoNLL-U's columns, each with the names that it goes by."""
_SPOOLED_IN_MEMORY = 1 << 22
_BREAKS = re.compile(r"[\t\n\r]")
_ROW_END = re.compile(rb"(?<=[^\n])\n")
_READ_AS_MARKER = re.compile(r"-DOCSTART(?:-$|-[ ;,]| FILE| CONFIG)")


class WriteOptions(NamedTuple):
    scheme: str
    language: str | None
    """Whose rules divide a document that has no tokens."""
    predicted: bool = False
    """Whether the entities are a model's, which an annotation tool offers for correction."""


def write_columns(
    documents: Iterable[Document],
    options: WriteOptions,
    leading: Callable[[Document], list[list[str]]],
    mark: Callable[[str], str],
    min_levels: int,
) -> Iterator[bytes]:
    """Write the `leading` columns, and then a column of tags for each level.

    Only the last document settles how many levels there are, and whether documents need marks.
    So the lines wait in a temporary file, and are padded on their way out.
    """
    max_levels, marked = min_levels, False
    with name_write_errors("a temporary file"), SpooledTemporaryFile(_SPOOLED_IN_MEMORY) as spool:
        for document in uniform_documents(documents, options):
            tags = tag_columns(document, options.scheme, max_levels)
            max_levels = len(tags)
            marked |= document.id is not None or len(tokens_of(document).sentence_ends) > 1
            head = encode_utf8(mark(one_line_id(document)))
            body = encode_utf8(format_rows(document, leading(document) + tags))
            spool.write(b"%d %d %d\n%b%b" % (max_levels, len(head), len(body), head, body))
        spool.seek(0)
        while sizes := spool.readline():
            level_count, head_size, body_size = map(int, sizes.split())
            head, body = spool.read(head_size), spool.read(body_size)
            if level_count < max_levels:
                body = _ROW_END.sub(b"\tO" * (max_levels - level_count) + b"\n", body)
            yield head + body if marked else body


def align_documents(documents: Iterable[Document], options: WriteOptions) -> Iterator[Document]:
    """Align each document's entities with its tokens, tokenising it if it has none."""
    from onoma.languages import language  # Only writers need the languages.

    rules = language(options.language)
    return (aligned(document, rules) for document in documents)


def taggable_documents(documents: Iterable[Document], options: WriteOptions) -> Iterator[Document]:
    """Yield the documents that have tokens, and refuse labels that cannot be part of a tag."""
    for document in filter(tokens_of, align_documents(documents, options)):
        for label in {entity.label for entity in document.entities}:
            if not is_type(label):
                raise unwritable_error(document, f"the label {quote(label)} cannot stand in a tag")
        yield document


def uniform_documents(documents: Iterable[Document], options: WriteOptions) -> Iterator[Document]:
    """Like `taggable_documents`, but all must also have the same extra columns."""
    names = None
    for document in taggable_documents(documents, options):
        columns = document.columns or {}
        names = list(columns) if names is None else names
        if list(columns) != names:
            raise unwritable_error(
                document, "its extra columns are not those of the first document"
            )
        yield document


def find_column(document: Document, names: Iterable[str]) -> list[str] | None:
    """Return the first of these extra columns that the document has."""
    return next(filter(None, map((document.columns or {}).get, names)), None)


def token_texts(document: Document) -> list[str]:
    tokens = tokens_of(document)
    found = list(map(document.text.__getitem__, map(slice, tokens.starts, tokens.ends)))
    if "-DOCSTART" in document.text and any(map(_READ_AS_MARKER.match, found)):
        raise unwritable_error(document, "its token -DOCSTART- would be read as a document mark")
    return found


def token_columns(document: Document) -> list[list[str]]:
    """Return the column of tokens, followed by the extra columns."""
    return [token_texts(document), *(document.columns or {}).values()]


def require_plain_cells(document: Document, columns: list[list[str]]) -> None:
    for column in columns:
        whole = "".join(column)
        if "\t" in whole or "\n" in whole or "\r" in whole:  # This is faster than the pattern.
            cell = next(filter(_BREAKS.search, column))
            raise unwritable_error(
                document, f"a column cannot hold the tab or line break in {quote(cell)}"
            )


def format_rows(document: Document, columns: list[list[str]]) -> str:
    """Return a line for each token, and an empty one after each sentence."""
    require_plain_cells(document, columns)
    rows = list(map("\t".join, zip(*columns, strict=True)))
    sentences = tokens_of(document).sentences()
    return "".join(["\n".join(rows[first:last]) + "\n\n" for first, last in sentences])


def token_spans(document: Document, entities: Iterable[Entity]) -> list[Span]:
    starts = tokens_of(document).starts
    return [(bisect_left(starts, e.start), bisect_left(starts, e.end), e.label) for e in entities]


def tokens_of(document: Document) -> Tokens:
    """Return the tokens of a document that is known to have them."""
    return cast(Tokens, document.tokens)


def one_line_id(document: Document) -> str:
    return _BREAKS.sub(" ", document.id or "")


def encode_utf8(text: str) -> bytes:
    """UTF-8 has no lone surrogates, so they are spelled out as JSON spells them."""
    return text.encode("utf-8", "backslashreplace")


def sentence_of(document: Document, token: int) -> int:
    return bisect_right(tokens_of(document).sentence_ends, token)


def unwritable_error(document: Document, cause: str) -> OnomaError:
    place = place_of(document)
    return OnomaError(f"Cannot write the document at {place}: {cause}. JSON Lines can hold it.")


def warn_left_out(document: Document, entity: Entity, cause: str) -> None:
    message = f"{place_of(document, entity.start)}: {describe_entity(entity)} is left out: {cause}."
    warnings.warn(message, SpanWarning, stacklevel=2)


def tag_columns(
    document: Document, scheme: str, least: int, most: int | None = None
) -> list[list[str]]:
    """Return a column of tags for each level. An entity that crosses another moves a level in."""
    by_level: list[list[Span]] = [[] for _ in range(least)]
    unknown = []
    entities = sort_entities(document.entities)
    for entity, span in zip(entities, token_spans(document, entities), strict=True):
        level, is_known = entity.depth, entity.label != UNKNOWN
        while (
            is_known
            and level < len(by_level)
            and by_level[level]
            and by_level[level][-1][1] > span[0]
        ):
            level += 1
        if most is not None and level >= most:
            warn_left_out(document, entity, f"the format has only {most} levels")
            continue
        by_level += [[] for _ in range(len(by_level), level + 1)]
        if is_known:
            by_level[level].append(span)
        else:
            unknown.append((level, slice(*span[:2])))
    tokens = tokens_of(document)
    sentence_starts = set(tokens.sentence_ends)
    columns = [encode(level, len(tokens), scheme, sentence_starts) for level in by_level]
    for level, cells in unknown:
        columns[level][cells] = [UNKNOWN if tag == "O" else tag for tag in columns[level][cells]]
    return columns


def stacked_tags(document: Document) -> list[str]:
    """Return each token's tags in IOB2, outermost first and joined by `#`."""
    stacks: dict[int, list[str]] = {}
    for entity, open_entities in sweep(document.entities):
        if any(outer.end < entity.end and outer.label == entity.label for outer in open_entities):
            cause = f"two {quote(entity.label)} entities cross, which its tags cannot show"
            raise unwritable_error(document, cause)
    for first, last, label in token_spans(document, assign_depths(document.entities)):
        for token, tag in enumerate(encode([(0, last - first, label)], last - first), first):
            stacks.setdefault(token, []).append(tag)
    tags = ["O"] * len(tokens_of(document))
    for token, stack in stacks.items():
        tags[token] = "#".join(stack)
    return tags
