"""Unicode normalisation in linear time."""

import re
import unicodedata
from typing import Literal

_LONG_MARK_RUN = re.compile(r"([^\w\s]{32})")
"""Matches any run of 32 combining marks. No script puts this many on one letter."""


def compose(text: str, form: Literal["NFC", "NFKC"] = "NFC") -> str:
    """Normalise text. Python sorts combining marks in quadratic time, so long runs are split."""
    if unicodedata.is_normalized(form, text):
        return text
    return "".join([unicodedata.normalize(form, piece) for piece in _LONG_MARK_RUN.split(text)])
