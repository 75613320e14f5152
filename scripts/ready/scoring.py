"""The figures on a card."""

import onoma
from onoma.mentions.coarse import coarse_label
from scripts.ready.variants import lower, raw, relabelled, upper


def f1(model, documents, metric=None):
    return round(onoma.evaluate(model, documents, metric=metric).f1, 2)


def figures(model, documents, metric=None):
    """F1 by each of the metric's measures, and on the same text written in other ways."""
    report = onoma.evaluate(model, documents, metric=metric)
    found = {"F1": report.f1, "precision": report.precision, "recall": report.recall}
    if len(report.measures) > 1:
        found |= {f"{name} F1": counts.f1 for name, counts in report.measures.items()}
    variants = {"from raw text": raw} if documents[0].tokens else {}
    if model.language.cased:
        variants |= {"in capitals": upper, "in lower case": lower}
    found |= {
        f"F1 {name}": f1(model, map(way, documents), metric) for name, way in variants.items()
    }
    found = {name: round(figure, 2) for name, figure in found.items()}
    return found | {"calibration error": round(report.calibration_error, 3)}


def across_domains(model, path, name_of=coarse_label):
    documents = [relabelled(document, name_of) for document in onoma.read(path)]
    return {"F1": f1(model.tuned(labels="coarse"), documents)}
