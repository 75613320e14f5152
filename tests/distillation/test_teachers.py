import numpy as np
import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

import towns  # noqa: E402
from tiny_teachers import (  # noqa: E402
    best_tags,
    save,
    save_tagger,
    teacher_in,
    vocabulary_with,
    words,
)

from onoma.distillation import hardware  # noqa: E402
from onoma.distillation.teachers import Ensemble, OnomaTeacher, bio_tags  # noqa: E402


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER I-PER B-LOC B-LOC",
        "I-PER I-PER I-PER I-LOC B-LOC",
        "B-PER I-PER L-PER U-LOC U-LOC",
        "B_PER I_PER E_PER S_LOC S_LOC",
        "PER PER PER LOC B-LOC",
    ],
    ids=["BIO", "IOB1", "BILOU", "IOBES", "plain"],
)
def test_every_tag_scheme_becomes_bio(tags, tmp_path):
    known = dict(zip(["Ada", "von", "Roth", "Ulm", "Bonn"], tags.split(), strict=True))
    teacher = Ensemble([teacher_in(save_tagger(tmp_path, known))])
    found = best_tags(teacher, "Ada von Roth saw Ulm Bonn", "Ulm")
    assert found == ["B-PER I-PER I-PER O B-LOC B-LOC B-LOC"]


@pytest.mark.parametrize("positions", [512, 32])
def test_a_long_sentence_is_labelled_to_its_end(positions, tmp_path):
    teacher = teacher_in(save_tagger(tmp_path, max_position_embeddings=positions))
    sentence = " ".join(["Ada Roth kalomirensu Ulm"] * 200)
    expected = " ".join(["B-LOC", *["B-PER I-PER O B-LOC"] * 200, "B-PER"])
    assert best_tags(teacher, "Ulm", sentence, "Ada") == [expected]


def test_a_word_has_its_first_pieces_tag_and_is_outside_without_pieces(tmp_path):
    teacher = teacher_in(save_tagger(tmp_path))
    found = best_tags(teacher, "\u200b Ulmer  \ud800 \0 Ada", "\u200b", "Bonn")
    assert found == ["O B-LOC O O O B-PER O B-LOC"]


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "deberta-v2", "modernbert"])
def test_batching_and_fast_number_formats_hardly_change_the_probabilities(kind, tmp_path):
    vocabulary = vocabulary_with([])
    config = transformers.AutoConfig.for_model(
        kind,
        **{"hidden_size": 32, "intermediate_size": 32, "hidden_dim": 32, "pad_token_id": 0},
        **{"num_attention_heads": 2, "num_hidden_layers": 1, "initializer_range": 0.2},
        vocab_size=len(vocabulary),
        id2label={0: "O", 1: "B-X", 2: "I-X"},
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForTokenClassification.from_config(config).eval()
    sentences = ["a b c d e f g", "h", "i j k"]
    [found] = teacher_in(save(model, vocabulary, tmp_path)).probabilities(words(*sentences))
    pieces = [map(vocabulary.index, f"[CLS] {line} [SEP]".split()) for line in sentences]
    logits = [model(torch.tensor([list(ids)])).logits[0, 1:-1].detach() for ids in pieces]
    is_rounded = hardware.has_bfloat16() or hardware.has_int8()
    assert np.allclose(found, torch.cat(logits).softmax(1), atol=0.05 if is_rounded else 1e-4)


class Constant:
    def __init__(self, *levels):
        self.tag_sets = [bio_tags(name[2:] for name in level) for level in levels]
        self._levels = levels

    def probabilities(self, sentences):
        pairs = zip(self.tag_sets, self._levels, strict=True)
        return [np.array([[own.get(n, 0) for n in tags.names()]], "f") for tags, own in pairs]


def test_an_ensemble_averages_each_label_over_the_teachers_that_have_it():
    flat = Constant({"O": 0.2, "B-PER": 0.6, "B-ORG": 0.2})
    nested = Constant({"O": 0.7, "B-PER": 0.2, "B-LOC": 0.1}, {"O": 0.1, "B-LOC": 0.9})
    ensemble = Ensemble([flat, nested], [["PER"], ["PER"], ["ORG"]])
    assert [tags.labels for tags in ensemble.tag_sets] == [("LOC", "ORG", "PER"), ("LOC", "PER")]
    outer, inner = ensemble.probabilities(words("Ada"))
    assert outer[0] == pytest.approx([0.3, 0.1, 0, 0.2, 0, 0.4, 0])
    assert inner[0] == pytest.approx([0.1, 0.9, 0, 0, 0])


def test_an_onoma_model_teaches_its_levels_without_its_rules():
    model = towns.model().with_rules(always={"WEATHER": ["regnet"]})
    sentences = ["Eva Roth besucht die Universität Ulm .", "Es regnet in Köln ."] * 500
    levels = ["B-PER I-PER O O B-ORG I-ORG O O O O B-LOC O", "O O O O O B-LOC O O O O O O"]
    outer, inner = (" ".join([tags] * 500) for tags in levels)
    assert best_tags(OnomaTeacher(model.parts), *sentences) == [outer, inner]
    assert best_tags(OnomaTeacher(model.tuned(labels="coarse").parts), *sentences) == [outer]
