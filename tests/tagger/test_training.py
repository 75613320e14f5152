import numpy as np
import pycrfsuite
import pytest
from invented import generated, marked
from pytest import approx

from onoma import Document, OnomaError, languages
from onoma.crf.lbfgs import Lbfgs
from onoma.crf.online import Online
from onoma.features.batch import Batch, Spans, whole_sentences
from onoma.features.templates import Template
from onoma.scoring.schemes import TagSet
from onoma.tagger import feature_indexing
from onoma.tagger.decoding import Lattice
from onoma.tagger.metrics import span_f1
from onoma.tagger.training import Sample, TaggerConfig, train_tagger
from onoma.training.gold import Gold

LANGUAGE = languages.language(None)


def tag(tagger, sample):
    return Lattice(tagger, sample.batch, sample.sequences).best_spans()


def config(*templates, trainer=None, **keys):
    return TaggerConfig(list(map(Template.parse, templates)), trainer or Online(), **keys)


def sample_of(documents, scheme="bio"):
    gold = Gold.of(documents, LANGUAGE)
    return TagSet(scheme, tuple(gold.labels)), Sample(gold.batch, gold.sentences, gold.levels[0])


def plain(sentences, labels):
    batch = Batch.of([Document.from_sentences(sentences)], LANGUAGE)
    tokens = np.arange(len(batch), dtype=np.int32)
    return Sample(batch, whole_sentences(batch), Spans(tokens, tokens + 1, labels.astype(np.int32)))


@pytest.mark.parametrize(("c1", "c2"), [(0, 0.5), (0.5, 0.5)])
def test_templates_in_a_window_reach_crfsuites_optimum(c1, c2, tmp_path):
    """Each word is seen with several tags at each offset, so both sides have all the weights."""
    random = np.random.default_rng(0)
    words = random.integers(0, 4, (150, 6))
    labels = (words + np.roll(words, 1, axis=1) // 2 + (random.random(words.shape) < 0.3)) % 3
    sentences = np.array(["ab", "cb", "ad", "e"])[words].tolist()
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params({"c1": c1, "c2": c2, "delta": 1e-9, "feature.possible_states": True})
    items = [
        [
            [f"{at - t}={word}" for at, word in enumerate(sentence) if abs(at - t) <= 2]
            + [f"{at - t}~{word[-1]}" for at, word in enumerate(sentence) if 0 <= at - t <= 1]
            for t in range(len(sentence))
        ]
        for sentence in sentences
    ]
    for own, tags in zip(items, labels, strict=True):
        trainer.append(own, list(map(str, tags)))
    trainer.train(str(tmp_path / "peer"))
    peer, tags, chances = pycrfsuite.Tagger(), [], []
    peer.open(str(tmp_path / "peer"))
    for own in items:
        tags += (found := peer.tag(own))
        chances += [peer.marginal(tag, place) for place, tag in enumerate(found)]

    sample = plain(sentences, labels.ravel())
    ours = config("word[-2..2]", "suffix1[0..1]", trainer=Lbfgs(c1, c2, 1000, 1e-9))
    tagger = train_tagger(TagSet("plain", ("0", "1", "2")), ours, sample)
    spans, probabilities = tag(tagger, sample)
    assert list(map(str, spans.labels)) == tags
    assert probabilities == approx(chances, abs=2e-3)


@pytest.mark.parametrize("scheme", ["bio", "bilou"])
@pytest.mark.parametrize("trainer", [Online(), Lbfgs(), Lbfgs(c1=0.1)], ids=["online", "l2", "l1"])
def test_each_trainer_and_scheme_learns(scheme, trainer):
    (tags, sample), (_, unseen) = (sample_of(generated(200, seed=n), scheme) for n in (0, 1))
    ours = config("word[-2..1]", "suffix3[0]", "shape[0]", trainer=trainer)
    assert span_f1(unseen.spans, tag(train_tagger(tags, ours, sample), unseen).spans) > 0.8


def test_transitions_on_an_attribute_learn_what_no_other_feature_can():
    """A token repeats the label before it, unless it is the word "flip"."""
    flips = np.random.default_rng(0).random((200, 8)) < 0.5
    sentences = np.where(flips, "flip", "stay").tolist()
    sample, tags = plain(sentences, flips.cumsum(axis=1).ravel() % 2), TagSet("plain", ("0", "1"))
    scores = []
    for transitions in (None, Template.parse("word[0]")):
        ours = config("word[0]", "word[0]/sentence_start[0]", transitions=transitions)
        scores.append(span_f1(sample.spans, tag(train_tagger(tags, ours, sample), sample).spans))
    assert scores[0] < 0.8 and scores[1] == 1


def test_adjacent_spans_stay_apart():
    tags, sample = sample_of([marked("[A x ] [A x y ] [A x ] z")] * 20)
    spans = tag(train_tagger(tags, config("word[0]"), sample), sample).spans
    assert (spans.starts[:3].tolist(), spans.ends[:3].tolist()) == ([0, 1, 3], [1, 3, 4])


def test_dev_data_ends_training_early():
    (tags, sample), (_, dev) = (sample_of(generated(100, seed=n)) for n in (0, 1))
    done, trainer = [], Online(max_epochs=100, patience=1)
    ours = config("word[-2..1]", "suffix3[0]", "shape[0]", trainer=trainer)
    train_tagger(tags, ours, sample, dev, progress=lambda passes, _: done.append(passes))
    assert 3 < done[-1] < 100


def test_l1_and_pruning_shrink_the_tagger():
    tags, sample = sample_of(generated(100))
    full, sparse, pruned, empty = (
        train_tagger(tags, config("word[-1..1]", **keys), sample)
        for keys in ({}, {"trainer": Lbfgs(c1=1)}, {"prune": 0.5}, {"prune": 1e3})
    )
    assert len(full.features) > 2 * max(len(sparse.features), len(pruned.features))
    assert abs(pruned.weights[pruned.weights != 0]).min() > 0.5
    assert not len(empty.features) and tag(empty, sample)


@pytest.mark.parametrize(
    ("limit", "what"), [("MAX_WEIGHTS", "weights"), ("MAX_PLANNING_BYTES", "features")]
)
def test_too_large_a_model_is_refused_with_its_costliest_template(monkeypatch, limit, what):
    monkeypatch.setattr(feature_indexing, limit, 100)
    monkeypatch.setattr(feature_indexing.SparsityPlan, "sparsity", None)
    tags, sample = sample_of(generated(100))
    with pytest.raises(OnomaError, match=rf"{what} on this .* is word\[-1\]/word\[0\], with \d"):
        train_tagger(tags, config("shape[0]", "word[-1]/word[0]", "suffix1[0]"), sample)


def test_too_many_transitions_or_tags_are_refused():
    documents = [marked(f"[T{number} w{number} ]") for number in range(1100)]
    tags, sample = sample_of(documents[:200])
    with pytest.raises(OnomaError, match=r"transitions on this corpus.* is word\[0\]"):
        train_tagger(tags, config("shape[0]", transitions=Template.parse("word[0]")), sample)
    tags, sample = sample_of(documents)
    with pytest.raises(OnomaError, match="1100 labels make 2201 tags"):
        train_tagger(tags, config("shape[0]"), sample)
