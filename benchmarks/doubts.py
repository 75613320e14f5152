"""Whether `onoma check -m` finds wrong labels: `python -m benchmarks.doubts MODEL CORPUS`

One outermost entity is spoilt in each of 100 documents: half get another type, half are removed.
"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

import onoma
from onoma.document import outermost

SPOILT = 100


def spoil(corpus: list[onoma.Document]) -> set[int]:
    """Which documents were changed, from 1."""
    generator = random.Random(0)
    labels = sorted({entity.label for document in corpus for entity in document.entities})
    chosen = generator.sample([n for n, document in enumerate(corpus) if document.entities], SPOILT)
    for turn, number in enumerate(chosen):
        entities = corpus[number].entities
        chosen_entity = generator.choice(outermost(entities))
        if turn % 2:
            entities[:] = [
                e for e in entities if not chosen_entity.start <= e.start < chosen_entity.end
            ]
        else:
            label = generator.choice([label for label in labels if label != chosen_entity.label])
            entities[entities.index(chosen_entity)] = replace(chosen_entity, label=label)
    return {number + 1 for number in chosen}


def main(model: str, path: str) -> None:
    corpus = onoma.read(path)
    spoilt = spoil(corpus)
    with TemporaryDirectory() as folder:
        onoma.write(corpus, copy := Path(folder, "spoilt.jsonl"))
        findings = onoma.check(copy, model=onoma.load(model)).findings
    places = [x.place.removeprefix(f"{copy}:") for x in findings if x.kind == "doubts"]
    lines = [int(place.split()[0]) for place in places]
    for count in (10, 50, 100, len(lines)):
        print(f"first {count}: {len(spoilt.intersection(lines[:count]))} spoilt documents")


if __name__ == "__main__":
    main(*sys.argv[1:])
