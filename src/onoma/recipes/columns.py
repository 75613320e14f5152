"""A corpus's extra columns, which a recipe may refer to by number, as CRF++ does."""

import re
from collections.abc import Sequence

from onoma.document import Document
from onoma.features.templates import Template
from onoma.recipes.recipe import Recipe


def numbered_columns(recipe: Recipe, columns: Sequence[str]) -> list[str]:
    """The columns that the recipe reads by number, as column2, and the corpus has by name."""
    numbered = []
    for group, templates in recipe.settings.features.items():
        for name in (name for text in templates for name in Template.parse(text).attributes):
            if name not in columns and (match := _NUMBERED.fullmatch(name)):
                if _name_for_number(name, columns) is None:
                    problem = (
                        f"The corpus has no {name}, which CRF++ counts as {int(match[1]) - 1}. "
                        f"Between its tokens and its tags it has: {', '.join(columns) or 'none'}."
                    )
                    raise recipe.error_at(("features", group), problem)
                numbered.append(name)
    return list(dict.fromkeys(numbered))


_NUMBERED = re.compile(r"column([2-9]|[1-9]\d+)")


def column_of(document: Document, name: str) -> Sequence[str]:
    """Return a column by its name or its number, or nothing if the document lacks it."""
    columns = document.columns or {}
    return columns.get(name) or columns.get(_name_for_number(name, list(columns)) or name, ())


def _name_for_number(name: str, columns: Sequence[str]) -> str | None:
    match = _NUMBERED.fullmatch(name)
    found = columns[int(match[1]) - 2 :][:1] if match else ()
    return next((column for column in found if not _NUMBERED.fullmatch(column)), None)
