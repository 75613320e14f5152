"""The options that all experiments share, and the way from them to a study and its result."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

from typer import Argument, Option

from onoma.cli.corpora import CorpusOptions, corpus_files, report_repairs
from onoma.cli.option_groups import expand_options
from onoma.cli.options import (
    AsJson,
    LabelRules,
    LanguageCode,
    MetricName,
    Resources,
    Threads,
)
from onoma.cli.outputs import STANDARD, output_stream
from onoma.cli.terminal import progress_bar
from onoma.document import Corpus
from onoma.errors import OnomaError

if TYPE_CHECKING:
    from onoma.experiments import Study
    from onoma.experiments.results import Result

RecipeName = Annotated[str, Option(metavar="NAME|FILE.toml", help="A built-in recipe, or yours.")]


@dataclass
class StudyOptions(CorpusOptions):
    files: Annotated[list[Path], Argument(metavar="FILE", help="Labelled corpora.")]
    folds: Annotated[
        int | None,
        Option("--folds", "-k", min=2, metavar="K", help="By default 10, and 4 in `reduce`."),
    ] = None
    by: Annotated[
        str | None,
        Option(metavar="document|sentence", help="What folds keep whole; documents, if any."),
    ] = None
    test: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Train once and score on this corpus, in place of folds."),
    ] = None
    dev: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A further corpus, to stop early on.")
    ] = None
    mapping: LabelRules = None
    metric: MetricName = None
    language: LanguageCode = None
    resources: Resources = None
    seed: Annotated[
        int, Option(min=0, max=2**32 - 1, metavar="N", help="For the folds and the bootstrap.")
    ] = 0
    journal: Annotated[
        Path | None, Option(metavar="FILE", help="Keep each fold's score here, and resume from it.")
    ] = None
    chart: Annotated[
        str | None, Option(metavar="FILE", help="Also draw the result, as .png, .svg or .pdf.")
    ] = None
    as_json: AsJson = False
    threads: Threads = None

    def corpus(self, paths: list[Path]) -> Corpus:
        report_repairs(corpus := self.read(paths))
        return corpus

    @contextmanager
    def study(self, *recipes: str, folds: int = 10) -> "Iterator[Study]":
        """Yield a study, with a progress bar. Recipes are checked before any corpus is read."""
        from onoma.experiments import Study
        from onoma.model.recipe import load_recipe

        if self.test and self.folds:
            raise OnomaError("--test takes the place of folds. Give either it or --folds.")
        named = {load_recipe(recipe, self.language).settings.language for recipe in recipes}
        with progress_bar() as progress:
            yield Study(
                self.corpus(self.files),
                folds=self.folds or folds,
                by=self.by,
                test=self.corpus(self.test) if self.test else None,
                dev=self.corpus(self.dev) if self.dev else None,
                mapping=self.mapping,
                metric=self.metric,
                language=self.language or (named.pop() if len(named) == 1 else None),
                resources=self.resources,
                seed=self.seed,
                journal=self.journal,
                threads=self.threads,
                progress=progress,
            )

    def output(self, path: str, *more_inputs: str) -> AbstractContextManager[BinaryIO]:
        corpora = corpus_files(self.files, self.test, self.dev, [self.resources])
        return output_stream(path, [*corpora, self.journal, self.mapping, *more_inputs])


def experiment(command: "Callable[..., Result]") -> Callable[..., None]:
    """Make a command of a function that takes `StudyOptions` and returns a result to print."""

    @wraps(command)
    def run(setup: StudyOptions, **options: Any) -> None:
        from onoma.experiments.charts import chart_format

        kind = chart_format(setup.chart) if setup.chart else None
        with ExitStack() as stack:
            picture = stack.enter_context(setup.output(setup.chart)) if setup.chart else None
            screen = stack.enter_context(setup.output(STANDARD))
            result = command(setup, **options)
            screen.write(f"{result.to_json() if setup.as_json else result}\n".encode())
            if picture:
                result.figure().savefig(picture, format=kind)

    return expand_options(run)
