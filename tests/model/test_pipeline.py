"""All that decodes goes through one pipeline, on a batch that knows its documents."""

import invented
import pytest

import onoma
from onoma.features.batch import whole_sentences
from onoma.model.inputs import groups
from onoma.model.pipeline import Pipeline
from onoma.tagger.decoding import Lattice

CORPUS = invented.generated(60)
TEXT = CORPUS[0].text


@pytest.fixture(scope="module")
def model():
    return invented.trained(CORPUS)


@pytest.mark.parametrize(
    "use",
    [
        lambda model: onoma.explain(model, TEXT, 0, 1),
        lambda model: onoma.nbest(model, TEXT),
        lambda model: onoma.rank(model, [TEXT]),
        lambda model: model(TEXT, known=[(0, 1, "O")]),
        lambda _: onoma.train(CORPUS, dev=CORPUS, recipe="basic"),
    ],
    ids=["explain", "nbest", "rank", "known spans", "calibration"],
)
def test_a_stage_of_the_pipeline_reaches_every_lattice(model, monkeypatch, use):
    find, start, seen = Pipeline.find, Lattice.__init__, []

    def with_new_stage(self, batch, *arguments):
        batch.states["new stage"] = None
        return find(self, batch, *arguments)

    def record(self, tagger, batch, sequences):
        seen.append("new stage" in batch.states)
        start(self, tagger, batch, sequences)

    monkeypatch.setattr(Pipeline, "find", with_new_stage)
    monkeypatch.setattr(Lattice, "__init__", record)
    use(model)
    assert seen and all(seen)


def test_a_batch_knows_its_documents_and_all_depths_share_its_states(model):
    [group] = groups(["One two. Three.", "", "Four five"])
    assert model.parts.prepare(group)[1].documents.tolist() == [0, 5, 5, 7]
    [group] = groups([document.text for document in CORPUS])
    _, batch = model.parts.prepare(group)
    states = batch.states["probe"] = object()
    seen = {}

    def decoder(depth, lattice):
        seen[depth] = lattice.batch.states["probe"]
        return lattice.best_spans()

    model.parts.find(batch, whole_sentences(batch), decoder)
    assert seen == {0: states, 1: states}
    assert "parent" not in batch.token_columns
