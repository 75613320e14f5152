"""`onoma extend`"""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import onoma
from onoma.cli.options import AsJson, Encoding, ListEncoding
from onoma.cli.outputs import output_stream, show
from onoma.errors import OnomaError
from onoma.runtime.atomic import output_folder


def extend(
    files: Annotated[
        list[Path], Argument(metavar="LIST", help="Lists of names, one file a category.")
    ],
    corpus: Annotated[
        Path | None, Option(metavar="FILE", help="A corpus with a base or lemma column.")
    ] = None,
    dictionary: Annotated[
        str | None,
        Option(metavar="FILE|morfeusz2", help="Inflections, in the layout of sjp-odm."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A list that only shows which names are ambiguous."),
    ] = None,
    column: Annotated[
        str | None, Option(metavar="NAME|N", help="The column of names, where lists are tables.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FOLDER", help="Where to write each list as NAME.txt."),
    ] = None,
    as_json: AsJson = False,
    encoding: Encoding = None,
    list_encoding: ListEncoding = None,
) -> None:
    """Add inflected forms to lists of names, and count them."""
    from onoma.annotators.lists.extension import extend_lists
    from onoma.annotators.lists.sources import ListSource

    if corpus is None and dictionary is None:
        raise OnomaError("Nothing to extend the lists from. Give --corpus, --dictionary or both.")
    paths = {path.name.partition(".")[0]: path for path in files}
    if len(paths) < len(files):
        raise OnomaError("Two lists have one name, up to the first dot. Rename one.")
    with ExitStack() as stack:
        streams = {}
        if output is not None:
            stack.enter_context(output_folder(output))
            for name in paths:
                stream = output_stream(str(output / f"{name}.txt"), [*files, corpus, dictionary])
                streams[name] = stack.enter_context(stream)
        source = ListSource(column=column, encoding=list_encoding)
        extension = extend_lists(
            {name: list(source.read(path)) for name, path in paths.items()},
            corpus=onoma.read(corpus, encoding=encoding) if corpus else None,
            dictionary=dictionary,
            keep=keep or (),
        )
        for name, entries in extension.lists.items() if streams else ():
            streams[name].writelines(f"{entry}\n".encode() for entry in sorted(entries))
            streams[name].flush()  # A full disk must show before any list is replaced.
    show(json.dumps(extension.sizes()) if as_json else extension)
