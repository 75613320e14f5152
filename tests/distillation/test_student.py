"""The student's loss against an enumeration of paths, and its network against the numba one."""

from itertools import pairwise, product

import numpy as np
import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

from stored.making import DISTILLED, TEXTS, loaded  # noqa: E402

from onoma.distillation import hardware  # noqa: E402
from onoma.distillation.corpus import sentences_in  # noqa: E402
from onoma.distillation.crf_loss import Crf  # noqa: E402
from onoma.distillation.dataset import Dataset  # noqa: E402
from onoma.distillation.export import STATES, export  # noqa: E402
from onoma.distillation.student import Shape  # noqa: E402
from onoma.distillation.student_inputs import Features  # noqa: E402
from onoma.distillation.student_training import Chunk, TrainedStudent  # noqa: E402
from onoma.distillation.targets import Targets  # noqa: E402
from onoma.distillation.teachers import bio_tags  # noqa: E402
from onoma.encoders.contextual.quantised import dequantise  # noqa: E402
from onoma.model.recipe import recipe_of  # noqa: E402
from onoma.tagger.decoding import Lattice  # noqa: E402

TAGS = bio_tags(["LOC", "PER"])
NAMES = TAGS.names()


def legal_paths(length):
    def may_follow(before, tag):
        return not tag.startswith("I-") or before[2:] == tag[2:]

    paths = product(NAMES, repeat=length)
    return [path for path in paths if all(may_follow(*pair) for pair in pairwise(["O", *path]))]


def test_the_gradient_is_that_of_the_cross_entropy_over_all_paths():
    torch.manual_seed(0)
    # Each sequence's target is a mixture of paths, whose marginals determine its transitions.
    mixtures = [
        {"B-PER I-PER O B-LOC": 0.75, "B-PER O O B-LOC": 0.25},
        {"B-LOC": 0.5, "O": 0.5},
        {"B-LOC I-LOC B-PER": 0.5, "B-PER I-PER B-PER": 0.5},
    ]
    lengths, crf = np.array([4, 1, 3], "i"), Crf(TAGS, 0, ())
    scores = torch.randn(8, crf.width, requires_grad=True)
    torch.nn.init.normal_(crf.transitions)

    def score(rows, path):
        tags = list(map(NAMES.index, path))
        return rows[range(len(tags)), tags].sum() + crf.transitions[0, tags[1:], tags[:-1]].sum()

    loss, wanted = 0, []
    for rows, mixture in zip(scores.split(lengths.tolist()), mixtures, strict=True):
        loss += torch.stack([score(rows, path) for path in legal_paths(len(rows))]).logsumexp(0)
        loss -= sum(p * score(rows, path.split()) for path, p in mixture.items())
        paths = [np.array(path.split())[:, None] == NAMES for path in mixture]
        wanted.append(np.average(paths, 0, list(mixture.values())).astype("f"))
    surrogate = crf(scores, lengths, Targets.of([np.vstack(wanted)]))
    ours, oracle = (torch.autograd.grad(x, [scores, crf.transitions]) for x in (surrogate, loss))
    torch.testing.assert_close(ours, oracle, atol=1e-4, rtol=0)


def test_the_student_in_pytorch_and_its_export_in_numba_agree():
    model = loaded(DISTILLED)
    *annotators, encoder = model.parts.annotators
    spec = encoder.encoder.inputs
    features = Features(recipe_of(model.parts), model.language, annotators, spec.attributes)
    texts = [*TEXTS, "Eva\tRoth " * 40, "Ulm"]
    words = [sentence for document in model.pipe(texts) for sentence in sentences_in(document)]
    outside = Targets.outside(1).take(np.zeros(sum(len(own.words) for own in words), int))
    data = Dataset(words, [outside], 0, [TAGS], model.language)
    size = sum(size for annotator in annotators for size in annotator.vectors().values())
    torch.manual_seed(0)
    student = TrainedStudent(Shape(), spec, size, data).eval().requires_grad_(False)
    network = student.to(hardware.device()).network
    network.word_embeddings.normal_(0, 0.5)
    network.token_embeddings.weight[1:].normal_(0, 0.5)

    def embed(numbers):
        return torch.nn.functional.pad(network.word_embeddings, (0, 0, 0, 1))[numbers].sum(1)

    sentences = [sentence.with_rows(0) for sentence in words]
    chunk = Chunk(sentences, features, spec, data)
    states = network(chunk.student_inputs(chunk.sentences, embed))
    pipeline, batch = export(student, features, data), features.annotate(sentences)
    pipeline.annotators[-1].annotate(batch)
    # States have variance 1, and are rounded to steps of 1/16.
    errors = abs(dequantise(batch.states[STATES].codes) - states.cpu().numpy())
    assert errors.mean() < 0.04 and errors.max() < 0.25
    scores = Lattice(pipeline.levels[0].tagger, batch, chunk.sentences).scores()
    allowed = scores > -50
    assert abs(scores - network.heads[0](states).cpu().numpy())[allowed].max() < 0.15
    assert 0.5 < allowed.mean() < 1
