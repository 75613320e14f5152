"""Checking a recipe's chunkers against its annotators and the corpus's labels."""

import warnings
from collections.abc import Collection

from onoma.annotators.chunkers import CRF
from onoma.errors import OnomaWarning, choices
from onoma.recipes.recipe import Recipe


def check_chunkers(recipe: Recipe, sources: Collection[str], labels: Collection[str]) -> None:
    """Require that each chunker's lists and rules exist, and that the corpus has its labels."""
    taken = [CRF]
    for number, chunker in enumerate(recipe.settings.chunker):
        if chunker.name in taken:
            problem = f'The name "{chunker.name}" is taken. Give the chunker another.'
            raise recipe.error_at(("chunker", number, "name"), problem)
        taken.append(chunker.name)
        for source in chunker.sources:
            if source not in sources:
                problem = f'There is no list or public rule "{source}". {choices(source, sources)}'
                key = "labels" if source in chunker.labels else "unambiguous_among"
                raise recipe.error_at(("chunker", number, key, source), problem)
        for source, label in chunker.labels.items():
            if isinstance(label, str) and label not in labels:
                problem = f'The corpus has no label "{label}". {choices(label, sorted(labels))}'
                raise recipe.error_at(("chunker", number, "labels", source), problem)
        if not chunker.label_numbers(list(labels)):
            message = f"The {chunker.name} chunker stays idle: the corpus has none of its labels."
            warnings.warn(message, OnomaWarning, stacklevel=4)
