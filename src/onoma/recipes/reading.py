"""Finding and reading a recipe's file, and the files that it extends."""

import os
import re
import tomllib
from pathlib import Path

from onoma import languages
from onoma.errors import OnomaError, choices
from onoma.recipes.crfpp import TemplateFile
from onoma.recipes.errors import RecipeFile
from onoma.recipes.recipe import Recipe, merge_tables
from onoma.runtime.decoding import read_text
from onoma.runtime.paths import PathLike

FOLDER = Path(__file__).parent / "built_in"
_BACKSLASH_REMEDY = (
    r" Write a Windows path in single quotes, as in 'C:\Users\names.txt', or with /."
)


def built_in() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def read_recipe(name: PathLike, language: str | None, base: Recipe | None = None) -> Recipe:
    """Read a built-in recipe or a file, which extends `base` unless it names another recipe."""
    return _read(os.fspath(name), Path(), (), language, base)


def _read(
    name: str,
    folder: Path,
    extending: tuple[Path, ...],
    language: str | None,
    base: Recipe | None = None,
) -> Recipe:
    own = f"{name}-{languages.language(language).code}"
    if (
        name == "default"
        and own in built_in()
        and (FOLDER / f"{own}.toml").resolve() not in extending
    ):
        name = own
    path = FOLDER / f"{name}.toml" if name in built_in() else folder / name
    if not path.is_file():
        raise OnomaError(f'"{name}" is no file and no built-in recipe. {choices(name, built_in())}')
    if path.resolve() in extending:
        raise OnomaError(f"{name} extends itself.")
    source = RecipeFile(path, read_text(path))
    if (templates := TemplateFile(*source)).is_template:
        return Recipe(name, templates.table(), (templates,))
    try:
        table = tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        number = line[1] if line else source.text.count("\n") + 1
        remedy = (
            _BACKSLASH_REMEDY if re.search("hex value|Unescaped|Unicode scalar", str(error)) else ""
        )
        raise OnomaError(f"{path}:{number}: not valid TOML. {error}.{remedy}") from None
    base = base or Recipe("", {"trainer": {"algorithm": "online"}}, ())
    if isinstance(parent := table.get("extends"), str):
        try:
            wanted = language or str(table.get("language", ""))
            base = _read(table.pop("extends"), path.parent, (*extending, path.resolve()), wanted)
        except OnomaError as error:
            raise OnomaError(f"{source.place(('extends',))}: extends {parent}: {error}") from None
    return Recipe(name, merge_tables(base.table, table), (source, *base.sources))
