r"""Mail, chats, forms, tables and lists for training, since the corpora hold only edited prose.

The patterns in everyday/ are model-written. A language's file adds to common.toml, and a document
is an expansion of the key `text`. Each key has alternatives, divided by `|` or line breaks.

    3*pattern        An alternative that is three times as likely.
    @a -b -c*        Any word of the shipped list a that is not in b, and starts with none in c.
                     `de/a` is another language's list, and `@a+` allows several words,
                     and `@a<9` only fewer than nine letters.
    {key}            An expansion of another key.
    {&key}           The same, but with one alternative throughout the document, as a list's bullet.
    {key=LABEL}      An expansion that is an entity.
    {key*2-5}        Two to five expansions.
    {key:cap}        Respelt by one of `_RESPELLINGS`.
    {key:imię.f.gen} A Polish word in the form that has all these tags and classes in Morfeusz.
    {1-28} {01-28}   A number.
    \n \t \s \|      A line break, a tab, a space at the edge, a bar.
"""

import re
import tomllib
import unicodedata
from functools import cache
from itertools import accumulate, islice
from pathlib import Path
from random import Random

from onoma.distillation.respelling import capitalise
from onoma.document import Document, Entity
from onoma.formats.input_file import read_bytes
from onoma.formats.nesting import assign_depths
from onoma.languages import FOLDER, language
from onoma.runtime.decoding import read_text
from onoma.text.tokeniser import divide

PATTERNS = Path(__file__).with_suffix("")
SLOT = re.compile(
    r"\{(?:(?P<low>\d+)-(?P<high>\d+)"
    r"|(?P<fixed>&)?(?P<key>\w+)(?::(?P<form>[\w.]+))?(?:=(?P<label>[\w-]+))?"
    r"(?:\*(?P<least>\d+)-(?P<most>\d+))?)\}"
)
_ESCAPES = {r"\n": "\n", r"\t": "\t", r"\s": " ", r"\|": "|"}
_WORD = re.compile(r"[^\W\d_]{3,}")
_PHRASE = re.compile(r"[^\W\d_]{2,}(?:[ -][^\W\d_]+){0,3}")
_MIN_PREFIX_LETTERS = 4
_MAX_INFLECTION_ATTEMPTS = 1000


def _login(word):
    return re.sub("[^a-z]", "", unicodedata.normalize("NFD", word.lower().replace("ł", "l")))


_RESPELLINGS = {"cap": capitalise, "lower": str.lower, "upper": str.upper, "login": _login}


def everyday(code, count, seed=0):
    """Return raw documents in the labels of the language's ready model."""
    documents = generate_documents(code, seed)
    return list(islice((d for d in documents if fits_tokens(d, language(code))), count))


def generate_documents(code, seed):
    rules, random = read_rules(code), Random(seed)
    while True:
        yield _Writer(code, rules, random).write_document()


def fits_tokens(document, rules):
    """Return whether each entity is whole tokens of one sentence, as `Ltd` before a stop is not."""
    tokens = divide(document.text, rules)
    cuts = [tokens.starts[first] for first, _ in tokens.sentences()]
    return all(
        entity.start in tokens.starts
        and entity.end in tokens.ends
        and not any(entity.start < cut < entity.end for cut in cuts)
        for entity in document.entities
    )


def read_rules(code):
    """Return each key's alternatives, and their cumulative weights."""
    common, own = (tomllib.loads(read_text(PATTERNS / f"{n}.toml")) for n in ("common", code))
    return {key: _parse_alternatives(rule) for key, rule in (common | own).items()}


class _Writer:
    """Expands patterns into one document."""

    def __init__(self, code, rules, random):
        self.code, self.rules, self.random = code, rules, random
        self.text, self.spans, self.fixed = "", [], {}

    def write_document(self):
        self._write_key("text")
        entities = (Entity(a, b, self.text[a:b], label) for a, b, label in reversed(self.spans))
        return Document(self.text, assign_depths(entities))

    def _write_key(self, key, fixed=False):
        patterns, weights = self.rules[key]
        [pattern] = self.random.choices(patterns, cum_weights=weights)
        if fixed:
            pattern = self.fixed.setdefault(key, pattern)
        if pattern.startswith("@"):
            self.text += self.random.choice(list_entries(self.code, pattern))
            return
        position = 0
        for slot in SLOT.finditer(pattern):
            self._write_literal(pattern[position : slot.start()])
            position = slot.end()
            if slot["low"]:
                number = self.random.randint(int(slot["low"]), int(slot["high"]))
                self.text += str(number).zfill(len(slot["low"]))
            else:
                for _ in range(
                    self.random.randint(int(slot["least"] or 1), int(slot["most"] or 1))
                ):
                    self._write_slot(slot)
        self._write_literal(pattern[position:])

    def _write_literal(self, literal):
        # An abbreviation's dot is the full stop too.
        self.text += literal.removeprefix(".") if self.text.endswith(".") else literal

    def _write_slot(self, slot):
        start, form = len(self.text), slot["form"]
        for _ in range(_MAX_INFLECTION_ATTEMPTS):
            self._write_key(slot["key"], slot["fixed"])
            piece, self.text = self.text[start:], self.text[:start]
            if form:
                piece = _RESPELLINGS[form](piece) if form in _RESPELLINGS else inflect(piece, form)
            if piece is not None:
                break
        else:
            raise ValueError(f"No word of {slot[0]} has that form.")
        self.text += piece
        if slot["label"]:
            self.spans.append((start, len(self.text), slot["label"]))


def _parse_alternatives(rule):
    patterns, weights = [], []
    for part in re.split(r"(?<!\\)\||\n", rule.strip()):
        weight, pattern = re.fullmatch(r"(?:(\d+)\*)?(.*)", part.strip()).groups()
        patterns.append(re.sub(r"\\.", lambda escape: _ESCAPES[escape[0]], pattern))
        weights.append(int(weight or 1))
    return patterns, list(accumulate(weights))


@cache
def list_entries(code, pattern):
    """Return the entries that an alternative such as `@nouns -surnames` stands for."""
    source, *others = pattern.removeprefix("@").split(" -")
    excluded = {
        entry.lower() for name in others for entry in _read_list(code, name.removesuffix("*"))
    }
    prefixes = {
        entry.lower() for name in others if "*" in name for entry in _read_list(code, name[:-1])
    }

    def is_excluded(word):
        ends = range(_MIN_PREFIX_LETTERS, len(word) if prefixes else 0)
        return word in excluded or any(word[:end] in prefixes for end in ends)

    name, several_words, limit = re.fullmatch(r"([\w/-]+)(\+)?(?:<(\d+))?", source).groups()
    entries = filter((_PHRASE if several_words else _WORD).fullmatch, _read_list(code, name))
    short = (entry for entry in entries if not limit or len(entry) < int(limit))
    return [entry for entry in short if not is_excluded(entry.lower())]


@cache
def _read_list(code, name):
    other_code, _, stem = name.rpartition("/")
    [path] = (FOLDER / (other_code or code) / "lists").glob(f"{stem}.txt*")
    return read_bytes(path).decode().splitlines()


@cache
def inflect(word, form):
    """Return this form of a Polish name, or None if Morfeusz knows no such form."""
    wanted, morfeusz = set(form.split(".")), _morfeusz()
    readings = [reading for _, _, reading in morfeusz.analyse(word)]
    # The dictionary allows a woman named Kowalski, but that is rare and looks like a mistake.
    other_gender = ("i", "y") if "f" in wanted else ("ska", "cka", "dzka")
    if "nazwisko" in wanted and word.endswith(other_gender):
        return None
    for spelling, lemma, tag, classes, _ in readings:
        is_base_form = spelling == lemma.partition(":")[0] == word
        if is_base_form and tag.startswith("subst") and wanted.intersection(classes):
            for inflected, own_lemma, tags, own_classes, remarks in morfeusz.generate(lemma):
                features = {*re.split("[:.]", tags), *own_classes}
                is_usual = not remarks and ("sg" in features or "pt" in features)
                if own_lemma == lemma and is_usual and wanted <= features:
                    return inflected
    return None


@cache
def _morfeusz():
    import morfeusz2

    return morfeusz2.Morfeusz()
