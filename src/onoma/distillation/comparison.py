"""Teacher and student side by side, in F1 and in speed."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from onoma.distillation.corpus import sentences_in
from onoma.distillation.targets import Targets
from onoma.distillation.teachers import Ensemble
from onoma.document import Document
from onoma.model.base import TextModel
from onoma.model.entities import entities_of
from onoma.model.inputs import Group
from onoma.model.nesting import EntityArrays
from onoma.runtime.tabulation import format_table
from onoma.scoring.metrics import score
from onoma.text.language import Language

_WARM_UP_CHARACTERS = 200


class TeacherModel(TextModel):
    """Tags with the teachers' likeliest tags."""

    def __init__(self, ensemble: Ensemble, language: Language) -> None:
        super().__init__(language, threads=1)  # PyTorch has threads of its own
        self._ensemble = ensemble

    def _tag_group(self, group: Group, offset: int) -> list[Document]:
        layout = group.layout(self.language)
        plain = group.tagged(layout, [[] for _ in group.texts])
        if not (sentences := [sentence for d in plain for sentence in sentences_in(d)]):
            return plain
        levels = Targets.of(self._ensemble.probabilities(sentences)).spans(layout.sentences)
        labels: list[str] = []
        found = []
        for depth, (spans, tags) in enumerate(zip(levels, self._ensemble.tag_sets, strict=True)):
            depths, numbers = (
                np.full_like(spans.labels, depth),
                spans.labels + np.int32(len(labels)),
            )
            found.append(
                EntityArrays(*spans[:2], numbers, depths, np.ones(len(depths), np.float32))
            )
            labels += tags.labels
        return group.tagged(
            layout,
            entities_of(EntityArrays.concatenate(found), labels, layout, group.texts, offset),
        )


def tag_timed(model: TextModel, documents: Sequence[Document]) -> tuple[list[Document], int]:
    """Return the tagged documents, and the tokens a second. Loading and compiling do not count."""
    model(documents[0].text[:_WARM_UP_CHARACTERS])
    began = time.perf_counter()
    tagged = list(model.pipe(documents))
    seconds = time.perf_counter() - began
    return tagged, round(sum(len(document.tokens or ()) for document in tagged) / seconds)


def figures(gold: Sequence[Document], tagged: Sequence[Document], speed: int) -> dict[str, float]:
    return {"F1": round(score(gold, tagged).f1, 2), "tokens a second": speed}


def side_by_side(card: Mapping[str, Any]) -> str:
    """Return the comparison on a distilled model's card as a table."""
    own = card["distillation"]
    rows = [
        [name, f"{own[name]['F1']:.2f}", f"{own[name]['tokens a second']:,}"]
        for name in ("teacher", "student")
    ]
    ratio = own["student"]["tokens a second"] / max(own["teacher"]["tokens a second"], 1)
    return (
        f"{format_table([['model', 'F1', 'tokens a second'], *rows])}\n\n"
        f"F1 is measured against {own['measured against']}. "
        f"The student's speed is {ratio:,.1f} times the teacher's."
    )
