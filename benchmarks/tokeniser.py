"""The tokeniser against the German and Polish treebanks, and its speed.

python -m benchmarks.tokeniser DATA [--part dev|test]
"""

import argparse
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from onoma.document import Tokens
from onoma.formats import read
from onoma.languages import language
from onoma.text.strings import intern
from onoma.text.tokeniser import divide, tokenise
from onoma.text.words import normalise

TREEBANKS = {"de": "de/pos/de_gsd-ud-{}.conllu", "pl": "pl/pos/pl_lfg-ud-{}.conllu"}

Span = tuple[int, int]


class Agreement(NamedTuple):
    """F1 in per cent, over exact character spans."""

    tokens: float
    """After the allowance for German hyphens."""
    tokens_as_published: float
    sentences: float


class Treebank(NamedTuple):
    """Sentences with only a space between them, and the gold character spans."""

    text: str
    tokens: list[Span]
    sentences: list[Span]


def treebank(data: Path, code: str, part: str) -> Treebank:
    documents = read(data / TREEBANKS[code].format(part))
    tokens, sentences, offset = [], [], 0
    for document in documents:
        tokens += token_spans(document.tokens, offset)
        sentences += sentence_spans(document.tokens, offset)
        offset += len(document.text) + 1
    text = " ".join(document.text for document in documents)
    return Treebank(text.replace("\n", " "), tokens, sentences)


def token_spans(tokens: Tokens, offset: int = 0) -> list[Span]:
    return [(offset + a, offset + b) for a, b in zip(tokens.starts, tokens.ends, strict=True)]


def sentence_spans(tokens: Tokens, offset: int = 0) -> list[Span]:
    return [(offset + tokens.starts[a], offset + tokens.ends[b - 1]) for a, b in tokens.sentences()]


def agreement(gold: Treebank, code: str) -> Agreement:
    found = divide(gold.text, language(code))
    allowed = joined_at_hyphens(gold.text, gold.tokens) if code == "de" else gold.tokens
    return Agreement(
        f1(token_spans(found), allowed),
        f1(token_spans(found), gold.tokens),
        f1(sentence_spans(found), gold.sentences),
    )


def joined_at_hyphens(text: str, spans: list[Span]) -> list[Span]:
    """GermEval's convention: a hyphen after a word belongs to it, with the word that it touches."""
    joined = spans[:1]
    for start, end in spans[1:]:
        first, last = joined[-1]
        left, right = text[first:last], text[start:end]
        hyphen = right == "-" or (left.endswith("-") and right[0].isalnum())
        if last == start and left[0].isalnum() and hyphen:
            joined[-1] = first, end
        else:
            joined.append((start, end))
    return joined


def f1(found: list[Span], gold: list[Span]) -> float:
    return 200 * len(set(found) & set(gold)) / (len(found) + len(gold))


def seconds(call: Callable[[], object], number: int) -> float:
    return min(timeit.repeat(call, number=number, repeat=9)) / number


def speed(gold: Treebank, code: str) -> list[float]:
    """Nanoseconds a token for `tokenise` and for `divide`; microseconds for one sentence."""
    rules = language(code)
    texts = [gold.text[start:end] for start, end in gold.sentences]
    count, whole = len(tokenise(texts, rules).starts), " ".join(texts * 20)
    median = sorted(texts, key=len)[len(texts) // 2]
    layout = tokenise([median], rules)
    _, words = intern(layout.codes, layout.starts, layout.ends)
    return [
        seconds(lambda: tokenise(texts, rules), 5) / count * 1e9,
        seconds(lambda: divide(whole, rules), 1) / (20 * count) * 1e9,
        seconds(lambda: tokenise([median], rules), 500) * 1e6,
        seconds(lambda: normalise(words, rules), 500) * 1e6,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument("--part", choices=["dev", "test"], default="dev")
    options = parser.parse_args()
    for code in TREEBANKS:
        gold = treebank(options.data, code, options.part)
        print(
            "{}: token F1 {:.2f} ({:.2f} as published), sentence F1 {:.2f}\n"
            "    a token: tokenise {:.0f} ns, divide {:.0f} ns\n"
            "    one sentence: tokenise {:.1f} µs, normalised {:.1f} µs".format(
                code, *agreement(gold, code), *speed(gold, code)
            )
        )


if __name__ == "__main__":
    main()
