"""Reading wordnets: WN-LMF, the Open Multilingual Wordnet's tables, and Princeton's database."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from onoma.errors import OnomaError
from onoma.formats.delimited import read_list_rows
from onoma.formats.input_file import read_lines

_PRINCETON_FILES = ("data.noun", "data.verb")
_PRINCETON_HYPERNYMS = ("@", "@i")
_LMF_HYPERNYMS = ("hypernym", "instance_hypernym")


@dataclass
class Wordnet:
    senses: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Each lemma's synsets, in the file's order."""
    hypernyms: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """For each synset, those one step above it."""


def read_wordnet(path: Path) -> Wordnet:
    wordnet = _read_lmf(path) if ".xml" in path.suffixes else _read_table(path)
    if not wordnet.senses:
        raise OnomaError(
            f"{path}: no lemmas. Expected WN-LMF (.xml), or rows of synset, lemma mark and lemma "
            'such as "02084071-n<tab>pol:lemma<tab>pies".'
        )
    return wordnet


def read_princeton_hypernyms(folder: Path) -> dict[str, list[str]]:
    """Read the hypernyms in a WordNet database, with synsets named as in 02084071-n."""
    hypernyms = {}
    for path in (folder / name for name in _PRINCETON_FILES):
        for number, line in enumerate(read_lines(path), 1):
            if not line or line.startswith(" "):  # The licence is indented.
                continue
            try:
                offset, _, part, words, *rest = line.partition("|")[0].split()
                count, *pointers = rest[2 * int(words, 16) :]
                hypernyms[f"{offset}-{part}"] = [
                    f"{pointers[i + 1]}-{pointers[i + 2]}"
                    for i in range(0, 4 * int(count), 4)
                    if pointers[i] in _PRINCETON_HYPERNYMS
                ]
            except (ValueError, IndexError):
                raise OnomaError(
                    f"{path}:{number}: not a synset. Name the folder of a WordNet 3.0 database."
                ) from None
    return hypernyms


def _read_table(path: Path) -> Wordnet:
    wordnet = Wordnet()
    for number, row in read_list_rows(read_lines(path), path):
        if len(row) < 3:
            raise OnomaError(
                f"{path}:{number}: expected a synset, a mark such as pol:lemma and a lemma, "
                "divided by tabs."
            )
        if row[1].endswith("lemma"):
            wordnet.senses[row[2]].append(row[0])
    return wordnet


def _read_lmf(path: Path) -> Wordnet:
    text = "\n".join(read_lines(path))
    if "<!ENTITY" in text:
        raise OnomaError(f"{path}: XML entities are not read. Write their text in their place.")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise OnomaError(f"{path}:{error.position[0]}: not well-formed XML: {error}.") from None
    wordnet = Wordnet()
    for entry in root.iter("LexicalEntry"):
        synsets = [sense.attrib["synset"] for sense in entry.iterfind("Sense[@synset]")]
        for lemma in entry.iterfind("Lemma[@writtenForm]") if synsets else ():
            wordnet.senses[lemma.attrib["writtenForm"]] += synsets
    for synset in root.iterfind(".//Synset[@id]"):
        for relation in synset.iterfind("SynsetRelation[@target]"):
            if relation.get("relType") in _LMF_HYPERNYMS:
                wordnet.hypernyms[synset.attrib["id"]].append(relation.attrib["target"])
    return wordnet
