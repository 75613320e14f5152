"""python-crfsuite on the features of the `basic` recipe, as a process that imports no Onoma.

peer.py train CORPUS MODEL ALGORITHM ITERATIONS
peer.py tag SENTENCES.json MODEL
"""

import json
import sys
import time
import unicodedata
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from statistics import median

import pycrfsuite

SETTINGS = {"lbfgs": {"c1": 0.1, "c2": 0.1}, "pa": {}}
ATTRIBUTES = ("word", "lower", "shape", *(f"{end}fix{n}" for end in ("pre", "suf") for n in "1234"))
# One letter for the offset and one for the attribute: CRFsuite copies and hashes every byte.
TEMPLATE = "\n".join(f"{o}{a}{{{n}}}" for o in "01234" for n, a in enumerate("abcdefghijk"))
OUTSIDE = ([],) * 5


class ShapeLetters(dict):
    def __missing__(self, code):
        category = unicodedata.category(chr(code))
        cased = {"Lu": "X", "Lt": "X", "Ll": "x"}.get(category)
        self[code] = cased or {"L": "a", "M": "a", "N": "d"}.get(category[0], chr(code))
        return self[code]


SHAPE_LETTERS = ShapeLetters()


@cache
def collapse_repeats(shape):
    return "".join(letter for letter, _ in groupby(shape))


def attributes(word):
    """The values of ATTRIBUTES."""
    shape = collapse_repeats(word.translate(SHAPE_LETTERS))
    prefixes = word[:1], word[:2], word[:3], word[:4]
    return word, word.lower(), shape, *prefixes, word[-1:], word[-2:], word[-3:], word[-4:]


def by_offset(word):
    """A word's features at each offset, as bytes, which pycrfsuite need not encode again."""
    features = TEMPLATE.format(*attributes(word)).encode().split(b"\n")
    return features[:11], features[11:22], features[22:33], features[33:44], features[44:]


def items(words, features_of):
    rows = [OUTSIDE, OUTSIDE, *map(features_of, words), OUTSIDE, OUTSIDE]
    windows = zip(rows, rows[1:], rows[2:], rows[3:], rows[4:], strict=False)
    return [[*a[0], *b[1], *c[2], *d[3], *e[4]] for a, b, c, d, e in windows]


def sentences_in(path):
    """The words and the tags of each sentence, with one sentence in memory at a time."""
    with Path(path).open(encoding="utf-8", newline="\n") as lines:
        for blank, rows in groupby(lines, "\n".__eq__):
            if not blank:
                yield zip(*(row[:-1].split("\t") for row in rows), strict=True)


def train(corpus, model, algorithm, iterations):
    settings = {**SETTINGS[algorithm], "max_iterations": int(iterations)}
    trainer = pycrfsuite.Trainer(algorithm, settings, verbose=False)
    # A cache of all words would add some 200 MB to the peer's peak, to save it about a second.
    features_of = lru_cache(maxsize=4096)(by_offset)
    for words, tags in sentences_in(corpus):
        trainer.append(items(words, features_of), tags)
    features_of.cache_clear()
    trainer.train(model)
    times = [iteration["time"] for iteration in trainer.logparser.iterations]
    return {"iterations": len(times), "seconds_per_iteration": median(times)}


def entities(words, tags):
    """Start, end, text and label, with offsets into the words joined by spaces."""
    spans = []
    for index, tag in enumerate(tags):
        if tag == "O":
            continue
        if tag[0] == "I" and spans and spans[-1][1:] == [index, tag[2:]]:
            spans[-1][1] += 1
        else:
            spans.append([index, index + 1, tag[2:]])
    found = []
    for first, last, label in spans:
        start, text = first + sum(map(len, words[:first])), " ".join(words[first:last])
        found.append((start, start + len(text), text, label))
    return found


def tag(sentences, model):
    sentences = json.loads(Path(sentences).read_bytes())
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    features_of = cache(by_offset)
    began = time.perf_counter()
    found = [entities(words, tagger.tag(items(words, features_of))) for words in sentences]
    return {"seconds": time.perf_counter() - began, "entities": found}


if __name__ == "__main__":
    print(json.dumps({"train": train, "tag": tag}[sys.argv[1]](*sys.argv[2:])))
