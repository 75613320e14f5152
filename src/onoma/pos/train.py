"""Training and scoring part-of-speech taggers on corpora."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from operator import eq

from onoma import languages
from onoma.annotators.morfeusz.annotator import Morphology
from onoma.annotators.morfeusz.tags import CATEGORIES, value_of
from onoma.annotators.pos.annotator import PartsOfSpeech
from onoma.annotators.pos.stored import StoredTagger
from onoma.document import Document
from onoma.errors import OnomaError, choices
from onoma.features.batch import Batch
from onoma.formats.corpora import Labelled
from onoma.formats.reading import read_pos_corpus
from onoma.model.pos import PosTagger
from onoma.pos.crf import train_annotator
from onoma.pos.disambiguator import train_morphology
from onoma.runtime.paths import as_list
from onoma.runtime.threads import thread_count
from onoma.scoring.accuracy import Accuracy
from onoma.training.trainer import Progress

METHODS = ("crf", "hmm", "morfeusz")
# The names under which a column is looked for, in order.
_TAG_COLUMNS = ("pos", "upos", "tag", "ctag", "xpos", "column2")
_POSITIONAL_TAG_COLUMNS = ("ctag", "xpos")
_LEMMA_COLUMNS = ("base", "lemma")


def train_pos(
    corpus: Labelled,
    *,
    method: str = "crf",
    column: str | None = None,
    language: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> PosTagger:
    """Train a tagger on a corpus's column of tags. `morfeusz`, for Polish, needs lemmas too."""
    if method not in METHODS:
        raise OnomaError(f'There is no method "{method}". {choices(method, METHODS)}')
    count = thread_count(threads)
    rules = languages.language(language or ("pl" if method == "morfeusz" else None))
    documents = _read_documents(corpus)
    usual = _POSITIONAL_TAG_COLUMNS if method == "morfeusz" else _TAG_COLUMNS
    tags = _column_values(documents, [column] if column else usual)
    batch = Batch.of(documents, rules)
    annotator: PartsOfSpeech | Morphology
    if method == "morfeusz":
        annotator = train_morphology(batch, _column_values(documents, _LEMMA_COLUMNS), tags)
    else:
        name = column or _find_column(documents[0], usual)
        name = "pos" if name.startswith("column") else name
        report = partial(progress or (lambda *_: None), "Training")
        annotator = train_annotator(batch, name, tags, method == "hmm", count, report)
    card = {"method": method, "sentences": len(batch.sentences) - 1, "tokens": len(batch)}
    return PosTagger(StoredTagger(annotator, rules, card), threads)


def evaluate_pos(tagger: PosTagger, gold: Labelled, *, column: str | None = None) -> Accuracy:
    """The share of the gold's tokens that the tagger gets right, in each of its columns."""
    documents = _read_documents(gold)
    if isinstance(tagger.stored.pos_tagger, Morphology):
        tags = _column_values(documents, [column] if column else _POSITIONAL_TAG_COLUMNS)
        expected = {"base": _column_values(documents, _LEMMA_COLUMNS), "ctag": tags}
        for category in CATEGORIES.keys() & tagger.columns:
            values = {tag: value_of(tag, category) for tag in set(tags)}
            expected[category] = [values[tag] for tag in tags]
    else:
        names = [column] if column else [*tagger.columns, *_TAG_COLUMNS]
        expected = {tagger.columns[0]: _column_values(documents, names)}
    tagged = list(tagger.pipe(documents))
    correct = {
        name: sum(map(eq, expected[name], _column_values(tagged, [name])))
        for name in tagger.columns
    }
    return Accuracy(len(expected[tagger.columns[0]]), correct)


def _read_documents(labelled: Labelled) -> list[Document]:
    sources = as_list(labelled)
    parts = ([item] if isinstance(item, Document) else read_pos_corpus(item) for item in sources)
    documents = [document for document in chain.from_iterable(parts) if document.text.strip()]
    if not documents:
        raise OnomaError("The corpus is empty. Give at least one tagged sentence.")
    return documents


def _find_column(document: Document, names: Sequence[str]) -> str:
    """Return the first of the names that is a column of the document."""
    present = document.columns or {}
    place = document.origin or "A document"
    name = next((name for name in names if name in present), None)
    if name is None:
        remedy = choices(names[0], present) if present else "Give each token's tag after it."
        raise OnomaError(f'{place}: there is no column "{names[0]}". {remedy}')
    if len(present[name]) != len(document.tokens or ()):
        raise OnomaError(f'{place}: the column "{name}" must have one value for each token.')
    return name


def _column_values(documents: Sequence[Document], names: Sequence[str]) -> list[str]:
    columns = ((document.columns or {})[_find_column(document, names)] for document in documents)
    return list(chain.from_iterable(columns))
