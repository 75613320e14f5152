"""`onoma recipes`"""

from typing import Annotated

from typer import Argument, Option

from onoma.cli.outputs import show


def recipes(
    name: Annotated[
        str | None, Argument(metavar="[NAME|FILE.toml]", help="The recipe to print.")
    ] = None,
    whole: Annotated[
        bool, Option("--whole", help="Print it merged with the recipes that it extends.")
    ] = False,
) -> None:
    """List the built-in recipes, or print one."""
    import msgspec

    from onoma.model.recipe import load_recipe
    from onoma.recipes.reading import built_in

    if name is None:
        width = max(map(len, built_in()))
        rows = ((name, load_recipe(name).settings.description) for name in built_in())
        show("\n".join(f"{name:{width}}  {description}" for name, description in rows))
    else:
        recipe = load_recipe(name)
        text = msgspec.toml.encode(recipe.table).decode() if whole else recipe.sources[0].text
        show(text.removesuffix("\n"))
