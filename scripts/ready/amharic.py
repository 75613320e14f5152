"""The `am` model."""

import re

from msgspec.structs import replace

import onoma
from onoma.mentions.coarse import coarse_label
from onoma.model.recipe import load_recipe
from scripts.ready.everyday import everyday
from scripts.ready.scoring import across_domains, f1, figures
from scripts.ready.variants import relabelled

CARD = {
    "description": "Amharic, in fidel or SERA: PER, LOC and ORG, with DATE and TTL for titles.",
    "data": "The training files of ANEC and SAY: news from about 2000. SAY leaves countries "
    "unlabelled and ANEC has no dates or titles, so both count as partial annotation. Also "
    "model-written greetings, lists and forms.",
    "licence": "GPL-3.0, as ANEC is. SAY is CC BY-SA 4.0.",
    "credit": "ANEC: Jibril and Tantuğ. SAY: New Mexico State University, split by Yimam et al. "
    "Vectors: the Ge'ez Frontier Foundation's news archive, and XLM-R. The network starts from one "
    "that has learnt GermEval 2014, by Benikova et al., and KPWr, by Broda et al. (both CC BY). "
    "NOTICE names the sources of the lists.",
    "limits": "An entity includes the clitics that are written with it, such as የ and በ. DATE "
    "includes times and durations. The corpora are small and old, so it misses recent names.",
}
_SAY_LABELS = {"PER": "PER", "LOC": "LOC", "ORG": "ORG", "TIME": "DATE", "TTL": "TTL"}
_BROKEN_ENTITY = re.compile(r"\b(?:171|187|[lr]aquo|quot) ;")


def anec(data, part):
    documents = onoma.read(data / f"am/anec/{part}.tsv")
    named = (relabelled(document, coarse_label) for document in documents)
    return [replace(document, annotated=frozenset(["PER", "LOC", "ORG"])) for document in named]


def say(data, part):
    whole = (
        d for d in onoma.read(data / f"am/say/{part}.txt") if not _BROKEN_ENTITY.search(d.text)
    )
    annotated = frozenset(_SAY_LABELS.values()) - {"LOC"}
    return [replace(relabelled(d, _SAY_LABELS.get), annotated=annotated) for d in whole]


def train(data):
    corpus, dev = ([*anec(data, part), *say(data, part)] for part in ("train", "dev"))
    corpus += everyday("am", 600)
    recipe = load_recipe("default-am").changed(prune=0.12, swap_names=False)
    return onoma.train(corpus, dev=dev, recipe=recipe)


def scores(model, data, part):
    coarse, documents = model.tuned(labels="coarse"), anec(data, part)
    in_sera = [onoma.transliterate(document, "sera") for document in documents]
    report = onoma.evaluate(model, say(data, part))
    return {
        "ANEC, coarse": figures(coarse, documents) | {"F1 in SERA": f1(coarse, in_sera)},
        "SAY": {f"{label} F1": round(report.types[label].f1, 2) for label in ("DATE", "TTL")},
        "MasakhaNER, coarse": across_domains(model, data / f"am/masakhaner/{part}.txt"),
    }
