"""The ready models beside spaCy: python -m benchmarks.ready DATA SMALL [LARGE]

SMALL is the name or folder of de_core_news_sm, for speed. LARGE is de_core_news_lg, for accuracy.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

TOKENS = 100_000
CALLS = 500
REPEATS = 3
UNSEEN = {
    "de": ["de/germeval/test.tsv", "de/germeval/dev.tsv"],
    "pl": ["pl/kpwr/test.iob", "pl/kpwr/train.txt"],
    "am": [
        *(f"am/masakhaner/{part}.txt" for part in ("train", "dev", "test")),
        *("am/anec/test.tsv", "am/anec/dev.tsv", "am/say/test.txt", "am/say/dev.txt"),
    ],
}


def timed(side, name, path):
    """In a process of its own: seconds for all the texts, and the median for one call."""
    if side == "spacy":
        import spacy

        model, field = spacy.load(name, enable=["ner"]), "ents"
    else:
        import onoma

        model, field = onoma.load(name), "entities"
    texts, calls = json.loads(Path(path).read_bytes()), []
    list(model.pipe(["WARM UP", "Angela Merkel, Universität Leipzig, Jan Nowak"]))
    began = time.perf_counter()
    found = sum(len(getattr(document, field)) for document in model.pipe(texts))
    seconds = time.perf_counter() - began
    for text in texts[:CALLS]:
        began = time.perf_counter()
        getattr(model(text), field)
        calls.append(time.perf_counter() - began)
    print(json.dumps({"bulk": seconds, "call": median(calls), "entities": found}))


def sentences(data, code):
    import onoma
    from scripts.ready.variants import raw

    texts, tokens = [], 0
    for document in (document for file in UNSEEN[code] for document in onoma.read(data / file)):
        for words in document.sentences():
            if tokens < TOKENS:
                texts.append(raw(onoma.Document.from_sentences([words])).text)
                tokens += len(words)
    return texts, tokens


def speeds(data, small):
    from benchmarks.rows import measured

    for code in UNSEEN:
        texts, tokens = sentences(data, code)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "texts.json")).write_text(json.dumps(texts))
            runs = {"onoma": [], "spacy": []}
            for side, name in [("onoma", code), ("spacy", small)] * REPEATS:
                command = "-m", "benchmarks.ready", "--time", side, name, path
                cost, process = measured(*command, threads="1", OPENBLAS_NUM_THREADS="1")
                runs[side].append(cost | json.loads(process.stdout))
        ours, theirs = ({k: median(run[k] for run in own) for k in own[0]} for own in runs.values())
        print(
            f"{code}, {tokens:,} tokens: {tokens / ours['bulk']:,.0f} against "
            f"{tokens / theirs['bulk']:,.0f} tokens/s ({theirs['bulk'] / ours['bulk']:.1f}x); "
            f"a call {ours['call'] * 1e3:.2f} against {theirs['call'] * 1e3:.2f} ms "
            f"({theirs['call'] / ours['call']:.1f}x); peak {ours['megabytes']:.0f} against "
            f"{theirs['megabytes']:.0f} MB"
        )


def accuracy(data, large):
    """PER, LOC and ORG from raw text. spaCy's MISC is left out, and costs it nothing."""
    import spacy

    import onoma
    from onoma.mentions.coarse import coarse_label
    from scripts.ready.variants import raw, relabelled

    peer, ours = spacy.load(large, enable=["ner"]), onoma.load("de", labels="coarse")
    for file in ("de/germeval/test.tsv", "de/mobie/test.conll2003"):
        gold = [raw(relabelled(document, coarse_label)) for document in onoma.read(data / file)]
        theirs = []
        for found in peer.pipe(document.text for document in gold):
            spans = [e for e in found.ents if e.label_ != "MISC"]
            entities = [onoma.Entity(e.start_char, e.end_char, e.text, e.label_) for e in spans]
            theirs.append(onoma.Document(found.text, entities))
        scores = onoma.evaluate(ours, gold).f1, onoma.score(gold, theirs).f1
        print("{}: F1 {:.2f} against {:.2f}".format(file, *scores))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--time", *arguments]:
            timed(*arguments)
        case [data, small, *large] if len(large) < 2:
            speeds(Path(data), small)
            for name in large:
                accuracy(Path(data), name)
        case _:
            sys.exit(__doc__)
