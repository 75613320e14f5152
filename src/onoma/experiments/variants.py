"""Recipes with some of their features taken out."""

import os
from collections.abc import Collection, Iterator
from itertools import groupby
from pathlib import Path

import msgspec
from msgspec.structs import replace

from onoma.features.templates import Template
from onoma.recipes.reading import FOLDER
from onoma.recipes.recipe import Recipe
from onoma.runtime.paths import PathLike


def expand_templates(recipe: Recipe) -> list[Template]:
    """Return the templates of `features`, each at a single offset: `word[-1..1]` makes three."""
    templates = recipe.tagger_config(depth=0).templates
    return list(dict.fromkeys(place for template in templates for place in _expand(template)))


def drop_templates(recipe: Recipe, dropped: Collection[Template]) -> Recipe:
    """Return the recipe without these single-offset templates. A range may split in two."""
    groups = {
        name: [
            str(rest) for text in texts for rest in _remaining_ranges(Template.parse(text), dropped)
        ]
        for name, texts in recipe.settings.features.items()
    }
    return recipe.changed(features=groups)


def as_toml(recipe: Recipe, folder: PathLike = ".") -> str:
    """Return the text of a recipe file that is to be saved in this folder."""
    table = {key: value for key, value in recipe.table.items() if value is not None}
    source_folders = {source.path.resolve().parent for source in recipe.sources} - {
        FOLDER.resolve()
    }
    if any(recipe.specs()) and source_folders - {Path(folder).resolve()}:
        # Resources are looked for beside the recipes that one extends.
        name = os.path.relpath(recipe.sources[0].path.resolve(), Path(folder).resolve())
        table = {"extends": name, "annotator": [], **table}
    return msgspec.toml.encode(table).decode()


def _expand(template: Template) -> Iterator[Template]:
    for shift in range(template.places):
        yield Template(template.attributes, tuple(offset + shift for offset in template.offsets))


def _remaining_ranges(template: Template, dropped: Collection[Template]) -> Iterator[Template]:
    for is_dropped, run in groupby(_expand(template), dropped.__contains__):
        if not is_dropped:
            first, *others = run
            yield replace(first, places=1 + len(others))
