"""CCL, the XML of KPWr and Liner2: tokens with a number in each channel of annotation."""

import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NoReturn
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from onoma.document import Corpus, Document, Entity, Tokens
from onoma.errors import SpanWarning
from onoma.formats import rows
from onoma.formats.nesting import assign_depths
from onoma.formats.source import DEEPEST, Source, quote

_ROOT = re.compile(r"<chunkList[\s>]")
_SAMPLED_CHARACTERS = 2000
_COLUMNS = {"base": rows.TREEBANK_COLUMNS["lemma"], "ctag": rows.TREEBANK_COLUMNS["xpos"]}
_NAME_CHANNEL = re.compile(r"nam(?:_.+)?|.+_nam", re.IGNORECASE)
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DOCUMENT = "document"


def recognises(source: Source) -> bool:
    opening = source.text[:_SAMPLED_CHARACTERS]
    return opening.lstrip().startswith("<") and _ROOT.search(opening) is not None


def read(source: Source) -> Corpus:
    corpus = _Reader(source).read()
    channels = {entity.label for document in corpus for entity in document.entities}
    # KPWr and its kin keep phrases, word senses and much else in channels beside the names.
    others = {channel for channel in channels if not _NAME_CHANNEL.fullmatch(channel)}
    if others == channels and not any(channel.startswith("chunk_") for channel in channels):
        others = set()
    if others:
        message = f"left out the channels that are not names: {', '.join(sorted(others))}."
        source.warn(message, SpanWarning)
    for document in corpus:
        document.entities = assign_depths(e for e in document.entities if e.label not in others)
    return corpus


class _DocumentBuilder:
    """A document as far as it has been read."""

    def __init__(self, origin: str) -> None:
        self.origin, self.gap = origin, ""
        self.pieces: list[str] = []
        self.tokens = Tokens(array("i"), array("i"), array("i"))
        self.columns: dict[str, list[str]] = {name: [] for name in _COLUMNS}
        self.lines: dict[int, int] = {}
        self.numbers: dict[str, dict[int, str]] = {}
        """In the open sentence, for each channel, the annotation that each token is in."""
        self.spans: list[tuple[int, int, str]] = []

    def add(self, word: str, values: dict[str, str], line: int) -> None:
        start = self.tokens.ends[-1] + len(self.gap) if self.tokens else 0
        self.pieces.append(self.gap + word if self.tokens else word)
        self.tokens.starts.append(start)
        self.tokens.ends.append(start + len(word))
        self.lines[start], self.gap = line, " "
        for name, column in self.columns.items():
            column.append(values.get(name, ""))

    def end_sentence(self) -> None:
        """Each part of a discontinuous annotation is an entity."""
        for channel, numbers in self.numbers.items():
            runs = groupby(enumerate(numbers.items()), lambda x: (x[1][0] - x[0], x[1][1]))
            for tokens in ([token for _, (token, _) in run] for _, run in runs):
                self.spans.append(
                    (self.tokens.starts[tokens[0]], self.tokens.ends[tokens[-1]], channel)
                )
        self.numbers.clear()
        if len(self.tokens) > (self.tokens.sentence_ends or [0])[-1]:
            self.tokens.sentence_ends.append(len(self.tokens))

    def document(self) -> Document:
        self.end_sentence()
        text = "".join(self.pieces)
        entities = [Entity(start, end, text[start:end], label) for start, end, label in self.spans]
        columns = self.columns if any(map(any, self.columns.values())) else None
        return Document(text, entities, self.tokens, columns, origin=self.origin, lines=self.lines)


class _Reader:
    """It is safe on untrusted XML: expat fetches nothing, and XML entities are refused."""

    def __init__(self, source: Source) -> None:
        self.source, self.builders = source, [_DocumentBuilder(f"{source.name}:1")]
        self.open: list[dict[str, str]] = []
        self.text: list[str] = []
        self.token: dict[str, str] = {}
        self.reading: dict[str, str] = {}
        self.line, self.disambiguated = 1, False
        self.parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self.text.append
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity

    def read(self) -> Corpus:
        try:
            self.parser.Parse(self.source.text.lstrip().encode(), True)
        except expat.ExpatError as error:
            cause = f"not well-formed XML: {expat.ErrorString(error.code)}. Correct it."
            raise self.source.error(error.lineno, cause) from None
        return Corpus(builder.document() for builder in self.builders if builder.tokens)

    def _refuse(self, cause: str) -> NoReturn:
        raise self.source.error(self.parser.CurrentLineNumber, cause)

    def _refuse_entity(self, name: str, *_: object) -> None:
        self._refuse(f"the XML entity {quote(name)} is not read. Write its text in its place.")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.open.append(attributes)
        self.text.clear()
        if len(self.open) > DEEPEST:
            self._refuse(f"the XML nests more than {DEEPEST} deep, the limit. Flatten it.")
        if name == "tok":
            self.token, self.line, self.disambiguated = {}, self.parser.CurrentLineNumber, False
        elif name == "ns":
            self.builders[-1].gap = ""
        elif name == "chunk" and attributes.get("type") == _DOCUMENT:
            self.builders.append(
                _DocumentBuilder(f"{self.source.name}:{self.parser.CurrentLineNumber}")
            )
        elif name == "chunk" and attributes.get("type") != "s":
            self.builders[-1].gap = "\n\n"

    def _end(self, name: str) -> None:
        attributes, builder = self.open.pop(), self.builders[-1]
        text = "".join(self.text).strip(" \t\n")
        self.text.clear()
        if name == "ann" and text != "0":
            if not text.isdecimal() or not attributes.get("chan"):
                self._refuse('an annotation is written as <ann chan="nam_loc">1</ann>.')
            builder.numbers.setdefault(attributes["chan"], {})[len(builder.tokens)] = text
        elif name == "orth":
            self.token[name] = text
        elif name in _COLUMNS:
            self.reading[name] = text
        elif name == "lex":
            chosen = attributes.get("disamb") == "1"
            if not self.disambiguated and (chosen or "ctag" not in self.token):
                self.token |= self.reading
            self.reading, self.disambiguated = {}, self.disambiguated or chosen
        elif name == "tok":
            if not self.token.get("orth"):
                self._refuse("the token has no <orth>. Fill it in, or drop the token.")
            builder.add(self.token["orth"], self.token, self.line)
        elif name in ("sentence", "chunk"):
            if any(len(builder.tokens) in numbers for numbers in builder.numbers.values()):
                self._refuse("an <ann> stands outside a <tok>. Move it into its token.")
            builder.end_sentence()


def write(documents: Iterable[Document], options: rows.WriteOptions) -> Iterator[bytes]:
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE chunkList SYSTEM "ccl.dtd">\n'
    yield b"<chunkList>\n"
    for number, document in enumerate(
        filter(rows.tokens_of, rows.align_documents(documents, options)), 1
    ):
        body = "".join(_sentences(document, number))
        if found := _NOT_XML.search(body):
            raise rows.unwritable_error(
                document, f"XML cannot hold the character {quote(found[0])}"
            )
        yield f' <chunk id="ch{number}" type="{_DOCUMENT}">\n{body} </chunk>\n'.encode()
    yield b"</chunkList>\n"


def _sentences(document: Document, chunk: int) -> Iterator[str]:
    tokens, channels = rows.tokens_of(document), _channels(document)
    bases, tags = (rows.find_column(document, names) for names in _COLUMNS.values())
    for number, (first, last) in enumerate(tokens.sentences()):
        yield f'  <sentence id="sent{chunk}_{number + 1}">\n'
        for token in range(first, last):
            start, end = tokens.starts[token], tokens.ends[token]
            yield "   <ns/>\n" if token and tokens.ends[token - 1] == start else ""
            yield f"   <tok>\n    <orth>{escape(document.text[start:end])}</orth>\n"
            if bases or tags:
                base, tag = (escape(values[token]) if values else "" for values in (bases, tags))
                yield f'    <lex disamb="1"><base>{base}</base><ctag>{tag}</ctag></lex>\n'
            for label, numbers in channels.get(number, {}).items():
                yield f"    <ann chan={quoteattr(label)}>{numbers.get(token, 0)}</ann>\n"
            yield "   </tok>\n"
        yield "  </sentence>\n"


def _channels(document: Document) -> dict[int, dict[str, dict[int, int]]]:
    """Return, for each sentence and label, the number of the entity that each token is in."""
    channels: dict[int, dict[str, dict[int, int]]] = {}
    entities = sorted(document.entities, key=lambda entity: entity.depth)
    for entity, (first, last, label) in zip(
        entities, rows.token_spans(document, entities), strict=True
    ):
        sentence = rows.sentence_of(document, first)
        numbers = channels.setdefault(sentence, {}).setdefault(label, {})
        if numbers.keys().isdisjoint(range(first, last)):
            number = next(reversed(numbers.values()), 0) + 1
            numbers |= dict.fromkeys(range(first, last), number)
        else:
            rows.warn_left_out(
                document, entity, "CCL cannot hold entities of one type that overlap"
            )
    return channels
