"""From a trained student to a pipeline, which needs no PyTorch."""

import numpy as np

from onoma.annotators.base import Annotator
from onoma.annotators.encoder import TokenStates
from onoma.annotators.layout import LAYOUT, NEW_COLUMN, PICTOGRAPH
from onoma.crf.weights import SparsityPattern
from onoma.distillation.crf_loss import Crf
from onoma.distillation.dataset import Dataset
from onoma.distillation.student_inputs import Features
from onoma.distillation.student_training import TrainedStudent
from onoma.encoders.contextual.head import Head
from onoma.encoders.contextual.quantised import Linear
from onoma.model.nesting import Level
from onoma.model.pipeline import Pipeline
from onoma.runtime.keys import KeyIndex
from onoma.tagger.tagger import Tagger
from onoma.training.samples import min_parent_lengths

STATES = "encoder"
_FORBIDDEN = -100.0
"""No learnt score outweighs this, but a known span does."""


def export(student: TrainedStudent, features: Features, data: Dataset) -> Pipeline[Annotator]:
    encoder, outputs = student.network.export()
    levels = []
    for depth, (output, crf) in enumerate(zip(outputs, student.crfs, strict=True)):
        level = Level.of(_tagger(_head(output, crf), crf), (), data.labels)
        if depth + 1 < len(outputs):
            level.min_parent_length = min_parent_lengths(data.levels, depth, len(data.labels))
        levels.append(level)
    annotators = [*features.annotators, TokenStates(STATES, encoder)]
    card = {"recipe": features.recipe.name, "sentences": len(data.sentences), "tokens": data.tokens}
    return Pipeline(
        data.labels, features.language, [], annotators, levels, features.recipe.table, card
    )


def _head(output: Linear, crf: Crf) -> Head:
    """Besides the states, a head reads the parent's tag, and applies two fixed rules of layout.

    No entity continues after a tab or a column gap, and none holds a pictograph.
    """
    forbidden = [crf.tags.has_prefix("I"), crf.tags.has_prefix("BI")]
    rules = np.pad(forbidden, ((0, 0), (0, crf.width - len(crf.tags)))) * _FORBIDDEN
    rows = np.vstack([rules, crf.parent_scores.detach().cpu().numpy()]).astype(np.float32)
    keys = np.append(np.array([NEW_COLUMN, PICTOGRAPH]), crf.parents.keys)
    order, attributes = keys.argsort(), [LAYOUT, "parent"] if crf.depth else [LAYOUT]
    return Head(STATES, output, attributes, KeyIndex(keys[order]), rows[order])


def _tagger(head: Head, crf: Crf) -> Tagger:
    """It has no sparse features."""
    sizes, firsts, slots = (np.empty(0, kind) for kind in (np.uint16, np.int16, np.uint16))
    sparsity = SparsityPattern(crf.width, 0, sizes, firsts, slots)
    sparse = KeyIndex(np.empty(0, np.uint64)), sparsity, np.empty(0, np.float32)
    return Tagger(crf.tags, [], *sparse, crf.transitions.detach().cpu().numpy().copy(), head=head)
