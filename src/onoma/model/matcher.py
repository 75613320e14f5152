"""A grammar on its own, to see what it matches in a text."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from onoma import languages
from onoma.annotators.base import Annotator, BuildContext
from onoma.annotators.grammar.compiler import compile_grammar
from onoma.annotators.grammar.matcher import Grammar
from onoma.annotators.grammar.spec import GrammarSpec
from onoma.annotators.lists.compiler import compile_lists
from onoma.annotators.lists.entries import Names, entries_of
from onoma.document import Document
from onoma.errors import OnomaError
from onoma.model.base import TextModel
from onoma.model.batching import annotate_group
from onoma.model.entities import entities_of
from onoma.model.inputs import Group
from onoma.model.nesting import EntityArrays
from onoma.model.recipe import load_recipe
from onoma.model.recogniser import Model
from onoma.runtime.paths import PathLike
from onoma.text.language import Language


class Matcher(TextModel):
    """It is called like a model. Each match is an entity of depth 0, with its rule's name."""

    def __init__(self, grammar: Grammar, earlier: list[Annotator], language: Language) -> None:
        super().__init__(language, threads=1)
        self._grammar, self._annotators = grammar, [*earlier, grammar]

    @property
    def labels(self) -> list[str]:
        return list(self._grammar.names)

    def _tag_group(self, group: Group, offset: int) -> list[Document]:
        layout, batch = annotate_group(group, self.language, self._annotators)
        rows = [np.empty((3, 0), np.int32)]
        for number, name in enumerate(self.labels if len(batch) else ()):
            starts, ends, labels = batch.spans[name]
            rows.append(np.stack([starts, ends, labels + number]))
        spans = np.hstack(rows)
        starts, ends, labels = spans[:, np.lexsort((-spans[1], spans[0]))]
        found = EntityArrays(
            starts, ends, labels, np.zeros_like(labels), np.ones(len(labels), np.float32)
        )
        return group.tagged(layout, entities_of(found, self.labels, layout, group.texts, offset))


def load_grammar(
    file: PathLike | None = None,
    *,
    rules: str | None = None,
    language: str | None = None,
    lists: Mapping[str, Names] | None = None,
    recipe: PathLike | Model | None = None,
    resources: PathLike | None = None,
) -> Matcher:
    """Compile a grammar's file, or `rules` given as text.

    It can refer to `lists`, each a file or its entries, and to the lists and attributes of a
    recipe or of a trained model.
    """
    if (file is None) == (rules is None):
        raise TypeError("Give either a grammar's file or its rules.")
    context = _build_context(language, recipe, [Path(), *([Path(resources)] if resources else [])])
    path = None if file is None else context.find(os.fspath(file))
    if file is not None and not (path and path.is_file()):
        raise OnomaError(f"There is no grammar file {file}. Check its path.")
    if lists:
        entries = {name: entries_of(given, name) for name, given in lists.items()}
        context.built.append(compile_lists(entries, context))
    grammar = compile_grammar(path or rules or "", context)
    return Matcher(grammar, context.built, context.language)


def _build_context(
    code: str | None, recipe: PathLike | Model | None, folders: list[Path]
) -> BuildContext:
    """Leaves out the recipe's grammars, as the one to try is often a new version of one of them."""
    if recipe is None:
        return BuildContext(languages.language(code), folders)
    if isinstance(recipe, Model):
        if code and languages.language(code).code != recipe.language.code:
            raise OnomaError(f"The model is not for the language {code}. Leave the language out.")
        others = [a for a in recipe.parts.annotators if not isinstance(a, Grammar)]
        return BuildContext(recipe.language, folders, others)
    loaded = load_recipe(recipe, code)
    folders += [source.path.parent for source in loaded.sources]
    context = BuildContext(languages.language(code or loaded.settings.language), folders)
    for spec in loaded.specs():
        if not isinstance(spec, GrammarSpec):
            context.built.append(spec.build(context))
    return context
