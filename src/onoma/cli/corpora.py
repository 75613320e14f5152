"""Reading the labelled files that a command is given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from onoma.cli.options import Encoding, Ignore, SentenceEnd, TagNames
from onoma.cli.terminal import say
from onoma.document import Corpus, Document

if TYPE_CHECKING:
    from onoma.formats.reading import ReadOptions


@dataclass(kw_only=True)
class CorpusOptions:
    """How to read corpora. A command takes these as one parameter, with `expand_options`."""

    encoding: Encoding = None
    strict: Annotated[
        bool, Option("--strict", help="Refuse I-X after O or after another type; do not repair it.")
    ] = False
    ignore: Ignore = None
    sentence_end: SentenceEnd = None
    tags: TagNames = None

    def read_options(self, format: str | None = None) -> "ReadOptions":
        from onoma.formats.reading import ReadOptions

        tags = self.tags and self.tags.split(",")
        return ReadOptions(format, self.strict, self.ignore, self.sentence_end, self.encoding, tags)

    def read(self, paths: Iterable[Path] | None, format: str | None = None) -> Corpus:
        """Read all the files into one corpus."""
        from onoma.formats.reading import joined, read_corpus

        return joined(read_corpus(path, self.read_options(format)) for path in paths or ())


def report_repairs(*corpora: Corpus) -> None:
    if repairs := sum(corpus.repairs for corpus in corpora):
        say(f"Repaired tags: {repairs}. `onoma check` lists them.")


def corpus_files(*groups: Iterable[Path | None] | None) -> Iterator[Path]:
    """Yield every file that reading these corpora may open."""
    from onoma.formats.reading import files_behind

    for path in filter(None, chain.from_iterable(filter(None, groups))):
        yield from files_behind(path)


def read_tagged_corpora(paths: Iterable[Path], encoding: str | None) -> Iterator[Document]:
    """Yield the documents of corpora with parts of speech, reading each file only when needed."""
    from onoma.formats.reading import read_pos_corpus

    for path in paths:
        yield from read_pos_corpus(path, encoding=encoding)
