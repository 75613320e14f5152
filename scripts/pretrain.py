"""Rebuild the network that the default recipes start from: python -m scripts.pretrain DATA

It learns persons, places, organisations and other names from the training files of GermEval and
KPWr. Both are CC BY, so it puts no other condition on a user's model.
"""

import sys
from pathlib import Path

from msgspec.structs import replace

import onoma
from onoma.document import outermost
from onoma.encoders.window.pretrained import PATH, Pretrained
from onoma.mentions.coarse import coarse_label
from onoma.model.recipe import load_recipe
from onoma.runtime import container


def shared_label(label):
    if label.endswith("deriv") or label.startswith(("nam_adj", "nam_liv_habitant")):
        return "derived"
    return "compound" if label.endswith("part") else coarse_label(label) or "other"


def flattened(document):
    outer = outermost(document.entities)
    entities = [replace(entity, label=shared_label(entity.label)) for entity in outer]
    return replace(document, entities=entities, columns=None)


if __name__ == "__main__":
    files = (Path(sys.argv[1], name) for name in ("de/germeval/train.tsv", "pl/kpwr/train.txt"))
    corpus = [flattened(document) for path in files for document in onoma.read(path)]
    network = {"pretrained": False, "attributes": ["shape"], "epochs": 6}
    model = onoma.train(corpus, recipe=load_recipe("default").changed(network=network))
    with PATH.open("wb") as stream:
        container.write(Pretrained.of(model.parts.levels[0].tagger.network), stream)
