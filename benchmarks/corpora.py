"""The benchmark's corpora, written once in a plain form that both sides read."""

import json
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

import onoma
from onoma.document import outermost
from onoma.formats.rows import tag_columns

# Training, development and test file. KPWr has no development file.
FILES = {
    "germeval": ("de/germeval/train.tsv", "de/germeval/dev.tsv", "de/germeval/test.tsv"),
    "anec": ("am/anec/train.tsv", "am/anec/dev.tsv", "am/anec/test.tsv"),
    "kpwr": ("pl/kpwr/train.txt", None, "pl/kpwr/test.iob"),
}


class Prepared(NamedTuple):
    training: Path
    """A token and its outermost IOB2 tag on each line."""
    unseen: Path
    """The held-out sentences, as a JSON list of lists of tokens."""
    gold: list[onoma.Document]
    """The same sentences, with their outermost entities."""


def split(data, name, dev, limit):
    """Training and held-out documents, of at most `limit` documents each."""
    training_file, dev_file, test_file = FILES[name]
    training = onoma.read(data / training_file)
    if dev and not dev_file:
        cut = len(training) * 9 // 10
        return training[:cut][:limit], training[cut:][:limit]
    return training[:limit], onoma.read(data / (dev_file if dev else test_file))[:limit]


def prepare(training, held_out, folder):
    columns, unseen = folder / "outer.tsv", folder / "unseen.json"
    with columns.open("w", encoding="utf-8", newline="\n") as stream:
        for document in training:
            stream.writelines(rows(document))
    gold = [sentence for document in held_out for sentence in _sentences(document)]
    unseen.write_text(json.dumps([sentence.sentences()[0] for sentence in gold]))
    return Prepared(columns, unseen, gold)


def _sentences(document):
    """One flat document for each sentence."""
    tokens, entities = document.tokens, outermost(document.entities)
    for words, (first, last) in zip(document.sentences(), tokens.sentences(), strict=True):
        start, end = tokens.starts[first], tokens.ends[last - 1]
        sentence = onoma.Document.from_sentences([words])
        sentence.entities = [
            onoma.Entity(entity.start - start, entity.end - start, entity.text, entity.label)
            for entity in entities
            if start <= entity.start < end
        ]
        yield sentence


def rows(document):
    """A line with each token and its outermost IOB2 tag, and an empty one after each sentence."""
    flat = replace(document, entities=outermost(document.entities))
    tags, bounds = tag_columns(flat, "iob2", 1)[0], document.tokens.sentences()
    for words, (first, last) in zip(document.sentences(), bounds, strict=True):
        yield from map("{}\t{}\n".format, words, tags[first:last])
        yield "\n"
