"""Universal Dependencies' CoNLL-U: surface tokens in their real text, with lemmas and tags."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice

import numpy as np

from onoma.document import Corpus, Document
from onoma.formats import rows
from onoma.formats.columns import markers
from onoma.formats.columns.assembly import (
    JoinedText,
    LabelledTable,
    assemble,
    join_tokens,
    markers_by_sentence,
)
from onoma.formats.columns.table import TAB, Table, read_table, sample_rows
from onoma.formats.columns.tag_decoding import Level
from onoma.formats.source import Source, quote
from onoma.runtime.arrays import bounds_of
from onoma.scoring.tags import is_tag

_WIDTH = 10
_ID, _FORM, _MISC = 0, 1, 9
_COLUMNS = {"lemma": 2, "upos": 3, "xpos": 4}
_ENTITY = re.compile(r"(?:^|\|)(?:NE|NER|name)=([^|]+)")
_LINE_BREAKS = re.compile(r"\s*[\n\r]\s*")
_COMMENTS = b"nst "
"""The first letters of the comments to read (newdoc, newpar, sent_id, text), or an indent."""
_REMEDY = "Correct the tokens or that comment, or delete it."
_IDENTIFIER = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")


def recognises(source: Source) -> bool:
    sampled = sample_rows(source, markers.is_comment_or_docstart).values()
    fitting = [row for row in sampled if len(row) == _WIDTH and _IDENTIFIER.fullmatch(row[_ID])]
    return 2 * sum(not any(map(is_tag, row[-2:])) for row in fitting) > len(sampled)


def read(source: Source) -> Corpus:
    table = read_table(source, markers.is_comment_or_docstart, _WIDTH, comments=_COMMENTS)
    table, columns = _surface_tokens(table)
    labelled = LabelledTable(table, _FORM, [], {}, markers.document_starts(table.markers))
    noted = table.rows_other_than(_MISC, "_")
    notes = dict(zip(noted.tolist(), table.cells(_MISC, noted), strict=True))
    return assemble(labelled, _text(table, notes), columns, _entity_tags(notes))


def _entity_tags(notes: dict[int, str]) -> list[Level]:
    """Entities have no column, so treebanks put their tags among the last one's notes."""
    found = {note: match[1] for note in set(notes.values()) if (match := _ENTITY.search(note))}
    tags = {note: tag for note, tag in found.items() if is_tag(tag.partition("#")[0])}
    return (
        [([tags.get(note, "O") for note in notes.values()], np.fromiter(notes, np.int32))]
        if tags
        else []
    )


def _surface_tokens(table: Table) -> tuple[Table, dict[str, list[str]]]:
    """Keep the tokens of the text. A multi-word token gets its words' values, joined by `+`."""
    columns = {name: table.column(position) for name, position in _COLUMNS.items()}
    numbers = table.column_bytes(_ID)
    others = np.flatnonzero((numbers - ord("0") > 9) & (numbers != TAB))
    if not len(others):
        return table, columns
    identifiers = str(numbers.data, "utf-8").split("\t")[:-1]
    kept = np.ones(len(table.lines), bool)
    for row in np.unique(np.flatnonzero(numbers == TAB).searchsorted(others)).tolist():
        match = _IDENTIFIER.fullmatch(identifiers[row])
        if match and match[2] == ".":  # It is an empty node, which is not in the text.
            kept[row] = False
            continue
        words = _words_of(identifiers, row, int(match[3]) - int(match[1]) + 1) if match else []
        if not match or not words or identifiers[words[-1]] != match[3]:
            cause = "is neither a word's number, nor a range of the words that follow it."
            raise table.source.error(int(table.lines[row]), f"{quote(identifiers[row])} {cause}")
        kept[words] = False
        for values in columns.values():
            values[row] = "+".join([values[word] for word in words])
    flags = kept.tolist()
    return table.keep_rows(kept), {name: list(compress(v, flags)) for name, v in columns.items()}


def _words_of(identifiers: list[str], row: int, count: int) -> list[int]:
    following = (
        later for later in range(row + 1, len(identifiers)) if "." not in identifiers[later]
    )
    return list(islice(following, max(count, 0)))


def _text(table: Table, notes: dict[int, str]) -> JoinedText:
    """Rebuild the text, with a space between sentences and an empty line between paragraphs.

    The tokens' spacing nearly always reproduces `# text`. Otherwise they are searched for in it.
    """
    unspaced = [row for row, note in notes.items() if "SpaceAfter=No" in note]
    whole, starts, ends = join_tokens(table, _FORM, unspaced)
    firsts, lasts, sizes = table.sentences[:-1], table.sentences[1:], ends - starts
    extents = zip(starts[firsts].tolist(), ends[lasts - 1].tolist(), strict=True)
    texts = [whole[start:end] for start, end in extents]
    starts -= starts[firsts].repeat(lasts - firsts)
    for sentence, text in markers_by_sentence(
        table, markers.comment_values(table.markers, "text")
    ).items():
        if text and sentence < len(texts) and text != texts[sentence]:
            own = slice(firsts[sentence], lasts[sentence])
            texts[sentence], starts[own] = text, _locate_tokens(table, own, text)
    gaps = [" "] * (len(texts) + 1)
    for sentence in markers_by_sentence(
        table, [marker for marker in table.markers if "# newpar" in marker[1]]
    ):
        gaps[sentence] = "\n\n"
    pieces = list(chain.from_iterable(zip(gaps, texts, strict=False)))
    starts += bounds_of(np.fromiter(map(len, pieces), np.int32))[1::2].repeat(lasts - firsts)
    return JoinedText("".join(pieces), starts, starts + sizes)


def _locate_tokens(table: Table, sentence: slice, text: str) -> list[int]:
    """Return where a sentence's tokens start in its text."""
    starts, end = [], 0
    for row, word in enumerate(table.cells(_FORM, sentence), sentence.start):
        start = text.find(word, end)
        if start != end and (start < 0 or not text[end:start].isspace()):
            raise table.source.error(
                int(table.lines[row]),
                f"the token is {quote(word)}, but the sentence's `# text` goes on with "
                f"{quote(text[end:].strip())}. {_REMEDY}",
            )
        starts.append(start)
        end = start + len(word)
    if rest := text[end:].strip():
        cause = f"the sentence's `# text` goes on with {quote(rest)} after this last token."
        raise table.source.error(int(table.lines[sentence.stop - 1]), f"{cause} {_REMEDY}")
    return starts


def write(documents: Iterable[Document], options: rows.WriteOptions) -> Iterator[bytes]:
    count = 0
    for document in rows.taggable_documents(documents, options):
        tokens, words, notes = (
            rows.tokens_of(document),
            rows.token_texts(document),
            _misc_column(document),
        )
        columns = [
            rows.find_column(document, names) or ["_"] * len(words)
            for names in rows.TREEBANK_COLUMNS.values()
        ]
        rows.require_plain_cells(document, [words, *columns])
        name = rows.one_line_id(document).strip()
        lines = [f"# newdoc id = {name}" if name else "# newdoc"]
        for first, last in tokens.sentences():
            count += 1
            text = document.text[tokens.starts[first] : tokens.ends[last - 1]]
            lines += [f"# sent_id = {count}", "# text = " + _LINE_BREAKS.sub(" ", text)]
            cells = (column[first:last] for column in (words, *columns, notes))
            lines += [*_lines(zip(*cells, strict=True)), ""]
        yield rows.encode_utf8("\n".join(lines) + "\n")


def _misc_column(document: Document) -> list[str]:
    if label := next((e.label for e in document.entities if "|" in e.label), None):
        raise rows.unwritable_error(document, f"the label {quote(label)} cannot stand in CoNLL-U")
    tokens = rows.tokens_of(document)
    joined = set(tokens.starts).intersection(tokens.ends)
    return [
        "|".join([f"NE={tag}"] * (tag != "O") + ["SpaceAfter=No"] * (end in joined)) or "_"
        for tag, end in zip(rows.stacked_tags(document), tokens.ends, strict=True)
    ]


def _lines(tokens: Iterable[tuple[str, ...]]) -> Iterator[str]:
    """A token such as `im`, which is ADP+DET, is a range of words whose forms are not known."""
    number = 1
    for form, *values, note in tokens:
        size = values[1].count("+") + 1
        if size == 1:
            yield "\t".join([str(number), form, *(value or "_" for value in values), *"____", note])
        else:
            yield "\t".join([f"{number}-{number + size - 1}", form, *"_______", note])
            parts = [x.split("+") if x.count("+") == size - 1 else ["_"] * size for x in values]
            for word, own in enumerate(zip(*parts, strict=True), number):
                yield "\t".join([str(word), "_", *(value or "_" for value in own), *"_____"])
        number += size
