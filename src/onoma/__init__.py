"""Named-entity recognition with conditional random fields.

The public names are imported on first use, so that `import onoma` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onoma.analysis.active_learning import rank
    from onoma.analysis.check.corpora import check
    from onoma.analysis.explain.explanation import explain
    from onoma.analysis.inspection import inspect
    from onoma.analysis.nbest import nbest
    from onoma.analysis.report.analysis import analyse
    from onoma.distillation.distil import distil
    from onoma.document import Document, Entity
    from onoma.errors import OnomaError, OnomaWarning
    from onoma.formats import read, write
    from onoma.model.evaluation import evaluate
    from onoma.model.matcher import load_grammar
    from onoma.model.pos import PosTagger, load_pos
    from onoma.model.recogniser import Model, load
    from onoma.pos.train import evaluate_pos, train_pos
    from onoma.redaction.redactor import Redactor
    from onoma.scoring.metrics import score
    from onoma.text.sera import transliterate
    from onoma.training.changes import changes
    from onoma.training.train import train
    from onoma.training.word_vectors import learn_vectors, read_vectors

__version__ = "0.1.0"
__all__ = [
    "Document",
    "Entity",
    "Model",
    "OnomaError",
    "OnomaWarning",
    "PosTagger",
    "Redactor",
    "analyse",
    "changes",
    "check",
    "distil",
    "evaluate",
    "evaluate_pos",
    "explain",
    "inspect",
    "learn_vectors",
    "load",
    "load_grammar",
    "load_pos",
    "nbest",
    "rank",
    "read",
    "read_vectors",
    "score",
    "train",
    "train_pos",
    "transliterate",
    "write",
]

_HOMES = {
    "Document": "document",
    "Entity": "document",
    "Model": "model.recogniser",
    "OnomaError": "errors",
    "OnomaWarning": "errors",
    "PosTagger": "model.pos",
    "Redactor": "redaction.redactor",
    "analyse": "analysis.report.analysis",
    "changes": "training.changes",
    "check": "analysis.check.corpora",
    "distil": "distillation.distil",
    "evaluate": "model.evaluation",
    "evaluate_pos": "pos.train",
    "explain": "analysis.explain.explanation",
    "inspect": "analysis.inspection",
    "learn_vectors": "training.word_vectors",
    "load": "model.recogniser",
    "load_grammar": "model.matcher",
    "load_pos": "model.pos",
    "nbest": "analysis.nbest",
    "rank": "analysis.active_learning",
    "read": "formats",
    "read_vectors": "training.word_vectors",
    "score": "scoring.metrics",
    "train": "training.train",
    "train_pos": "pos.train",
    "transliterate": "text.sera",
    "write": "formats",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'onoma' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"onoma.{_HOMES[name]}"), name)
        return value

    def __dir__():
        return sorted({*globals(), *__all__})
