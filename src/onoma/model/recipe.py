"""The recipe to train a model by: one that the user names, or the one that a model stores."""

from onoma.annotators.base import Annotator
from onoma.model.pipeline import Pipeline
from onoma.recipes.reading import read_recipe
from onoma.recipes.recipe import Recipe
from onoma.runtime.paths import PathLike


def load_recipe(recipe: "PathLike | Recipe", language: str | None = None) -> Recipe:
    """Load a built-in recipe by its name, or a TOML file, and check all but its attribute names.

    For a language with resources of its own, `default` is the recipe `default-CODE`.
    """
    if not isinstance(recipe, Recipe):
        recipe = read_recipe(recipe, language)
    recipe.tagger_config(depth=1)
    list(recipe.specs())
    return recipe


def recipe_of(pipeline: Pipeline[Annotator]) -> Recipe:
    return Recipe(str(pipeline.card.get("recipe", "the model's recipe")), pipeline.recipe, ())
