"""Taking single sentences out of an input, for explanations and n-best analyses."""

from array import array

from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.document import Document, Tokens
from onoma.errors import OnomaError
from onoma.features.batch import Batch
from onoma.formats.source import quote
from onoma.model.inputs import Group, Item, shift_down
from onoma.model.pipeline import Pipeline
from onoma.text.language import Language
from onoma.text.layout import Layout
from onoma.text.tokeniser import divide

_MAX_TRELLIS_TOKENS = 2_000


def annotate_sentence(pipeline: Pipeline[Annotator], sentence: Document) -> tuple[Layout, Batch]:
    """Refuses a very long sentence, as a trellis keeps several numbers for each token and tag."""
    if len(sentence.tokens or ()) > _MAX_TRELLIS_TOKENS:
        raise OnomaError(
            f"The sentence {quote(sentence.text)} has over {_MAX_TRELLIS_TOKENS:,} tokens, the "
            "limit for explanations and alternatives. Divide it, or give it as raw text."
        )
    return pipeline.prepare(Group.of(sentence))


def with_tokens(item: Item, language: Language) -> Document:
    """Return the item as a document that has tokens."""
    group = Group.of(item)
    document = item if isinstance(item, Document) else Document(group.texts[0])
    if group.is_one_long_text:
        return replace(document, tokens=document.tokens or divide(document.text, language))
    return replace(document, tokens=group.layout(language).tokens_by_text()[0])


def sentence_of(document: Document, first: int, last: int) -> tuple[int, Document]:
    """Return the offset in the text of the sentence with these tokens, and that sentence."""
    assert document.tokens
    starts, ends = document.tokens.starts[first:last], document.tokens.ends[first:last]
    tokens = Tokens(
        shift_down(starts, starts[0]), shift_down(ends, starts[0]), array("i", [last - first])
    )
    columns = {name: values[first:last] for name, values in (document.columns or {}).items()}
    return starts[0], Document(document.text[starts[0] : ends[-1]], [], tokens, columns or None)
