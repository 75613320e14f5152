"""The redactor, which replaces a model's entities and all their other mentions in a text."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice, tee
from typing import Any, NamedTuple

from onoma.annotators.lists.entries import Names, entries_of
from onoma.document import Document
from onoma.errors import OnomaError, choices
from onoma.mentions.grouping import group_mentions
from onoma.mentions.labels import kind_of
from onoma.mentions.mention import Mention, name_in
from onoma.mentions.name_forms import NameForms
from onoma.model.recogniser import Model, load, with_decoder
from onoma.redaction.escapes import Unescaped, unescape
from onoma.redaction.guesses import may_be_a_name, trim_markup
from onoma.redaction.mail_addresses import find_mail_addresses
from onoma.redaction.mention_propagation import KnownNames
from onoma.redaction.pseudonyms import Pseudonyms
from onoma.redaction.spans import merge_mentions, widen_mentions
from onoma.redaction.threshold_decoding import ThresholdDecoder
from onoma.runtime.paths import PathLike

THRESHOLD = 0.02
LOWEST_THRESHOLD = 0.0001
_TEXT_WITHIN_A_CELL = re.compile(r"\S(?:[^\t\n\r]*\S)?")


class Replacement(NamedTuple):
    """The `original` at `start:end` of the input, and the `text` that replaces it."""

    start: int
    end: int
    original: str
    text: str


class Redacted(NamedTuple):
    text: str
    replacements: list[Replacement]


class Identifier(str):
    """A text such as `user_id`, which a model cannot judge. Only known names are replaced in it."""

    __slots__ = ()


class Redactor:
    """Replaces the names in texts. It is called like a model, and can be pickled.

    Its pseudonyms stay the same for as long as it lives.
    """

    def __init__(
        self,
        model: Model | PathLike,
        *,
        types: Iterable[str] | None = None,
        pseudonyms: bool = False,
        names: Mapping[str, Names] | Names | None = None,
        threshold: float | None = None,
    ) -> None:
        """`types` are the labels to replace, by default all.

        `names` are known names by label, or just the names of people. A word is replaced if its
        probability of being in a person's name is above `threshold`.
        """
        threshold = THRESHOLD if threshold is None else threshold
        if not LOWEST_THRESHOLD <= threshold <= 1:
            raise OnomaError(f"The threshold is {threshold}. Expected {LOWEST_THRESHOLD} to 1.")
        model = load(model) if isinstance(model, str | os.PathLike) else model
        self._forms, self._labels = NameForms(model.language), _select_labels(model.labels, types)
        self._model, self._threshold = model, threshold
        self._pseudonyms = Pseudonyms(self._forms) if pseudonyms else None
        self._listed_names = KnownNames(self._forms)
        by_label = names if isinstance(names, Mapping) else {"PER": () if names is None else names}
        for label, listed in by_label.items():
            for name in entries_of(listed, label):
                self._listed_names.add(name, kind_of(label))

    @cached_property
    def _low_threshold_model(self) -> Model:
        decoder = ThresholdDecoder(self._model.parts, self._labels, self._threshold)
        return with_decoder(self._model, decoder)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the low-threshold model, as a pickle drops its decoder. It is made again."""
        return {name: value for name, value in vars(self).items() if name != "_low_threshold_model"}

    def __call__(self, text: str) -> Redacted:
        return next(self.pipe([text]))

    def pipe(self, texts: Iterable[str]) -> Iterator[Redacted]:
        """Redact each text as a document of its own. Much faster than a call for each."""
        if isinstance(texts, str):
            raise TypeError("pipe takes many texts. For one, call the redactor itself.")
        return chain.from_iterable(self.pipe_rows([text] for text in texts))

    def pipe_rows(self, rows: Iterable[Sequence[str]]) -> Iterator[list[Redacted]]:
        """Each row's texts are one document: a name that is found in one is replaced in all."""
        unescaped, *copies = tee((list(map(unescape, row)) for row in rows), 3)
        tagged, guessed = (
            model.pipe(map(_text_to_tag, chain.from_iterable(copy)))
            for model, copy in zip((self._model, self._low_threshold_model), copies, strict=True)
        )
        for row in unescaped:
            yield self._redact_row(
                row, list(islice(tagged, len(row))), list(islice(guessed, len(row)))
            )

    def _redact_row(
        self, row: list[Unescaped], tagged: list[Document], guessed: list[Document]
    ) -> list[Redacted]:
        """`tagged` has the model's usual entities, and `guessed` those at the low threshold."""
        for document in guessed:
            document.entities = [
                e for e in document.entities if may_be_a_name(e, document.text, self._forms)
            ]
        texts = [cell.text for cell in row]
        confident = self._find_mentions(texts, tagged, self._listed_names)
        untrimmed = self._find_mentions([document.text for document in guessed], guessed)
        guesses = map(trim_markup, texts, untrimmed)
        mentions = list(map(widen_mentions, texts, confident, guesses))
        names = group_mentions(list(chain.from_iterable(mentions)), self._forms)
        labels = (
            self._pseudonyms.assign(name) if self._pseudonyms else name.kind for name in names
        )
        return [
            _replace_mentions(cell, own, labels) for cell, own in zip(row, mentions, strict=True)
        ]

    def _find_mentions(
        self, texts: list[str], row: list[Document], *others: KnownNames
    ) -> Iterator[list[Mention]]:
        """Yield each text's entities, mail addresses and further mentions of known names.

        The known names are those in `others`, and the entities of all the row's texts.
        """
        found = [[e for e in document.entities if e.label in self._labels] for document in row]
        known = KnownNames(self._forms)
        for entity in {(e.text, e.label): e for e in chain.from_iterable(found)}.values():
            known.add(name_in(entity), kind_of(entity.label))
        for text, entities in zip(texts, found, strict=True):
            own = (Mention.of(entity, self._forms) for entity in entities)
            propagated = (names.find_mentions(text) for names in (*others, known))
            merged = merge_mentions(text, chain(own, *propagated, find_mail_addresses(text)))
            if self._pseudonyms:
                merged = [
                    m._replace(words=self._forms.with_title_gender(m.words, text, m.start))
                    for m in merged
                ]
            yield merged


def _select_labels(labels: list[str], types: Iterable[str] | None) -> set[str]:
    if types is None:
        return set(labels)
    wanted = [types] if isinstance(types, str) else list(types)
    valid = list(dict.fromkeys([*map(kind_of, labels), *labels]))
    for name in wanted or [""]:
        if name not in valid:
            raise OnomaError(f'The model has no type "{name}". {choices(name, valid)}')
    return {label for label in labels if label in wanted or kind_of(label) in wanted}


def _text_to_tag(cell: Unescaped) -> str:
    return "" if isinstance(cell.original, Identifier) else cell.text


def _replace_mentions(cell: Unescaped, mentions: list[Mention], labels: Iterator[str]) -> Redacted:
    text, pieces, replacements, position = cell.original, [], [], 0
    for mention in mentions:
        start, end = cell.original_offset(mention.start), cell.original_offset(mention.end)
        # Line breaks and tabs stay, and each line or column that loses a word gets the label.
        new = f"[{next(labels)}]".join(_TEXT_WITHIN_A_CELL.split(text[start:end]))
        replacements.append(Replacement(start, end, text[start:end], new))
        pieces += [text[position:start], new]
        position = end
    return Redacted("".join([*pieces, text[position:]]), replacements)
