"""A recipe's table of lists."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

import msgspec
from msgspec import Struct

from onoma import formats
from onoma.annotators.base import BuildContext, Spec
from onoma.annotators.lists.compiler import compile_lists
from onoma.annotators.lists.derivation import derive_words
from onoma.annotators.lists.extension import MORFEUSZ, Extension, extend_lists
from onoma.annotators.lists.gazetteer import Gazetteer
from onoma.annotators.lists.sources import ListSource
from onoma.errors import OnomaError
from onoma.runtime.decoding import read_text

Sources = dict[str, list[str | ListSource] | str | ListSource]
"""Each list's sources, or its only one. A string is a file that must be there."""


class Extend(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Where inflected forms come from."""

    corpus: str | None = None
    dictionary: str | None = None
    optional: bool = False
    """Whether either file may be missing."""
    keep: list[str] = []

    def apply(self, lists: Mapping[str, Iterable[str]], context: BuildContext) -> Extension:
        def locate(name: str | None) -> Path | None:
            return context.locate(name, optional=self.optional) if name else None

        corpus = locate(self.corpus)
        dictionary = MORFEUSZ if self.dictionary == MORFEUSZ else locate(self.dictionary)
        documents = formats.read(corpus) if corpus else None
        return extend_lists(lists, corpus=documents, dictionary=dictionary, keep=self.keep)


class ListsSpec(Spec, tag="lists"):
    lists: Sources | str
    """The lists, or the name of a TOML file that holds them, so that recipes can share them."""
    match: str = "word"
    nested: bool = False
    ambiguity: str | None = None
    extend: Extend | None = None

    def build(self, context: BuildContext) -> Gazetteer:
        lists: Mapping[str, Iterable[str]] = self.entries(context)
        if self.extend:
            lists = self.extend.apply(lists, context).lists
        return compile_lists(
            lists, context, match=self.match, nested=self.nested, ambiguity=self.ambiguity
        )

    def entries(self, context: BuildContext) -> dict[str, Iterable[str]]:
        """Each list's entries. Every file is found now, and read when its entries are wanted."""
        lists = (
            _read_shared_lists(self.lists, context) if isinstance(self.lists, str) else self.lists
        )
        return {
            name: chain(*(_read(source, context) for source in _sources(given)))
            for name, given in lists.items()
        }


def _read_shared_lists(name: str, context: BuildContext) -> Sources:
    path = context.locate(name) or name
    text = read_text(path)
    try:
        return msgspec.toml.decode(text, type=Sources)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise OnomaError(
            f'{path}: not a table of lists: {error}. Expected lines such as city = ["cities.txt"].'
        ) from None


def _read(source: ListSource, context: BuildContext) -> Iterable[str]:
    entries = source.read(source.locate(context))
    rules = context.locate(source.derive) if source.derive else None
    return derive_words(entries, rules) if rules else entries


def _sources(given: list[str | ListSource] | str | ListSource) -> list[ListSource]:
    several = given if isinstance(given, list) else [given]
    return [ListSource(source) if isinstance(source, str) else source for source in several]
