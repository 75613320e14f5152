"""Finding mail addresses. Each identifies its owner, even if no name can be read in it."""

import re
from collections.abc import Iterator

from onoma.mentions.mention import Mention
from onoma.mentions.name_forms import WordForm

_LOCAL_PART = r"[\w\u0300-\u036f.+%'-]"
_MAIL_ADDRESS = re.compile(
    rf"(?<!{_LOCAL_PART})[.+%'-]*+({_LOCAL_PART}++@(?:[\w-]++\.)+[^\W\d_]{{2,}})"
)


def find_mail_addresses(text: str) -> Iterator[Mention]:
    for match in _MAIL_ADDRESS.finditer(text) if "@" in text else ():
        spelling = match[1].casefold()
        yield Mention(*match.span(1), "EMAIL", (WordForm(spelling, frozenset([spelling]), None),))
