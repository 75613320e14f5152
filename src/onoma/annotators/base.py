"""The base classes of annotators, and of their settings in a recipe.

A recipe's `[[annotator]]` table is a Spec. Training builds an Annotator from it, which the model
file stores, and which writes its columns into each batch in training and in tagging alike.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from onoma.errors import OnomaError, choices
from onoma.features.attributes import FORMS, is_built_in
from onoma.features.batch import Batch
from onoma.languages import FOLDER
from onoma.runtime.arrays import require
from onoma.text.language import Language


class Annotator(Struct, tag_field="kind", dict=True):
    """Fields are plain values, structs and arrays, and `__post_init__` validates the arrays."""

    def attributes(self) -> list[str]:
        """The names of the columns that `annotate` writes."""
        raise NotImplementedError

    def spans(self) -> list[str]:
        """The names under which `annotate` writes `batch.spans`."""
        return []

    def forms(self) -> list[str]:
        """The names of the spellings that `annotate` adds, whose affixes templates may use."""
        return []

    def vectors(self) -> dict[str, int]:
        """The names under which `annotate` writes `batch.vectors`, and their sizes."""
        return {}

    def states(self) -> dict[str, int]:
        """The names under which `annotate` writes `batch.states`, and their sizes."""
        return {}

    def reads(self) -> list[str]:
        """The attributes that `annotate` needs, so that a corpus's extra columns are supplied."""
        return []

    def can_follow(self, earlier: Sequence["Annotator"]) -> bool:
        """Return whether the earlier annotators write the forms and spans that this one needs."""
        return True

    def annotate(self, batch: Batch) -> None:
        """A token's values depend on its own sentence only. Safe to call from several threads."""
        raise NotImplementedError


def run_annotators(annotators: Iterable[Annotator], batch: Batch) -> None:
    for annotator in annotators:
        annotator.annotate(batch)


def forms_after(annotators: Sequence[Annotator]) -> list[str]:
    """Return the word forms that exist once these annotators have run."""
    return [*FORMS, *(form for annotator in annotators for form in annotator.forms())]


def require_inputs(
    names: Iterable[str], annotators: Sequence[Annotator], columns: Iterable[str] = ()
) -> None:
    """Require that each attribute is built in, among the columns, or written by an annotator."""
    unknown = set(names).difference(columns, *(a.attributes() for a in annotators))
    require(all(is_built_in(name, forms_after(annotators)) for name in unknown), "attributes")


def require_order(annotators: Sequence[Annotator], columns: Sequence[str] = ()) -> None:
    """Require that what each annotator reads is there when it runs."""
    for place, annotator in enumerate(annotators):
        require_inputs(annotator.reads(), annotators[:place], columns)
        require(annotator.can_follow(annotators[:place]), "order of annotators")


@dataclass
class BuildContext:
    """The language, folders and earlier annotators that `Spec.build` may use."""

    language: Language
    folders: list[Path] = field(default_factory=list)
    """Where a user's files may be: the resources folder, and the recipe's own."""
    built: list[Annotator] = field(default_factory=list)
    """The annotators that come earlier in the recipe."""
    missing: list[str] = field(default_factory=list)
    """Optional resources that were not found, to tell the user."""
    columns: list[str] = field(default_factory=list)
    """The names of the corpus's own extra columns."""

    def find(self, name: str) -> Path | None:
        """A resource by its relative path: the user's, or else the one in the package."""
        candidates = (folder / name for folder in [*self.folders, FOLDER])
        return next((path for path in candidates if path.exists()), None)

    def locate(self, name: str, *, optional: bool = False) -> Path | None:
        """`find`, where a missing resource is an error, or is noted if it is optional."""
        path = self.find(name)
        if path is None and not optional:
            places = ", ".join(map(str, self.folders)) or "no folder of yours"
            raise OnomaError(
                f"Cannot find {name}, which the recipe needs (looked in {places} and in the "
                "package). Put it beside the recipe, or name its folder with --resources."
            )
        if path is None and name not in self.missing:
            self.missing.append(name)
        return path

    def needed_for(self, attribute: str) -> list[Annotator]:
        """Return the annotators that must run to give a form or a column, if any."""
        known = list(FORMS)
        for count, annotator in enumerate([None, *self.built]):
            known += [*annotator.attributes(), *annotator.forms()] if annotator else []
            if attribute in known:
                return self.built[:count]
        raise OnomaError(f'No earlier annotator writes "{attribute}". {choices(attribute, known)}')


class Spec(Struct, tag_field="kind", forbid_unknown_fields=True, kw_only=True):
    """An annotator's settings, as a recipe gives them."""

    def build(self, context: BuildContext) -> Annotator:
        raise NotImplementedError
