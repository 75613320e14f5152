"""The annotator that gives each word an embedding for the network, and clusters for templates."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from onoma.annotators.base import Annotator, BuildContext, Spec, forms_after
from onoma.annotators.vectors.lookup import MATCH_FEATURES, Matches, Pooled
from onoma.annotators.vectors.recasing import RECASED, recase
from onoma.annotators.vectors.table import SUFFIX, Table, shipped_table
from onoma.errors import OnomaError, choices
from onoma.features.batch import Batch
from onoma.languages import FOLDER
from onoma.runtime.arrays import require
from onoma.runtime.simd import LANES

Dimensions = Annotated[int, Meta(ge=0, multiple_of=LANES)]


def _shipped() -> dict[str, Path]:
    return {path.relative_to(FOLDER).as_posix(): path for path in FOLDER.rglob(f"*{SUFFIX}")}


class Vectors(Annotator, tag="vectors"):
    name: str
    form: str
    pools: tuple[int, int, int]
    """How many dimensions to take of a word's first entry, its entries' mean, and its last."""
    recase: bool
    table: Table | str
    """A ready model's file names one of the package's tables. Once loaded, it is the table."""

    def __post_init__(self) -> None:
        if isinstance(self.table, str):
            require(self.table in _shipped(), "name of a table")
            self.table = shipped_table(_shipped()[self.table])
        limit = self.table.dimensions
        require(all(0 <= size <= limit and size % LANES == 0 for size in self.pools), "vectors")

    def attributes(self) -> list[str]:
        return [f"{self.name}_first", f"{self.name}_last", *([RECASED] if self.recase else [])]

    def reads(self) -> list[str]:
        return [self.form]

    def can_follow(self, earlier: Sequence[Annotator]) -> bool:
        return self.form in forms_after(earlier) and not (self.recase and earlier)

    def vectors(self) -> dict[str, int]:
        return {self.name: MATCH_FEATURES + sum(self.pools)}

    def annotate(self, batch: Batch) -> None:
        assert isinstance(self.table, Table)
        if self.recase:
            recase(batch, self.table)
        matches = Matches.of(self.table, batch.forms[self.form])
        keys, columns = matches.clusters(self.table), batch.word_columns
        columns[f"{self.name}_first"], columns[f"{self.name}_last"] = keys[0], keys[1]
        batch.vectors[self.name] = Pooled(self.table, matches, self.pools)


class VectorsSpec(Spec, tag="vectors"):
    name: str
    file: str
    """A table, or a text file as word2vec and fastText write them."""
    form: str = "word"
    first: Dimensions = 0
    mean: Dimensions = 128
    last: Dimensions = 0
    recase: bool = False

    def build(self, context: BuildContext) -> Vectors:
        from onoma.annotators.vectors.text_files import (
            read_vector_file,  # tagging needs no compression
        )

        if self.recase and context.built:
            raise OnomaError(f"{self.name} has recase = true, so it must be the first annotator.")
        if self.form not in (forms := forms_after(context.built)):
            raise OnomaError(f'There is no form "{self.form}". {choices(self.form, forms)}')
        path = context.locate(self.file)
        assert path
        shipped = path.suffix == SUFFIX and FOLDER in path.parents
        table = shipped_table(path) if shipped else read_vector_file(path, context.language)
        first, mean, last = (min(n, table.dimensions) for n in (self.first, self.mean, self.last))
        return Vectors(self.name, self.form, (first, mean, last), self.recase, table)
