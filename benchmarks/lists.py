"""Gazetteers at the size of the German paper's: compiling, loading, and the cost of a token.

python -m benchmarks DATA lists [--steps build measure]
"""

import argparse
import random
import resource
import subprocess
import sys
import time
from pathlib import Path

import onoma
from onoma.annotators.base import BuildContext
from onoma.features.batch import Batch
from onoma.languages import language
from onoma.model.recipe import load_recipe

SIZES = {"small": 1_000, "large": 5_500_000}
SHARES = {"general": 0.16, "persons": 0.23, "places": 0.04, "organisations": 0.12, "others": 0.45}
WORDS = {"general": [1], "persons": [2, 2, 3], "places": [1, 1, 2]}
SYLLABLES = [a + b + c for a in "bdfghklmnprstwz" for b in "aeiouü" for c in ("", "n", "r", "ch")]
RECIPE = """extends = "basic"
[features]
lists = [{templates}, "sac[0]"]
[[annotator]]
kind = "lists"
ambiguity = "sac"
lists = {{ {lists} }}
"""
LOAD = """
import sys, time, onoma
onoma.load(sys.argv[1])("Berlin")
began = time.perf_counter()
onoma.load(sys.argv[2])("Berlin")
print(time.perf_counter() - began)
"""


def generate(folder: Path, size: int, vocabulary: list[str]) -> None:
    """Half of the words are a corpus's, so that text keeps meeting the first words of entries."""
    folder.mkdir(parents=True, exist_ok=True)
    draw = random.Random(0)
    invented = ["".join(draw.choices(SYLLABLES, k=3)).title() for _ in range(size // 2)]
    pool = invented + draw.choices(vocabulary, k=len(invented))
    for name, share in SHARES.items():
        entries: set[str] = set()
        while len(entries) < share * size:
            entries.add(" ".join(draw.choices(pool, k=draw.choice(WORDS.get(name, [1, 2, 3, 4])))))
        (folder / f"{name}.txt").write_text("\n".join(entries), "utf-8")
    templates = ", ".join(f'"{name}[-1..1]"' for name in SHARES)
    lists = ", ".join(f'{name} = ["{name}.txt"]' for name in SHARES)
    (folder / "recipe.toml").write_text(RECIPE.format(templates=templates, lists=lists))


def build(data: Path, folder: Path) -> None:
    corpus = onoma.read(data / "de/germeval/dev.tsv")
    train = onoma.read(data / "de/germeval/train.tsv")
    vocabulary = sorted({w for d in train for s in d.sentences() for w in s if w.isalpha()})
    for name, size in SIZES.items():
        generate(folder / name, size, vocabulary)
        command = [sys.executable, "-m", "benchmarks.lists", data, "--steps", "compile"]
        subprocess.run([*command, "--folder", folder / name], check=True)
        model = onoma.train(corpus, recipe=folder / name / "recipe.toml", language="de")
        model.save(folder / f"{name}.onoma")


def compile_alone(_: Path, folder: Path) -> None:
    (spec,) = load_recipe(folder / "recipe.toml").specs()
    began = time.process_time()
    gazetteer = spec.build(BuildContext(language("de"), [folder]))
    seconds = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    text = sum(path.stat().st_size for path in folder.glob("*.txt")) / 1e6
    print(
        f"{folder.name}: {text:.1f} MB of entries, {len(gazetteer.index):,} keys, "
        f"compiled in {seconds:.1f} s of CPU and {peak:.0f} MB"
    )


def measure(data: Path, folder: Path) -> None:
    documents = onoma.read(data / "de/germeval/train.tsv")
    sentences = [sentence for document in documents for sentence in document.sentences()]
    tokens, texts = sum(map(len, sentences)), list(map(" ".join, sentences))
    for name in SIZES:
        command = [sys.executable, "-c", LOAD, folder / "small.onoma", folder / f"{name}.onoma"]
        loading = min(float(subprocess.check_output(command)) for _ in range(3))
        model = onoma.load(folder / f"{name}.onoma", threads=1)
        (gazetteer,) = model.parts.annotators
        tagging, matching = [], []
        for _ in range(3):
            began = time.perf_counter()
            sum(1 for _ in model.pipe(texts))
            tagging.append(time.perf_counter() - began)
            matching.append(0.0)
            for first in range(0, len(sentences), 500):
                part = onoma.Document.from_sentences(sentences[first : first + 500])
                batch = Batch.of([part], model.language)
                began = time.perf_counter()
                gazetteer.annotate(batch)
                matching[-1] += time.perf_counter() - began
        tag, match = (min(seconds) / tokens * 1e9 for seconds in (tagging, matching))
        print(
            f"{name}: load and first call {loading:.3f} s; "
            f"a token takes {tag:.0f} ns to tag, of which {match:.0f} to match"
        )


def main() -> None:
    steps = {"build": build, "compile": compile_alone, "measure": measure}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument("--steps", nargs="+", choices=steps, default=["build", "measure"])
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks/lists"))
    options = parser.parse_args()
    for step in options.steps:
        steps[step](options.data, options.folder)


if __name__ == "__main__":
    main()
