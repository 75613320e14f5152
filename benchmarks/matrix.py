"""Time each feature through each interface, at three sizes, in three languages, on one thread.

Results add up over runs with the same folder.
"""

import argparse
import gc
import json
import os
import sys
import time
import warnings
from contextlib import ExitStack, redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.cases import CASES
from benchmarks.crfsuite import stored
from benchmarks.fixtures import Fixtures
from benchmarks.samples import SIZES, UNSEEN, USUAL, samples
from benchmarks.spark import cluster
from papers.tables import show

ENOUGH = 0.3
"""The seconds after which a size's further samples are left out."""


def parsed_options():
    parser = argparse.ArgumentParser("python -m benchmarks DATA matrix", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder of corpora")
    for name, every in (
        ("--languages", UNSEEN),
        ("--features", dict.fromkeys(case.feature for case in CASES)),
        ("--interfaces", dict.fromkeys(case.interface for case in CASES)),
    ):
        add(name, nargs="*", choices=every, default=list(every))
    add("--no-peers", action="store_true", help="keep the peers' figures of an earlier run")
    add("--spacy", default="de_core_news_sm", help="the peer's name or folder, for all languages")
    add("--folder", type=Path, default=Path("build/benchmarks"), help="for the results")
    return parser.parse_args()


def seconds(work):
    gc.collect()
    gc.freeze()  # or a collection would pay for all the libraries that this process has loaded
    with redirect_stdout(StringIO()):
        began = time.perf_counter()
        work()
        return time.perf_counter() - began


def measured(side, fixtures, sized, sentence):
    """The median seconds at each size."""
    seconds(side(fixtures, sized["warm-up"][0]))
    figures = {}
    for size in SIZES:
        times = []
        for sample in sized[size] if sentence or size != "sentence" else ():
            if sum(times) < ENOUGH:
                times.append(seconds(side(fixtures, sample)))
        figures[size] = median(times) if times else None
    return figures


def measurements(options, folder, outer):
    """Each row's key, language and figures."""
    spark = cache(lambda: outer.enter_context(cluster(1, folder)))
    wanted = [
        case
        for case in CASES
        if case.feature in options.features and case.interface in options.interfaces
    ]
    for code in options.languages if wanted else ():
        sized = samples(options.data, code, folder / code)
        for case in wanted:
            sides = {"Onoma": case.ours, case.peer: None if options.no_peers else case.theirs}
            for name, side in sides.items():
                with ExitStack() as stack:
                    fixtures = Fixtures(
                        code, options, folder / code, sized["warm-up"][0], stack, spark
                    )
                    if side:
                        yield (
                            key_of(case, name),
                            code,
                            measured(side, fixtures, sized, case.sentence),
                        )


def key_of(case, side):
    return f"{case.feature}, {case.interface}, {side}"


def rounded(number):
    return f"{number:,.0f}" if number >= 9.95 else f"{number:.2g}"


def rows(results):
    def cell(ours, theirs=None):
        if theirs is None:
            return " / ".join(rounded(t * 1e3) if t else "–" for t in ours.values())
        return " / ".join(
            f"{rounded(theirs[s] / t)}x" if t else "–" for s, t in ours.items() if theirs
        )

    for case in CASES:
        ours, theirs = (results.get(key_of(case, side), {}) for side in ("Onoma", case.peer))
        if ours:
            yield f"{case.feature}, {case.interface}", *(cell(ours.get(c, {})) for c in UNSEEN)
        if ours and theirs:
            ratios = (cell(ours.get(c, {}), theirs.get(c, {})) for c in UNSEEN)
            yield f"… against {case.peer}", *ratios


def main():
    options = parsed_options()
    os.environ.update(ONOMA_THREADS="1", OPENBLAS_NUM_THREADS="1")
    warnings.simplefilter("ignore")
    options.folder.mkdir(parents=True, exist_ok=True)
    results = stored(path := options.folder / "matrix.json")
    with TemporaryDirectory() as folder, ExitStack() as stack:
        for key, code, figures in measurements(options, Path(folder), stack):
            print(f"{code} {key}:", *(t and f"{t:.4f}" for t in figures.values()), file=sys.stderr)
            results.setdefault(key, {})[code] = figures
            path.write_text(json.dumps(results, indent=2) + "\n")
    title = f"Milliseconds for one sentence / {USUAL:,} tokens / {10 * USUAL:,} tokens"
    show(title, ["Feature, interface", *UNSEEN], rows(results))


if __name__ == "__main__":
    main()
