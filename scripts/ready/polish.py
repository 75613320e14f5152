"""The `pl` model."""

from collections import Counter, defaultdict
from functools import cache

from msgspec.structs import replace

import onoma
from onoma.document import Entity, outermost
from onoma.formats.nesting import assign_depths
from onoma.model.recipe import load_recipe
from onoma.model.settings import rename_labels
from papers.polish_corpora import five_types
from scripts.ready.everyday import everyday
from scripts.ready.scoring import across_domains, figures
from scripts.ready.variants import with_lower_case

CARD = {
    "description": "Polish: NKJP's fourteen types and road, nested.",
    "data": "The million-word subcorpus of the National Corpus of Polish, less one document in "
    "twenty. Roads, and names inside the names of organisations and places, are added by rule. "
    "Also model-written greetings, addresses and forms.",
    "licence": "GPL-3.0, as the corpus is.",
    "credit": "The National Corpus of Polish, converted by Marcińczuk, Kocoń and Gawor. Vectors: "
    "Explosion and XLM-R. NOTICE names the sources of the lists.",
    "limits": "As in NKJP, adjectives and inhabitants (polski, Polacy) have their place's label; "
    "coarse labels leave them out. A road is found only after a word such as ulica or al.",
}
DERIVED = "+derived"
"""Marks adjectives and inhabitants in training. Only coarse labels show the difference."""
_PARENT_LABELS = ("orgName", "geogName")
_LONGEST_NAME = 3


def split(data):
    """Training and development documents."""
    documents = onoma.read(data / "pl/nkjp/train.iob")
    return [d for n, d in enumerate(documents) if n % 20], documents[::20]


def train(data):
    corpus, dev = split(data)
    names = _usual_names(corpus)
    corpus, dev = (
        [_add_roads_and_inner_names(document, names) for document in part] for part in (corpus, dev)
    )
    corpus += everyday("pl", 1500)
    recipe = load_recipe("default-pl").changed(
        network={"epochs": 12, "pretrained": False}, prune=0.08, swap_names=False
    )
    model = onoma.train(with_lower_case(corpus, 0.08), dev=dev, recipe=recipe)
    shown = {label: label.removesuffix(DERIVED) for label in model.labels if DERIVED in label}
    return onoma.Model(rename_labels(model.parts, shown))


def scores(model, data, part):
    if part == "dev":
        return {"NKJP": figures(model, split(data)[1], "poleval")}
    return {
        "PolEval 2018": figures(model, onoma.read(data / "pl/poleval/gold.json")),
        "KPWr, coarse": across_domains(model, data / "pl/kpwr/test.iob"),
    }


def _add_roads_and_inner_names(document, names):
    roads = [entity for entity in five_types(document).entities if entity.label == "road"]
    entities = assign_depths([*document.entities, *roads])
    entities = assign_depths([*entities, *_inner_names(document, entities, names)])
    return replace(document, entities=list(map(_mark_derived, entities)), columns=None)


def _usual_names(documents):
    """Places and full names of persons, by their words, where these nearly always are one."""
    readings = defaultdict(Counter)
    for document in documents:
        for entity in outermost(document.entities):
            words = tuple(entity.text.lower().split())
            is_person = entity.label == "persName" and len(words) > 1
            if is_person or entity.label.startswith("placeName"):
                own = [e for e in document.entities if entity.start <= e.start < entity.end]
                shape = [(e.start - entity.start, e.end - entity.start, e.label) for e in own]
                readings[words][tuple(shape)] += 1
    others = Counter()
    for document in documents:
        covered = {n for entity in document.entities for n in range(entity.start, entity.end)}
        spans = zip(document.tokens.starts, document.tokens.ends, strict=True)
        others.update((document.text[a:b].lower(),) for a, b in spans if a not in covered)
    usual = {words: counts.most_common(1)[0] for words, counts in readings.items()}
    return {words: shape for words, (shape, count) in usual.items() if count > 4 * others[words]}


def _inner_names(document, entities, names):
    """NKJP annotates these, but this copy keeps only the settlements inside organisations."""
    for parent in (entity for entity in outermost(entities) if entity.label in _PARENT_LABELS):
        taken = [e for e in entities if e.depth and parent.start <= e.start < parent.end]
        words, place, skip = parent.text.split(" "), parent.start, parent.start
        for first, word in enumerate(words):
            for size in range(min(_LONGEST_NAME, len(words) - first, len(words) - 1), 0, -1):
                text = " ".join(words[first : first + size])
                shape, end = names.get(tuple(text.lower().split())), place + len(text)
                clash = any(
                    e.start < end and place < e.end and not _is_road_around(e, place, end)
                    for e in taken
                )
                if shape and place >= skip and not clash:
                    skip = end
                    yield from (Entity(place + a, place + b, text[a:b], own) for a, b, own in shape)
            place += len(word) + 1


def _is_road_around(entity, start, end):
    return entity.label == "road" and entity.start <= start and end <= entity.end


def _mark_derived(entity):
    plain = entity.depth or " " in entity.text or entity.label in ("date", "time")
    if plain or not _is_derived(entity.text, entity.label.startswith("placeName")):
        return entity
    return replace(entity, label=entity.label + DERIVED)


@cache
def _is_derived(word, is_place):
    if word.islower() and word.endswith(("sko", "cko", "zko")):  # polsko-niemiecki
        return True
    analyses = (reading for _, _, reading in _analyser().analyse(word))
    readings = [(base.partition(":")[0], tag, kinds) for _, base, tag, kinds, _ in analyses]
    adjective = any(tag.startswith("adj") for _, tag, _ in readings)
    if word.islower():
        return adjective or any(base.endswith(("anin", "anka")) for base, *_ in readings)
    if not is_place or any("nazwa_geograficzna" in kinds for *_, kinds in readings):
        return False
    common = (base for base, _, kinds in readings if "nazwa_pospolita" in kinds)
    return adjective or any(base.istitle() or base.endswith(("anin", "anka")) for base in common)


@cache
def _analyser():
    import morfeusz2

    return morfeusz2.Morfeusz(generate=False)
