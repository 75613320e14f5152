"""Gazetteer extension: adding inflected forms, by the two procedures of Marcińczuk and Janicki."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from onoma.document import Document
from onoma.errors import OnomaError, choices
from onoma.formats.input_file import read_lines
from onoma.runtime.extras import require_extra
from onoma.runtime.paths import PathLike
from onoma.runtime.tabulation import format_table
from onoma.runtime.unicode import compose

MORFEUSZ = "morfeusz2"
"""The name that stands for the installed Polish dictionary, in place of a file."""
_LEMMA_COLUMNS = ("base", "lemma")

Pairs = Iterator[tuple[str, str]]
"""Lemmas, each with one of its forms."""


@dataclass(frozen=True)
class Extension:
    """For each list, its distinct entries and what each procedure added that was new."""

    base: dict[str, set[str]]
    from_corpus: dict[str, set[str]]
    from_dictionary: dict[str, set[str]]

    @property
    def lists(self) -> dict[str, set[str]]:
        """The extended lists."""
        return {
            name: entries | self.from_corpus[name] | self.from_dictionary[name]
            for name, entries in self.base.items()
        }

    def sizes(self) -> dict[str, dict[str, int]]:
        """The number of entries, by stage and then by list."""
        stages = {
            "Base": self.base,
            "From the corpus": self.from_corpus,
            "From the dictionary": self.from_dictionary,
            "Extended": self.lists,
        }
        return {
            stage: {name: len(entries) for name, entries in lists.items()}
            for stage, lists in stages.items()
        }

    def __str__(self) -> str:
        rows = [["Lists", *self.base, "Total"]]
        for stage, sizes in self.sizes().items():
            rows.append([stage, *(f"{size:,}" for size in [*sizes.values(), sum(sizes.values())])])
        return format_table(rows)


def extend_lists(
    lists: Mapping[str, Iterable[str]],
    *,
    corpus: Iterable[Document] | None = None,
    dictionary: PathLike | None = None,
    keep: Collection[str] = (),
) -> Extension:
    """Add the forms of one-word entries that a lemmatised corpus or a dictionary gives.

    The dictionary is a file in the layout of sjp-odm, or "morfeusz2". It extends only capitalised
    names that are in one list. The lists in `keep` count for that, but stay as they are.
    """
    for name in keep:
        if name not in lists:
            raise OnomaError(f"There is no list {name} to keep. {choices(name, lists)}")
    base = {name: set(map(compose, entries)) for name, entries in lists.items()}
    extendable = {name: entries for name, entries in base.items() if name not in keep}
    from_corpus: dict[str, set[str]] = {name: set() for name in base}
    from_dictionary: dict[str, set[str]] = {name: set() for name in base}
    if corpus is not None:
        forms = _forms_by_lemma(_corpus_pairs(corpus))
        for name, entries in extendable.items():
            from_corpus[name] = _forms_of(entries, forms) - entries
    if dictionary is not None:
        list_counts = Counter(chain.from_iterable(base.values()))
        names = {
            entry
            for entry in chain.from_iterable(extendable.values())
            if list_counts[entry] == 1 and entry[:1].isupper() and " " not in entry
        }
        pairs = _morfeusz_pairs(names) if dictionary == MORFEUSZ else _odm_pairs(Path(dictionary))
        forms = _forms_by_lemma(pair for pair in pairs if pair[0] in names)
        for name, entries in extendable.items():
            from_dictionary[name] = _forms_of(entries, forms) - entries - from_corpus[name]
    return Extension(base, from_corpus, from_dictionary)


def _forms_by_lemma(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    forms = defaultdict(set)
    for lemma, form in pairs:
        # Taggers give common words the lemma of a name that they resemble: "ul" gets "Ula".
        if form and " " not in lemma and (form[0].isupper() or not lemma[:1].isupper()):
            forms[lemma].add(form)
    return forms


def _forms_of(entries: set[str], forms: dict[str, set[str]]) -> set[str]:
    return set(chain.from_iterable(forms[lemma] for lemma in entries & forms.keys()))


def _corpus_pairs(corpus: Iterable[Document]) -> Pairs:
    pairs: set[tuple[str, str]] = set()
    for document in corpus:
        columns = document.columns or {}
        lemmas = next((columns[name] for name in _LEMMA_COLUMNS if name in columns), None)
        if lemmas is None:
            raise OnomaError(
                f"{document.origin or 'The corpus'}: no column is named base or lemma. Extend "
                "lists from a lemmatised corpus, such as Liner2 IOB or CoNLL-U."
            )
        pairs.update(zip(lemmas, chain.from_iterable(document.sentences()), strict=True))
    return ((compose(lemma), compose(form)) for lemma, form in pairs)


def _odm_pairs(path: Path) -> Pairs:
    lines = read_lines(path)
    if not any("," in line for line in lines):
        raise OnomaError(
            f"{path}:1: not a dictionary of inflections. Expected a lemma and its forms on each "
            'line, as in "Kraków, Krakowa, Krakowie".'
        )
    for line in lines:
        lemma, *forms = map(str.strip, line.split(","))
        yield from ((lemma, form) for form in forms)


def _morfeusz_pairs(lemmas: Iterable[str]) -> Pairs:
    with require_extra("pl", "The Polish dictionary"):
        import morfeusz2
    generator = morfeusz2.Morfeusz(analyse=False)
    for lemma in filter(str.isprintable, lemmas):  # it refuses every kind of space
        yield from ((lemma, form) for form, *_ in generator.generate(lemma))
