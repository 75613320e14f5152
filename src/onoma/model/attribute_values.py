"""Attribute values as readable text.

A batch holds only the values' hashes. So candidate texts are made from the token, and the one with
the same hash is the value. Some values, such as a word's cluster, have no text.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

from onoma.annotators.base import Annotator
from onoma.document import Document
from onoma.features import attributes
from onoma.features.attributes import PARENT_ATTRIBUTES
from onoma.features.batch import Batch
from onoma.model.pipeline import Pipeline
from onoma.recipes.columns import column_of
from onoma.runtime.keys import ABSENT, key_of
from onoma.text.characters import SHAPES, text_of
from onoma.text.strings import Strings

NO_VALUE, BEYOND = "none", "beyond the sentence"


class AttributeValues:
    def __init__(
        self, pipeline: Pipeline[Annotator], batch: Batch, documents: Sequence[Document]
    ) -> None:
        """`batch` must be the documents' annotated batch."""
        self._pipeline, self._batch, self._documents = pipeline, batch, documents
        self._writers = {name: a for a in pipeline.annotators for name in a.attributes()}

    def kind(self, attribute: str) -> str:
        """The kind of annotator that writes it, or else "parent", "column" or "spelling"."""
        if attribute in self._writers:
            return str(self._writers[attribute].__struct_config__.tag)
        if attribute in PARENT_ATTRIBUTES:
            return "parent"
        return "column" if attribute in self._pipeline.columns else "spelling"

    def near(self, attribute: str, token: int, offset: int = 0) -> str | None:
        """The value at an offset from a token: a symbol such as yes, or else a quoted text."""
        if token + offset not in self._sentence(token):
            return BEYOND
        token += offset
        key = self._key(attribute, token)
        if key in self._symbols:
            return self._symbols[key]
        writer = self._writers.get(attribute)
        if attribute == getattr(writer, "ambiguity", None):
            assert writer
            return "+".join(name for name in writer.spans() if self._key(f"in_{name}", token))
        candidates = self._candidates(attribute, token)
        text = self._column_values.get(key) or next(
            (g for g in candidates if key_of(g) == key), None
        )
        return text and f'"{text}"'

    def _key(self, attribute: str, token: int) -> int:
        batch = self._batch
        batch.compute([attribute])
        if attribute in batch.token_columns:
            return int(batch.token_columns[attribute][token])
        return int(batch.word_columns[attribute][batch.word_numbers[token]])

    @cached_property
    def _symbols(self) -> dict[int, str]:
        tags = [f"{at}-{label}" for label in self._pipeline.labels for at in "BILU"]
        symbols = ["yes", *attributes.PATTERNS, *tags]
        return {int(ABSENT): NO_VALUE, **{int(key_of(symbol)): symbol for symbol in symbols}}

    @cached_property
    def _column_values(self) -> dict[int, str]:
        columns = (column_of(d, name) for name in self._pipeline.columns for d in self._documents)
        cells = list({cell for column in columns for cell in column})
        return dict(zip(Strings.of(cells).keys().tolist(), cells, strict=True))

    def _candidates(self, attribute: str, token: int) -> Iterator[str]:
        form, (_, size) = attributes.form_and_view(attribute)
        word = self._spelling(form if form in self._batch.forms else "word", token)
        yield from (word, word[:size], word[-size:], word.rpartition("-")[2])
        yield word[:1] + word[1:].partition("-")[0]
        shape = [chr(SHAPES[ord(character)]) for character in word]
        yield "".join("".join(run)[:size] for _, run in groupby(shape))
        yield from (*"BIO", *self._pipeline.labels, *map(str, range(min(len(word), 99) + 1)))
        if texts := getattr(self._writers.get(attribute), "texts", None):
            words = [self._spelling("word", other) for other in self._sentence(token)]
            alone = Batch.of([Document.from_sentences([words])], self._batch.language)
            yield from texts(alone)[attribute]

    def _sentence(self, token: int) -> range:
        bounds = self._batch.sentences
        return range(*bounds[bounds.searchsorted(token, "right") - 1 :][:2])

    def _spelling(self, form: str, token: int) -> str:
        (codes, bounds), word = self._batch.forms[form], self._batch.word_numbers[token]
        return text_of(codes[bounds[word] : bounds[word + 1]])
