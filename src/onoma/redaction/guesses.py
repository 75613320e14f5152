"""Cleaning up guesses: the spans that a model finds only at the redactor's low threshold."""

import re

from onoma.document import Entity
from onoma.mentions.coarse import COARSE_LABELS
from onoma.mentions.labels import is_person_like, kind_of
from onoma.mentions.mention import Mention
from onoma.mentions.name_forms import WORD, NameForms

_ENGLISH_ORDINARY_WORDS = {
    *("from", "to", "cc", "bcc", "subject", "date", "sent", "title", "body", "author"),
    *("timestamp", "status", "type", "category", "address", "phone", "email"),
    *("open", "closed", "done", "pending", "yes", "no", "true", "false"),
}
"""Headings and values that forms, tables and mail have in any language."""
_HEADING_OR_LONE_WORD = re.compile(r"(?m)^\w+(?::|\r?$)")
_CONTEXT_CHARACTERS = 20
_MARKUP = '<>"()'


def may_be_a_name(guess: Entity, text: str, forms: NameForms) -> bool:
    """Return whether a low-confidence span may be a name.

    Words without a sentence around them, such as a table's "ok", get unreliable scores.
    """
    words, kind = WORD.findall(guess.text), kind_of(guess.label)
    spelling = guess.text.rstrip(":").lower()
    if spelling in forms.ordinary_words or spelling in _ENGLISH_ORDINARY_WORDS:
        return not _HEADING_OR_LONE_WORD.match(text, guess.start)
    if not all(word.isdigit() or forms.is_lower_case(word) for word in words):
        return True
    if all(map(str.isdigit, words)) and (kind in COARSE_LABELS or is_person_like(kind)):
        return bool(words) and kind not in COARSE_LABELS
    context = text[max(guess.start - _CONTEXT_CHARACTERS, 0) : guess.end + _CONTEXT_CHARACTERS]
    return 0 < len(words) < len(WORD.findall(context))


def trim_markup(text: str, guesses: list[Mention]) -> list[Mention]:
    """Trim the quotation marks and brackets at each guess's edges, such as the `<` of a tag."""
    spans = ((g, text[g.start : g.end]) for g in guesses)
    return [
        guess._replace(
            start=guess.end - len(span.lstrip(_MARKUP)), end=guess.start + len(span.rstrip(_MARKUP))
        )
        for guess, span in spans
    ]
