"""Words made from names by changing their endings, as Bremer is made from Bremen."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from onoma.errors import OnomaError
from onoma.formats.input_file import read_lines

_RULE = re.compile(r"-\w*(\s+[-~]\w*)*")
_MIN_STEM_LENGTH = 3


def derive_words(names: Iterable[str], rules: Path) -> Iterator[str]:
    """Yield the words that the rules derive from each name, by the longest ending that matches.

    A rule is an ending and what may replace it: `-ien -ier ~isch`. `~` marks an adjective, which
    is given both as the name is written and in lower case.
    """
    endings = _read_rules(rules)
    longest = max(map(len, endings), default=0)
    for name in names:
        if not name[-1:].isalpha():
            continue
        cuts = range(max(len(name) - longest, _MIN_STEM_LENGTH), len(name) + 1)
        cut = next((cut for cut in cuts if name[cut:] in endings), None)
        for replacement in () if cut is None else endings[name[cut:]]:
            word = name[:cut] + replacement[1:]
            yield from (word, word.lower()) if replacement[0] == "~" else (word,)


def _read_rules(path: Path) -> dict[str, list[str]]:
    endings: dict[str, list[str]] = {}
    for number, line in enumerate(read_lines(path), 1):
        if not (rule := line.partition("#")[0].strip()):
            continue
        if not _RULE.fullmatch(rule):
            raise OnomaError(
                f"{path}:{number}: not a rule. Expected an ending and what may replace it, as in "
                "-ien -ier ~isch."
            )
        ending, *replacements = rule.split()
        endings.setdefault(ending[1:], []).extend(replacements)
    return endings
