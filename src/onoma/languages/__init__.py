"""Each language's rules, lists and ready models, as data in a folder named by its code."""

import re
from functools import lru_cache
from pathlib import Path

import msgspec

from onoma.errors import OnomaError
from onoma.text.language import Language

FOLDER = Path(__file__).parent

_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8})*")
_THREE_LETTER_CODES = {"deu": "de", "ger": "de", "pol": "pl", "amh": "am", "eng": "en"}
_NAMES = {
    **{"german": "de", "deutsch": "de", "polish": "pl", "polski": "pl"},
    **{"amharic": "am", "አማርኛ": "am", "english": "en"},
}


def language(code: str | None) -> Language:
    """The rules for a language; the general ones for a code that has none of its own."""
    if not code:
        return _load("")
    given = code.strip().lower()
    match = _CODE.fullmatch(given)
    if not match:
        guess = f"Did you mean {_NAMES[given]}? " if given in _NAMES else ""
        own = ", ".join(sorted(path.parent.name for path in FOLDER.glob("*/language.toml")))
        raise OnomaError(
            f"{code!r} is not a language code. {guess}Give two or three letters, such as en; "
            f"{own} have rules of their own."
        )
    return _load(_THREE_LETTER_CODES.get(match[1], match[1]))


@lru_cache(maxsize=32)
def _load(code: str) -> Language:
    path = FOLDER / code / "language.toml"
    settings = msgspec.toml.decode(
        (path if path.exists() else FOLDER / "general.toml").read_bytes()
    )
    # A list of words is written as one string, which is easier to read and quicker to parse.
    settings |= {name: words.split() for name, words in settings.pop("words", {}).items()}
    settings["folds"] = Language().folds | settings.get("folds", {})
    settings["equivalents"] = Language().equivalents | settings.get("equivalents", {})
    return msgspec.convert({"code": code, **settings}, Language)
