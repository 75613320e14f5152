"""CRF++ template files as recipes."""

import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from onoma.errors import OnomaError, OnomaWarning
from onoma.features.templates import MAX_OFFSET, Template
from onoma.recipes.errors import KeyPath, RecipeFile
from onoma.runtime.decoding import split_lines

_MACRO = re.compile(r"%x\[\s*([+-]?\d{1,4})\s*,\s*(\d{1,4})\s*\]")
# crf_learn's defaults: C = 1 penalises w^2 / 2C, and eta = 1e-4 is the gain of one iteration.
_TRAINER = {"algorithm": "lbfgs", "c2": 0.5, "max_iterations": 200, "tolerance": 1e-3}


class _Line(NamedTuple):
    number: int
    text: str
    group: str
    """Its name in `features`: its identifier, such as U01, with its number if that is taken."""


class TemplateFile(RecipeFile):
    def place(self, keys: KeyPath) -> str | None:
        numbers = (line.number for line in self._lines() if line.group in keys[1:2])
        return next((f"{self.path}:{number}" for number in numbers), None)

    @property
    def is_template(self) -> bool:
        """Whether the file is a CRF++ template. No key of a TOML recipe begins with a capital."""
        first = next(self._lines(), None)
        starts_like_template = first is not None and first.text.startswith(("U", "B"))
        return self.path.suffix != ".toml" and (starts_like_template or "%x[" in self.text)

    def table(self) -> dict[str, Any]:
        """The recipe that has the same features."""
        features: dict[str, list[str]] = {}
        bigram_lines: dict[Template, int] = {}
        shapes: dict[str, _Line] = {}
        for line in self._lines():
            template = self._template(line)
            earlier = shapes.setdefault(_MACRO.sub("%", line.text), line)
            if earlier.text != line.text:
                self._warn(line.number, f"CRF++ ties this line's weights to line {earlier.number}'s"
                           ", as their identifiers are alike. Here each has its own.")  # fmt: skip
            if line.text[0] == "U":
                features[line.group] = _unigram_templates(template)
            elif template:
                bigram_lines.setdefault(template, line.number)
                features[line.group] = _bigram_backoff_templates(template)
        if not features:
            raise OnomaError(f"{self.path}: no line reads the text. Add one such as U00:%x[0,0].")
        if not any(line.text[0] == "B" for line in self._lines()):
            self._warn(1, "there is no B line, but Onoma always learns which tag follows which.")
        table = {"features": features, "trainer": dict(_TRAINER)}
        return table | {"transitions": self._conjunction(bigram_lines)} if bigram_lines else table

    def _lines(self) -> Iterator[_Line]:
        groups = set()
        for number, text in enumerate(map(str.strip, split_lines(self.text)), 1):
            if text and not text.startswith("#"):
                name = re.split(r"[^\w-]", text)[0]
                groups.add(name := f"{name}_line{number}" if name in groups else name)
                yield _Line(number, text, name)

    def _template(self, line: _Line) -> Template | None:
        """None for a line without macros."""
        place = f'{self.path}:{line.number}: "{line.text[:60]}"'
        if line.text[0] not in "UB":
            raise OnomaError(f"{place} is no CRF++ template. Start it with U or B, or with #.")
        if "%" in _MACRO.sub("", line.text):
            raise OnomaError(f"{place} has a % that starts no macro. Expected %x[row,column].")
        parts = [(int(column), int(row)) for row, column in _MACRO.findall(line.text)]
        if any(abs(row) >= MAX_OFFSET for _, row in parts):
            raise OnomaError(f"{place}: a row must be less than {MAX_OFFSET} from the token.")
        names = tuple(f"column{column + 1}" if column else "word" for column, _ in parts)
        return Template(names, tuple(row for _, row in parts)) if parts else None

    def _conjunction(self, bigram_lines: dict[Template, int]) -> str:
        """Join the B lines into one template, since a token picks only one transition matrix."""
        if len(numbers := list(bigram_lines.values())) > 1:
            self._warn(
                numbers[1],
                f"the B lines {', '.join(map(str, numbers))} get one set of transitions for each "
                "combination of their values, where CRF++ adds up a set for each line.",
            )
        return "/".join(dict.fromkeys("/".join(map(str, bigram_lines)).split("/")))

    def _warn(self, number: int, message: str) -> None:
        warnings.warn(f"{self.path}:{number}: {message}", OnomaWarning, stacklevel=2)


def _unigram_templates(template: Template | None) -> list[str]:
    if template is None:  # a bias, which the transitions hold for all but a sentence's first token
        return ["sentence_start[0]"]
    # CRF++ reads _B-1, _B-2 and so on outside a sentence, which reveals the distance to its start
    # or end. These templates give the same information.
    starts = (f"sentence_start[{row}]" for row in range(min(template.offsets) + 1, 1))
    ends = (f"sentence_end[{row}]" for row in range(max(template.offsets)))
    return [str(template), *starts, *ends]


def _bigram_backoff_templates(template: Template) -> list[str]:
    """Back a B line off to features of the current tag alone, and of the previous tag alone.

    These still apply to values that are too rare to get their own transition matrix.
    """
    seen_from_before = Template(template.attributes, tuple(row + 1 for row in template.offsets))
    return [str(template), str(seen_from_before)]
