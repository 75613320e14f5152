"""Run parts of the benchmarks. Whatever follows a single part's name is passed on to it."""

import subprocess
import sys
from pathlib import Path

TEST = "{data}/de/germeval/test.tsv"
# Each part is a module of this package: the arguments that it always gets, and what it measures.
PARTS = {
    "matrix": ("{data}", "each feature through each interface, beside its peer"),
    "scaling": ("{data}", "threads, the command line's share, growth, many types, memory"),
    "crfsuite": ("{data}", "training and tagging beside python-crfsuite; takes ten minutes"),
    "ready": ("{data}", "the ready models beside spaCy; add SMALL [LARGE], spaCy's models"),
    "ingredients": ("{data}", "what each part of the default recipes is worth"),
    "recipes": ("", "whole recipes beside python-crfsuite; add TRAIN TEST RECIPE..."),
    "drop_in": ("{data}", "onoma.sklearn beside sklearn-crfsuite"),
    "streaming": (f"de {TEST}", "onoma tag on each form of input"),
    "server": (f"de {TEST}", "onoma serve under load"),
    "spark": (f"de {TEST}", "one core of Spark"),
    "lists": ("{data}", "lists of 5.5 million entries"),
    "reading": ("{data}", "reading each format"),
    "tokeniser": ("{data}", "the tokeniser's accuracy and speed"),
    "redaction": ("{data}", "the names that redaction leaves"),
    "fine_tuning": ("{data}", "the learning curve of fine-tuning"),
    "doubts": (f"de {TEST}", "the wrong labels that onoma check finds"),
}
USAGE = "\n".join(
    [
        "usage: python -m benchmarks DATA [PART...] [ARGUMENT...]\n",
        f"{__doc__}\nDATA is the folder of corpora. The default part is matrix.\n",
        *(f"  {name:11} {purpose}" for name, (_, purpose) in PARTS.items()),
    ]
)


def main(data="", *words):
    count = next((place for place, word in enumerate(words) if word not in PARTS), len(words))
    parts, more = words[:count] or ["matrix"], words[count:]
    if data in ("-h", "--help"):
        print(USAGE)
        return 0
    if not data or not Path(data).is_dir() or (more and count != 1):
        return USAGE
    for part in parts:
        arguments = [word.format(data=data) for word in PARTS[part][0].split()]
        command = [sys.executable, "-m", f"benchmarks.{part}", *arguments, *more]
        if status := subprocess.call(command):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
