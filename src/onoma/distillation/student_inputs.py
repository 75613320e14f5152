"""What the student reads: its language's annotators, the teacher's pieces, and a vocabulary."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from onoma.annotators.base import Annotator, forms_after
from onoma.annotators.layout import LAYOUT, LayoutMarks
from onoma.annotators.vectors.annotator import Vectors
from onoma.annotators.vectors.compression import costs_by_rank, quantise_vectors, table_of, whiten
from onoma.annotators.vectors.lookup import WORD_START
from onoma.distillation.sentences import Sentence, as_document
from onoma.distillation.transformer import TransformerTeacher
from onoma.encoders.contextual.inputs import InputSpec
from onoma.features.batch import Batch
from onoma.model.batching import annotate_group
from onoma.model.inputs import Group
from onoma.model.recipe import load_recipe
from onoma.recipes.recipe import Recipe
from onoma.runtime.arrays import Keys
from onoma.runtime.keys import ABSENT, KeyIndex
from onoma.text.language import Language
from onoma.text.strings import Strings
from onoma.text.words import normalise
from onoma.training.trainer import Trainer

_MAX_PIECES = 100_000
"""A larger vocabulary is multilingual, and adds little to the package's own table of subwords."""
_PIECE_DIMENSIONS, _PIECE_POOLS = 128, (64, 128, 32)
_PIECE_CLUSTERS, _PIECE_BYTES = 256, 32
_MAX_WORD_VALUES, _MAX_TOKEN_VALUES = 80_000, 1_000
_MIN_COUNT = 3
_NO_VALUES = KeyIndex(np.empty(0, np.uint64))


class Features(NamedTuple):
    """The student has the annotators and the network's inputs of its language's default recipe."""

    recipe: Recipe
    language: Language
    annotators: list[Annotator]
    attributes: list[str]

    @classmethod
    def of(cls, language: Language, teachers: Sequence[TransformerTeacher]) -> "Features":
        recipe = load_recipe("default", language.code)
        annotators = [*Trainer.of(recipe, [], language).annotators, LayoutMarks()]
        # Amharic may be written in SERA, and this form is the same in either script.
        form = "fidel" if "fidel" in forms_after(annotators) else "lower"
        small = [t for t in teachers if len(t.pretrained.tokeniser) <= _MAX_PIECES]
        # Beside a language's own word vectors, the teacher's cost time and add no accuracy.
        if small and sum(isinstance(annotator, Vectors) for annotator in annotators) == 1:
            annotators.append(_piece_vectors(small[0], language, form))
        assert recipe.settings.network
        own = [form, f"{form}_prefix3", f"{form}_suffix3", "sentence_start", LAYOUT]
        return cls(recipe, language, annotators, [*recipe.settings.network.attributes, *own])

    def annotate(self, sentences: list[Sentence]) -> Batch:
        return annotate_group(Group.of(as_document(sentences)), self.language, self.annotators)[1]

    def input_spec(self, chunks: Iterable[list[Sentence]]) -> InputSpec:
        """Return the encoder's inputs, with the attribute values that are frequent in this text."""
        vectors = [name for annotator in self.annotators for name in annotator.vectors()]
        spec = InputSpec(vectors, self.attributes, _NO_VALUES, _NO_VALUES)
        of_words, of_tokens = _Counter(), _Counter()
        for keys in map(spec.keys, map(self.annotate, chunks)):
            of_words.add(keys.of_words[keys.words])
            of_tokens.add(keys.of_tokens)
        frequent = of_words.commonest(_MAX_WORD_VALUES), of_tokens.commonest(_MAX_TOKEN_VALUES)
        return InputSpec(vectors, self.attributes, *frequent)


class _Counter:
    def __init__(self) -> None:
        self._parts: list[tuple[Keys, np.ndarray]] = []

    def add(self, keys: Keys) -> None:
        self._parts.append(np.unique(keys[keys != ABSENT], return_counts=True))

    def commonest(self, most: int) -> KeyIndex:
        every, counts = map(np.concatenate, zip(*self._parts, strict=True))
        keys, numbers = np.unique(every, return_inverse=True)
        totals = np.bincount(numbers, counts)
        best = (-totals).argsort(kind="stable")[:most]
        return KeyIndex(np.sort(keys[best[totals[best] >= _MIN_COUNT]]))


def _piece_vectors(teacher: TransformerTeacher, language: Language, form: str) -> Vectors:
    """Compress the teacher's own piece embeddings into a table of subwords."""
    tokeniser = teacher.pretrained.tokeniser
    numbers = sorted(set(range(len(tokeniser))).difference(tokeniser.all_special_ids))
    # Decoding a piece after another shows, for any kind of tokeniser, whether it starts a word.
    [anchor, *_] = tokeniser.encode("a", add_special_tokens=False)
    decode = tokeniser.backend_tokenizer.decode
    texts = [decode([anchor, number]).removeprefix(decode([anchor])) for number in numbers]
    pieces = normalise(Strings.of([text.replace(" ", WORD_START) for text in texts]), language)
    embeddings = teacher.model.get_input_embeddings().weight.detach().float().cpu().numpy()
    vectors = whiten(embeddings[numbers], _PIECE_DIMENSIONS)
    stored, rows = (
        quantise_vectors(vectors, _PIECE_CLUSTERS, _PIECE_BYTES),
        np.arange(len(numbers), dtype=np.int32),
    )
    table = table_of(pieces, costs_by_rank(len(numbers)), rows, stored, pieces=True)
    table.credit = "The piece embeddings of the model's teacher."
    is_cased = tokeniser.tokenize("A") != tokeniser.tokenize("a")
    first, mean, last = (min(size, table.dimensions) for size in _PIECE_POOLS)
    return Vectors(
        "teacher",
        "word" if is_cased and form == "lower" else form,
        (first, mean, last),
        False,
        table,
    )
