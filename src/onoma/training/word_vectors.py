"""A user's own word vectors: making a table, and adding tables to a recipe."""

from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

from onoma import languages
from onoma.annotators.vectors.skip_gram import learn_table
from onoma.annotators.vectors.table import Table
from onoma.annotators.vectors.text_files import read_vector_file
from onoma.errors import OnomaError
from onoma.recipes.recipe import Recipe
from onoma.runtime.paths import PathLike

_POOLED_DIMENSIONS = {"first": 96, "mean": 0, "last": 192}
"""How many dimensions the network reads of a word's first table entry, of its entries' mean, and of
its last entry. For an unknown word, the first and last entries are the longest known words with
which it starts and ends.
"""


def learn_vectors(
    texts: Iterable[str],
    *,
    language: str | None = None,
    epochs: int = 10,
    progress: Callable[[str, float, float], None] | None = None,
) -> Table:
    """Learn a table from raw texts, such as the lines of a file. `save` writes it."""
    if isinstance(texts, str):
        raise TypeError("learn_vectors takes many texts, such as a list or an open file.")
    if epochs < 1:
        raise OnomaError(f"epochs is {epochs}. Expected 1 or more.")
    return learn_table(texts, languages.language(language), epochs, progress or (lambda *_: None))


def read_vectors(path: PathLike, *, language: str | None = None) -> Table:
    """Compile a text file as word2vec, fastText and GloVe write them, or read a saved table."""
    return read_vector_file(Path(path), languages.language(language))


def with_vectors(recipe: Recipe, path: PathLike) -> Recipe:
    """Add a table's clusters to the recipe's features, and its vectors to any network's inputs."""
    if not Path(path).is_file():
        raise OnomaError(f"There is no file of vectors {path}. `onoma vectors` makes one.")
    settings = recipe.settings
    taken = {*settings.features, *(getattr(spec, "name", "") for spec in recipe.specs())}
    name = next(name for number in count(1) if (name := f"vectors{number}") not in taken)
    table = {
        "kind": "vectors",
        "name": name,
        "file": str(Path(path).absolute()),
        **_POOLED_DIMENSIONS,
    }
    features = {name: [f"{name}_first[-1..1]", f"{name}_last[-1..1]"]}
    recipe = recipe.changed(extra_annotator=[table], features=features)
    if settings.network:
        return recipe.changed(network={"vectors": [*settings.network.vectors, name]})
    return recipe
