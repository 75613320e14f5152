"""`onoma tag-pos`"""

from msgspec.structs import replace

import onoma
from onoma.cli.option_groups import expand_options
from onoma.cli.options import Output, TaggerName, Threads
from onoma.cli.outputs import STANDARD, text_stream
from onoma.cli.texts import TextInput, TextOptions


@expand_options
def tag_pos(
    tagger: TaggerName, texts: TextOptions, output: Output = STANDARD, threads: Threads = None
) -> None:
    """Write each token on a line, with its part of speech."""
    from onoma.formats import dump
    from onoma.formats.columns import pos_columns

    source = TextInput(texts)
    with source.writing_to(text_stream(output, [*source.files, tagger])) as stream:
        untagged = (replace(document, columns=None) for document in source.documents)
        found = onoma.load_pos(tagger, threads=threads).pipe(untagged)
        if output.removesuffix(".gz").endswith(".conllu"):
            dump(found, stream, "conllu")
        else:
            stream.writelines(pos_columns.write(found))
