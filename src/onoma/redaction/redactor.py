"""From a model's entities to a text without them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, tee
from typing import NamedTuple

from onoma.document import Document, Entity
from onoma.errors import OnomaError, choices
from onoma.mentions.coarse import COARSE
from onoma.mentions.grouping import identified
from onoma.mentions.labels import is_person_like, kind_of
from onoma.mentions.mention import Mention, merged, widened
from onoma.mentions.name_forms import WORD, Forms
from onoma.model.recogniser import Model, load
from onoma.model.rules import Names, entries_of
from onoma.redaction.escapes import Unescaped, unescaped
from onoma.redaction.mention_propagation import KnownNames, mail_addresses
from onoma.redaction.pseudonyms import Pseudonyms
from onoma.redaction.threshold_decoding import wary
from onoma.runtime.paths import PathLike

THRESHOLD = 0.02
LOWEST_THRESHOLD = 0.0001
_WITHIN_A_LINE = re.compile(r"\S(?:[^\t\n\r]*\S)?")
_MARKUP = '<>"()'
_ALONE = re.compile(r"(?m)^\w+(?::|\r?$)")


class Replacement(NamedTuple):
    """What stood at `start:end` of the original, and what stands there now."""

    start: int
    end: int
    original: str
    text: str


class Redacted(NamedTuple):
    text: str
    replacements: list[Replacement]


class Identifier(str):
    """A text such as `user_id`, of which a model cannot judge. Only known names go from it."""

    __slots__ = ()


class Redactor:
    """Used as a model is. Its pseudonyms stay the same for as long as it lives."""

    def __init__(
        self,
        model: Model | PathLike,
        *,
        types: Iterable[str] | None = None,
        pseudonyms: bool = False,
        names: Mapping[str, Names] | Names | None = None,
        threshold: float | None = None,
    ) -> None:
        """`types` are the labels to replace, by default all. `names` are known ones, by label,
        or else people's.

        A word goes if its probability of being in a person's name is above `threshold`.
        """
        threshold = THRESHOLD if threshold is None else threshold
        if not LOWEST_THRESHOLD <= threshold <= 1:
            raise OnomaError(f"The threshold is {threshold}. Expected {LOWEST_THRESHOLD} to 1.")
        model = load(model) if isinstance(model, str | os.PathLike) else model
        self._forms, self._labels = Forms(model.language), _chosen(model.labels, types)
        self._models = model, Model(wary(model.parts, self._labels, threshold))
        self._pseudonyms = Pseudonyms(self._forms) if pseudonyms else None
        self._listed = KnownNames(self._forms)
        by_label = names if isinstance(names, Mapping) else {"PER": () if names is None else names}
        for label, listed in by_label.items():
            for name in entries_of(listed, label):
                self._listed.add(name, kind_of(label))

    def __call__(self, text: str) -> Redacted:
        return next(self.pipe([text]))

    def pipe(self, texts: Iterable[str]) -> Iterator[Redacted]:
        """Each text is a document. Much faster than a call for each."""
        if isinstance(texts, str):
            raise TypeError("pipe takes many texts. For one, call the redactor itself.")
        return chain.from_iterable(self.pipe_rows([text] for text in texts))

    def pipe_rows(self, rows: Iterable[Sequence[str]]) -> Iterator[list[Redacted]]:
        """Each row's texts are one document: a name that is found in one is replaced in all."""
        own, *copies = tee((list(map(unescaped, row)) for row in rows), 3)
        plain, keen = (
            model.pipe(map(_to_tag, chain.from_iterable(copy)))
            for model, copy in zip(self._models, copies, strict=True)
        )
        for row in own:
            yield self._redacted(row, list(islice(plain, len(row))), list(islice(keen, len(row))))

    def _redacted(
        self, row: list[Unescaped], plain: list[Document], keen: list[Document]
    ) -> list[Redacted]:
        for document in keen:
            document.entities = [e for e in document.entities if self._may_be_a_name(e, document)]
        texts = [cell.text for cell in row]
        firm = self._mentions(texts, plain, self._listed)
        guesses = map(_trimmed, texts, self._mentions([document.text for document in keen], keen))
        mentions = list(map(widened, texts, firm, guesses))
        names = identified(list(chain.from_iterable(mentions)), self._forms)
        labels = (self._pseudonyms.of(name) if self._pseudonyms else name.kind for name in names)
        return [_replaced(cell, own, labels) for cell, own in zip(row, mentions, strict=True)]

    def _may_be_a_name(self, guess: Entity, document: Document) -> bool:
        """A model is unsure of any word without a sentence around it, such as a table's "ok"."""
        words, kind = WORD.findall(guess.text), kind_of(guess.label)
        if guess.text.rstrip(":").lower() in self._forms.ordinary:
            return not _ALONE.match(document.text, guess.start)
        if not all(word.isdigit() or self._forms.is_small(word) for word in words):
            return True
        if all(map(str.isdigit, words)) and (kind in COARSE or is_person_like(kind)):
            return bool(words) and kind not in COARSE
        return (
            0
            < len(words)
            < len(WORD.findall(document.text[max(guess.start - 20, 0) : guess.end + 20]))
        )

    def _mentions(
        self, texts: list[str], row: list[Document], *others: KnownNames
    ) -> Iterator[list[Mention]]:
        """In each text of one reading: its entities, and the echoes of those in all the texts."""
        found = [[e for e in document.entities if e.label in self._labels] for document in row]
        known = KnownNames(self._forms)
        for name, label in dict.fromkeys((e.text, e.label) for e in chain.from_iterable(found)):
            known.add(_without_head(name, label), kind_of(label))
        for text, entities in zip(texts, found, strict=True):
            echoes = (names.echoes(text) for names in (*others, known))
            own = merged(text, chain(map(self._mention, entities), *echoes, mail_addresses(text)))
            if self._pseudonyms:
                own = [m._replace(words=self._forms.titled(m.words, text, m.start)) for m in own]
            yield own

    def _mention(self, entity: Entity) -> Mention:
        words = self._forms.of_name(_without_head(entity.text, entity.label))
        return Mention(entity.start, entity.end, kind_of(entity.label), words)


def _chosen(labels: list[str], types: Iterable[str] | None) -> set[str]:
    if types is None:
        return set(labels)
    wanted = [types] if isinstance(types, str) else list(types)
    valid = list(dict.fromkeys([*map(kind_of, labels), *labels]))
    for name in wanted or [""]:
        if name not in valid:
            raise OnomaError(f'The model has no type "{name}". {choices(name, valid)}')
    return {label for label in labels if label in wanted or kind_of(label) in wanted}


def _to_tag(cell: Unescaped) -> str:
    return "" if isinstance(cell.original, Identifier) else cell.text


def _trimmed(text: str, guesses: list[Mention]) -> list[Mention]:
    """Without the quotation mark or the `<` of a tag, onto which a guess may run."""
    spans = ((g, text[g.start : g.end]) for g in guesses)
    return [
        guess._replace(
            start=guess.end - len(own.lstrip(_MARKUP)), end=guess.start + len(own.rstrip(_MARKUP))
        )
        for guess, own in spans
    ]


def _without_head(text: str, label: str) -> str:
    """The name in a compound, which GermEval labels whole: Merkel in Merkel-Regierung."""
    return text.rpartition("-")[0] or text if label.endswith("part") else text


def _replaced(cell: Unescaped, mentions: list[Mention], labels: Iterator[str]) -> Redacted:
    text, pieces, replacements, position = cell.original, [], [], 0
    for mention in mentions:
        start, end = cell.in_original(mention.start), cell.in_original(mention.end)
        # Line breaks and tabs stay, and each line or column that loses a word shows it.
        new = f"[{next(labels)}]".join(_WITHIN_A_LINE.split(text[start:end]))
        replacements.append(Replacement(start, end, text[start:end], new))
        pieces += [text[position:start], new]
        position = end
    return Redacted("".join([*pieces, text[position:]]), replacements)
