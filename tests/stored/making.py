"""Tiny models of every kind, and what they answer.

`PYTHONPATH=tests python -m stored.making FOLDER` writes those that the folder lacks. One that a
release has made is never made again.
"""

import json
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from invented import marked
from msgspec.structs import replace

import onoma

SOURCES = Path(__file__).parent / "sources"
KINDS = (
    *("plain", "nested", "knowledge", "network", "amharic", "rules", "distilled"),
    *("pos-hmm", "pos-crf"),
)
DISTILLED = Path(__file__).parent / "format-1" / "distilled.onoma"
"""Making it needs PyTorch, so tests that want a distilled model load this one."""
TEXTS = [
    "Frau Ottilie Kranich leitet die Sparkasse Weimar. Herr Malte Wendt wohnt in 99867 Gotha.",
    "Ba\u0308cker Udo Vogel kauft am 3. Mai z. B. Brot für 3 Euro bei Nord\xadlicht in Bad\nEms.",
    "DIE UNIVERSITÄT ŁÓDŹ EHRT EVA ROTH.\r\n\r\nGotha-Reise der Stiftung Ida Roth in Ulm 😀",
    "አቶ ኃይሉ ፀጋዬ ከሐረር ወደ ጎንደር ሄደ፡፡ የሀረርን ገበያ አየ።",
]
AMHARIC = [
    "አቶ [PER ሀይሉ ጸጋዬ ] ወደ [LOC ሐረር ] ሄደ ።",
    "ወይዘሮ [PER አልማዝ ] [LOC ከጎንደር ] መጣች ።",
    "[LOC የጎንደርን ] ገበያ አየ ።",
]
_TAG = re.compile(r"/([A-Z])(?= |$)")


def corpus():
    """Each sentence with its entities and parts of speech."""
    return [
        replace(marked(_TAG.sub("", line)), columns={"pos": _TAG.findall(line)})
        for line in (SOURCES / "sentences.txt").read_text("utf-8").splitlines()
    ]


def vector_lines():
    words = dict.fromkeys(word for document in corpus() for word in document.text.split())
    numbers = np.random.default_rng(0).normal(size=(len(words), 8)).round(2)
    return [" ".join([word, *map(str, row)]) for word, row in zip(words, numbers, strict=True)]


def models():
    """By name. A part-of-speech tagger's starts with `pos`."""
    treebank = corpus()
    nested = [replace(document, columns=None) for document in treebank]
    flat = [replace(d, entities=[e for e in d.entities if not e.depth]) for d in nested]
    made = {
        f"pos-{method}": onoma.train_pos(treebank, method=method, language="de")
        for method in ("hmm", "crf")
    }
    with TemporaryDirectory() as folder:
        made["pos-hmm"].save(Path(folder, "pos-hmm.onoma"))
        (vectors := Path(folder, "own.vec")).write_text("\n".join(vector_lines()), "utf-8")
        onoma.read_vectors(vectors, language="de").save(Path(folder, "own.vectors"))

        def trained(name, documents, **options):
            options = {"language": "de", "resources": folder, "threads": 1, **options}
            made[name] = onoma.train(documents, recipe=SOURCES / f"{name}.toml", **options)

        trained("plain", flat)
        trained("nested", nested, dev=nested)
        trained("knowledge", nested)
        trained("network", nested)
        trained("amharic", [marked(*AMHARIC)] * 3, language="am")
        made["distilled"] = (
            loaded(DISTILLED) if DISTILLED.exists() else distilled(nested, Path(folder))
        )
    made["rules"] = (
        made["nested"]
        .with_rules(
            always={"FOOD": ["Brot"], "LOC": ["Gotha"]},
            never={"LOC": ["Ulm"]},
            grammars=SOURCES / "prices.grammar",
        )
        .tuned(min_confidence=0.2, recall=0.5)
    )
    return made


def distilled(documents, folder):
    """A narrow student of the gold alone. The package's vectors would make it 20 MB."""
    from onoma.annotators.layout import LAYOUT, LayoutMarks
    from onoma.distillation.dataset import Dataset
    from onoma.distillation.export import export
    from onoma.distillation.gold import GoldData
    from onoma.distillation.student import Shape
    from onoma.distillation.student_inputs import Features
    from onoma.distillation.student_training import Schedule, train_student
    from onoma.languages import language
    from onoma.model.recipe import load_recipe
    from onoma.training.trainer import Trainer, calibrate_on

    recipe, german = load_recipe(SOURCES / "network.toml"), language("de")
    annotators = [*Trainer.of(recipe, [], german, folder).annotators, LayoutMarks()]
    features = Features(recipe, german, annotators, ["lower", "shape", "sentence_start", LAYOUT])
    gold = GoldData.of(documents * 20, german)
    targets = [gold.targets(gold.tag_sets, None)]
    data = Dataset(gold.sentences, targets, len(gold.sentences), gold.tag_sets, german)
    shape, schedule = Shape(64, (1, 2), 16), Schedule(30, step_tokens=300)
    student = train_student(data, features, shape, schedule, folder, lambda *_: None)
    pipeline = export(student, features, data)
    dev = Trainer(recipe, german, pipeline.annotators, []).gold(documents)
    return onoma.Model(calibrate_on(pipeline, dev), 1)


def loaded(path):
    return (onoma.load_pos if path.name.startswith("pos") else onoma.load)(path, threads=1)


def answer(model, text):
    document = model(text)
    entities = [[e.start, e.end, e.text, e.label, e.depth] for e in document.entities]
    confidences = [entity.confidence for entity in document.entities]
    found = {"entities": entities, "confidences": confidences, "columns": document.columns}
    return {"text": text, **found}


def main(folder):
    folder.mkdir(exist_ok=True)
    for name, model in models().items():
        if not (path := folder / f"{name}.onoma").exists():
            model.save(path)
            lines = [json.dumps(answer(model, text), ensure_ascii=False) for text in TEXTS]
            path.with_suffix(".jsonl").write_text("\n".join([*lines, ""]), "utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
