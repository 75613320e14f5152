"""The Polish paper's intermediate configurations, as changes to the built-in recipes."""

from pathlib import Path

from onoma.experiments.variants import drop_templates, expand_templates
from onoma.recipes.recipe import Recipe

TEMPLATES = {
    "Road#1": "road_prefix[-1]/road_nam[0]",
    "City#1": "road_nam[0]/pattern[1]/pattern[2]/country_nam[3]",
    "Person#1": "base[-1]/first_nam[0]/last_nam[1]/base[2]/last_nam[3]",
    "Person#2": "base[-2]/first_nam[-1]/pattern[0]/base[1]",
}
DELETED = -1
REDUCTIONS = {
    "number": DELETED,
    "case": 0,
    "ctag": DELETED,
    "class": 1,
    "suffix2": DELETED,
    "pattern": 0,
    "city_nam": 0,
    "suffix3": 0,
    "base": 0,
    "hyp1": DELETED,
}
"""Table 9, in order: how far each attribute's window still reaches."""
LISTS = {
    "first_nam": "forename",
    "last_nam": "surname",
    "country_nam": "country",
    "city_nam": "city",
    "road_nam": "road",
}


def reduced(recipe: Recipe, steps: int) -> Recipe:
    """After so many of the paper's reductions."""
    reaches = dict(list(REDUCTIONS.items())[:steps])
    single = (template for template in expand_templates(recipe) if len(template.attributes) == 1)
    cut = [t for t in single if abs(t.offsets[0]) > reaches.get(t.attributes[0], 2)]
    return drop_templates(recipe, cut)


def with_setting(recipe: Recipe, kind: str, **keys: object) -> Recipe:
    """With these keys in each annotator of one kind."""
    tables = recipe.settings.annotator
    return recipe.changed(annotator=[t | keys if t["kind"] == kind else t for t in tables])


def extended_from(recipe: Recipe, corpus: Path) -> Recipe:
    """With another corpus as the source of inflected forms."""
    tables = [
        table | {"extend": table["extend"] | {"corpus": str(corpus)}}
        if "extend" in table
        else table
        for table in recipe.settings.annotator
    ]
    return recipe.changed(annotator=tables)


def with_chunkers(recipe: Recipe, *names: str) -> Recipe:
    """With only these of its chunkers."""
    return recipe.changed(chunker=[c for c in recipe.table["chunker"] if c["name"] in names])


def with_doubtful_cities(recipe: Recipe) -> Recipe:
    """With the paper's own test of ambiguity: the five lists, and not a city's context."""
    chunkers = [c | {"unambiguous_among": list(LISTS)} for c in recipe.table["chunker"]]
    return recipe.changed(chunker=chunkers)


def with_every_list(recipe: Recipe) -> Recipe:
    """With a further chunker, `every list`, for the unambiguous names of all five types."""
    chunker = {"name": "every list", "labels": LISTS, "unambiguous_among": list(LISTS)}
    return recipe.changed(chunker=[*recipe.table["chunker"], chunker])
