"""Adding lists and grammars to a finished model, with no retraining."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from onoma.annotators.base import Annotator, BuildContext
from onoma.annotators.grammar.compiler import compile_grammar
from onoma.annotators.grammar.matcher import Grammar
from onoma.annotators.lists.compiler import compile_lists
from onoma.annotators.lists.entries import Names, entries_of
from onoma.annotators.overrides import ANY_LABEL, Override
from onoma.errors import OnomaError, choices
from onoma.languages import FOLDER
from onoma.model.pipeline import Pipeline
from onoma.runtime.paths import PathLike, as_list
from onoma.scoring.tags import is_type

EVERY_LABEL = "*"
SHIPPED_GRAMMARS = ("dates", "times", "money", "percentages")


def add_rules(
    pipeline: Pipeline[Annotator],
    always: Mapping[str, Names],
    never: Mapping[str, Names] | Names,
    grammars: PathLike | Iterable[PathLike],
    lists: Mapping[str, Names],
    ignore_case: bool,
) -> Pipeline[Annotator]:
    compiler = _RuleCompiler(pipeline, "lower" if ignore_case else "word")
    forced = {
        compiler.add_list(names, label): compiler.number(label) for label, names in always.items()
    }
    if lists:
        entries = {name: entries_of(names, name) for name, names in lists.items()}
        compiler.added.append(compile_lists(entries, compiler.context(), match=compiler.match))
    for grammar in as_list(grammars):
        forced |= compiler.add_grammar(grammar)
    never = never if isinstance(never, Mapping) else {EVERY_LABEL: never}
    blocked = {
        compiler.add_list(names, label): compiler.existing_number(label)
        for label, names in never.items()
    }
    return replace(
        pipeline.with_labels(compiler.labels),
        annotators=[*pipeline.annotators, *compiler.added],
        overrides=[*pipeline.overrides, Override(forced, blocked)],
    )


class _RuleCompiler:
    """Collects the annotators and labels that one set of rules adds to a pipeline."""

    def __init__(self, pipeline: Pipeline[Annotator], match: str) -> None:
        self.pipeline, self.match = pipeline, match
        self.labels = list(pipeline.labels)
        self.added: list[Annotator] = []

    def context(self) -> BuildContext:
        """Leaves out the model's grammars, so that a user's rules may reuse their names."""
        others = [a for a in (*self.pipeline.annotators, *self.added) if not isinstance(a, Grammar)]
        return BuildContext(self.pipeline.language, [Path()], others)

    def number(self, label: str) -> int:
        """Return the number of the model's label, ignoring case, or else add the label."""
        if label == EVERY_LABEL or not is_type(label):
            raise OnomaError(f'"{label}" cannot be a label. Use a word, such as PRODUCT.')
        if label not in self.labels:
            for number, known in enumerate(self.labels):
                if known.casefold() == label.casefold():
                    return number
            self.labels.append(label)
        return self.labels.index(label)

    def existing_number(self, label: str) -> int:
        if label != EVERY_LABEL and label not in self.labels:
            raise OnomaError(f'The model has no label "{label}". {choices(label, self.labels)}')
        return ANY_LABEL if label == EVERY_LABEL else self.labels.index(label)

    def add_list(self, names: Names, label: str) -> str:
        lists = {self._unused_name(): entries_of(names, label)}
        self.added.append(compile_lists(lists, self.context(), match=self.match))
        return next(iter(lists))

    def add_grammar(self, given: PathLike) -> dict[str, int]:
        """Each public rule's name is its label, unless the grammar is given as LABEL=GRAMMAR."""
        label, name = "", os.fspath(given)
        if isinstance(given, str) and "=" in given and not Path(given).exists():
            label, _, name = given.partition("=")
        if name in SHIPPED_GRAMMARS:
            grammar = compile_grammar(
                self._shipped_path(name), BuildContext(self.pipeline.language)
            )
        elif Path(name).is_file():
            grammar = compile_grammar(Path(name), self.context())
        else:
            raise OnomaError(
                f'"{name}" is no file and no shipped grammar. {choices(name, SHIPPED_GRAMMARS)}'
            )
        labels = [label or rule for rule in grammar.names]
        sources = [f"{self._unused_name()}_{rule}" for rule in grammar.names]
        self.added.append(replace(grammar, names=sources))
        return dict(zip(sources, map(self.number, labels), strict=True))

    def _unused_name(self) -> str:
        """Return a name that no attribute of the model has, so that its features do not change."""
        return f"override_{len(self.pipeline.annotators) + len(self.added)}"

    def _shipped_path(self, name: str) -> Path:
        paths = {path.parts[-3]: path for path in sorted(FOLDER.glob(f"*/grammars/{name}.grammar"))}
        if (code := self.pipeline.language.code) not in paths:
            raise OnomaError(
                f"The {name} grammar ships for {', '.join(paths)}, and the model's language is "
                f"{code or 'not set'}. Train with --language, or give a grammar of your own."
            )
        return paths[code]
