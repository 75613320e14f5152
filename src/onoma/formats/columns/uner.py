"""Universal NER: a number, a token, its tag, the source corpus's tag, and the annotator."""

from onoma.document import Corpus
from onoma.formats.columns import markers
from onoma.formats.columns.assembly import LabelledTable, table_to_corpus
from onoma.formats.columns.germeval import sample_numbered_rows
from onoma.formats.columns.table import read_table
from onoma.formats.source import Source
from onoma.scoring.tags import is_tag

_WIDTH = 5


def recognises(source: Source) -> bool:
    rows = sample_numbered_rows(source)
    fitting = sum(len(row) == _WIDTH and is_tag(row[2]) and not is_tag(row[4]) for row in rows)
    return 2 * fitting > len(rows)


def read(source: Source) -> Corpus:
    """The last two columns are left out, since as features they would give the answer away."""
    table = read_table(source, markers.is_comment_or_docstart, _WIDTH)
    return table_to_corpus(LabelledTable(table, 1, [2], {}, markers.document_starts(table.markers)))
