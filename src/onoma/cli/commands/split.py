"""`onoma split`"""

from contextlib import ExitStack
from itertools import compress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from onoma.cli.bundles import bundled
from onoma.cli.corpora import CorpusOptions, files_of, mention_repairs
from onoma.cli.options import LanguageCode
from onoma.cli.outputs import STANDARD
from onoma.cli.terminal import say
from onoma.errors import OnomaError


@bundled
def split(
    files: Annotated[list[Path], Argument(metavar="FILE|FOLDER", help="Labelled corpora.")],
    reading: CorpusOptions,
    train: Annotated[str, Option(metavar="OUT", help="The file to train on.")],
    test: Annotated[str, Option(metavar="OUT", help="The file to evaluate on.")],
    dev: Annotated[
        str | None, Option(metavar="OUT", help="A further held-out file, for `train --dev`.")
    ] = None,
    count: Annotated[
        int, Option("--one-in", min=2, metavar="N", help="The share of each held-out file.")
    ] = 5,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="For the draw.")] = 0,
    language: LanguageCode = None,
) -> None:
    """Hold out a part of a corpus to evaluate on."""
    from onoma import languages
    from onoma.cli.results import output_format, results
    from onoma.experiments.splits import Split
    from onoma.formats import losses
    from onoma.formats.corpora import labels_in
    from onoma.formats.source import counted

    names = [train, *filter(None, [dev]), test]
    if STANDARD in names or len({Path(name).resolve() for name in names}) < len(names):
        raise OnomaError("Give --train, --test and --dev each a file of its own.")
    if count < len(names):
        raise OnomaError("With --dev, --one-in 2 leaves nothing to train on. Give 3 or more.")
    formats, inputs = [output_format(None, name) for name in names], list(files_of(files))
    with ExitStack() as stack:
        outputs = [
            stack.enter_context(results(name, format, inputs, language=language))
            for name, format in zip(names, formats, strict=True)
        ]
        corpus = reading.read(files)
        mention_repairs(corpus)
        dealt = Split.folded(corpus, languages.language(language), None, count, seed)
        # The last folds are held out, so that --dev does not change the test file.
        places = (dealt.folds - (count - len(names))).clip(0)
        parts = [list(compress(dealt.units, places == place)) for place in range(len(names))]
        for output, part in zip(outputs, parts, strict=True):
            output.write(part)
    for name, format, part in zip(names, formats, parts, strict=True):
        entities = counted(sum(len(document.entities) for document in part), "entity", "entities")
        say(f"Wrote {name}: {counted(len(part), dealt.unit)}, {entities}.")
        for loss in losses.in_words(part, format):
            say(f"Warning: {loss}")
        if lacked := sorted(labels_in(corpus) - labels_in(part)):
            say(f"Warning: {name} has no {', '.join(lacked)}. Annotate more of them.")
