"""Whole runs of `onoma.distil`, with tiny teachers."""

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

from invented import marked, names, trained  # noqa: E402
from tiny_teachers import (  # noqa: E402
    FRAMES,
    NESTED,
    best_tags,
    lines,
    save_encoder,
    save_tagger,
    teacher_in,
    texts,
)
from towns import stored  # noqa: E402

import onoma  # noqa: E402
from onoma.distillation import (  # noqa: E402
    dataset,
    job,
    labelling,
    student_inputs,
    teacher_training,
    work,
)
from onoma.distillation.corpus import sentences_in  # noqa: E402
from onoma.distillation.selection import by_uncertainty  # noqa: E402
from onoma.distillation.transformer import TransformerTeacher  # noqa: E402
from onoma.languages import language  # noqa: E402

TEXT = "We met Eva Vogel near a tavoka in Kiel ."
FOUND = [("Eva Vogel", "PER", 0), ("Kiel", "LOC", 0)]
BANK = "The Bank of Jena sold a tavoka ."
BANK_FOUND = [("Bank of Jena", "ORG", 0), ("Jena", "LOC", 1)]
FINE_TUNING, COMPARING = "Fine-tuning the teacher", "Comparing teacher and student"


@pytest.fixture(autouse=True)
def small_scale(monkeypatch):
    """Short runs get several chunks and checkpoints, and an untrained BERT a higher rate."""
    monkeypatch.setattr(labelling, "_CHUNK_TOKENS", 1000)
    monkeypatch.setattr(dataset, "_CHUNK_TOKENS", 4000)
    monkeypatch.setattr(student_inputs, "_PIECE_BYTES", 4)
    monkeypatch.setattr(teacher_training, "_BATCH_PIECES", 200)
    monkeypatch.setattr(teacher_training, "_RATE", 5e-3)
    monkeypatch.setattr(teacher_training, "_HEAD_RATE", 1e-2)
    monkeypatch.setattr(teacher_training, "_MIN_STEPS", 200)


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    return save_tagger(tmp_path_factory.mktemp("tagger"))


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


class Log:
    """Records the progress and what transformers label, and interrupts at a stage's nth report."""

    def __init__(self, monkeypatch):
        self.reports, self.labelled, self.interrupt_at = [], [], None
        probabilities = TransformerTeacher.probabilities

        def record(teacher, sentences):
            if COMPARING not in self.stages()[-1:]:
                self.labelled += sentences
            return probabilities(teacher, sentences)

        monkeypatch.setattr(TransformerTeacher, "probabilities", record)

    def __call__(self, stage, done, total):
        assert 0 <= done <= total
        self.reports.append((stage, done))
        if (stage, len(self.done_in(stage))) == self.interrupt_at:
            raise KeyboardInterrupt

    def done_in(self, stage):
        return [done for own, done in self.reports if own == stage]

    def stages(self):
        every = [stage for stage, _ in self.reports]
        return [stage for n, stage in enumerate(every) if every[n - 1 : n] != [stage]]


@pytest.fixture
def log(monkeypatch):
    return Log(monkeypatch)


def distil(text, **options):
    return onoma.distil(text, **{"epochs": 8, "threads": 1, "language": "en", **options})


def corpus(count, frames=FRAMES, seed=1):
    return list(map(marked, lines(count, frames, seed)))


def test_the_student_imitates_its_teacher(tagger, log, tmp_path):
    odd = ["", "\ud800 \0 Ulm", "\u200b", ["Ada", "", "Roth"], marked("[X Ulm ] is far")]
    torch.manual_seed(7)
    before = torch.get_num_threads(), torch.get_rng_state().tolist()
    model = distil([*texts(700), *texts(100), *odd], teacher=tagger, progress=log)
    assert before == (torch.get_num_threads(), torch.get_rng_state().tolist())
    assert log.stages() == ["Labelling", "Training the student", COMPARING]
    assert len(set(log.labelled)) == len(log.labelled)
    card = model.card["distillation"]
    assert card["tokens labelled by the teachers"] == sum(len(s.words) for s in log.labelled)
    assert card["teacher"]["F1"] == 100 and card["student"]["F1"] > 95
    model.save(tmp_path / "student.onoma")
    assert names(onoma.load(tmp_path / "student.onoma")(TEXT)) == FOUND
    assert card["teachers"] == [tagger.name] and "teachers" in str(onoma.inspect(model))

    products = corpus(60, ["They bought a [PRODUCT {word} 3000 ] today ."])
    continued = onoma.train(products, start=model, threads=1)
    assert names(continued(TEXT)) == FOUND
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(
        'extends = "default"\n[[annotator]]\nkind = "encoder"\nfile = "student.onoma"'
    )
    for new in (continued, onoma.train(products, recipe=recipe, language="en", threads=1)):
        assert names(new("They bought a tavoka 3000 today .")) == [("tavoka 3000", "PRODUCT", 0)]


def test_teachers_with_different_labels_are_joined(tagger):
    documents = corpus(200, [NESTED, "A {word} is no {word} .", FRAMES[1]])
    text = texts(700, [*FRAMES, NESTED])
    model = distil(text, teacher=[tagger, trained(documents)], dev=corpus(30))
    assert model.labels == ["LOC", "ORG", "PER"] and len(model.parts.levels) == 2
    assert ("Eva Vogel", "PER", 0) in names(model("Doctor Eva Vogel sold the tavoka milosu ."))
    assert model.card["distillation"]["measured against"] == "the dev corpus"


def test_nested_gold_with_a_flat_teacher_gets_a_warning(tagger):
    with pytest.warns(onoma.OnomaWarning, match="2 levels of nesting and the teachers have 1"):
        job.Job(
            texts(700),
            [tagger],
            corpus(20, ["In [LOC Upper [LOC {place} ] ] ."]),
            [],
            language("en"),
        )


def test_an_onoma_model_alone_teaches_nested_entities():
    frames = [*FRAMES, NESTED]
    model = distil(texts(700, frames), teacher=trained(corpus(200, frames)))
    assert names(model(TEXT)) == FOUND and names(model(BANK)) == BANK_FOUND


def test_a_plain_encoder_is_fine_tuned_on_nested_gold(encoder, log, tmp_path):
    frames = [*FRAMES, NESTED]
    gold, dev, text = corpus(200, frames), corpus(30, frames, 2), texts(700, frames)
    text += [document.text for document in gold + dev]
    model = distil(text, teacher=encoder, gold=gold, dev=dev, work=tmp_path, progress=log)
    assert names(model(TEXT)) == FOUND and names(model(BANK)) == BANK_FOUND
    assert model.card["distillation"]["teacher"]["F1"] == 100
    assert not {s for document in gold + dev for s in sentences_in(document)} & {*log.labelled}
    [folder] = tmp_path.glob("teacher-*")
    teacher = teacher_in(folder)
    assert teacher.pretrained.tag_names()[-3:] == ["1:O", "1:B-LOC", "1:I-LOC"]
    assert best_tags(teacher, BANK) == ["O B-ORG I-ORG I-ORG O O O O", "O O O B-LOC O O O O"]


def test_corpora_with_different_labels_complete_each_other(encoder, log, tmp_path):
    paths = [tmp_path / "PER.tsv", tmp_path / "LOC.tsv"]
    for path, documents in zip(paths, [corpus(200), corpus(200, seed=2)], strict=True):
        for document in documents:
            document.entities = [e for e in document.entities if e.label == path.stem]
        onoma.write(documents, path)
    model = distil(texts(700), teacher=encoder, gold=paths, epochs=5, progress=log)
    assert log.stages()[:2] == [FINE_TUNING, "Labelling what the gold leaves open"]
    assert names(model(TEXT)) == FOUND
    assert min(entity.confidence for entity in model(TEXT).entities) > 0.8


def test_a_long_text_is_labelled_in_rounds_up_to_the_budget(tagger, log):
    model = distil(texts(1500), teacher=tagger, tokens=5000, epochs=1, progress=log)
    later = ["Training a draft of the student", "Choosing sentences", "Labelling"]
    assert log.stages() == ["Labelling", *later, *later, "Training the student", COMPARING]
    tokens = sum(len(sentence.words) for sentence in log.labelled)
    assert 5000 <= tokens == model.card["distillation"]["tokens labelled by the teachers"] < 5020
    assert len(set(log.labelled)) == len(log.labelled)


def test_selection_favours_the_sentences_that_a_model_is_unsure_of():
    ambiguous = ["They like [PER {word} ] .", "They like [LOC {word} ] ."]
    model = trained(corpus(400, [*ambiguous, *FRAMES]))
    pool = [s for d in corpus(400, [ambiguous[0], FRAMES[0]], 2) for s in sentences_in(d)]
    ordered = by_uncertainty(pool, model.parts, 2, lambda *_: None)
    assert sorted(ordered) == sorted(pool)
    assert sum(sentence.words[0] == "They" for sentence in ordered[:100]) > 85


def test_a_run_resumes_after_an_interruption_in_each_stage(encoder, log, tmp_path, monkeypatch):
    monkeypatch.setattr(work, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(job, "_SELECTING_EPOCHS", 4)
    monkeypatch.setattr(teacher_training, "_MIN_STEPS", 80)
    text, gold, training = texts(1500), corpus(100), "Training the student"

    def run(interrupt_at=None):
        log.reports, log.interrupt_at = [], interrupt_at
        options = {"tokens": 5000, "epochs": 3, "work": tmp_path, "progress": log}
        return distil(text, teacher=encoder, gold=gold, **options)

    def interrupted(*place):
        with pytest.raises(KeyboardInterrupt):
            run(place)
        return log

    assert interrupted(FINE_TUNING, 30).done_in(FINE_TUNING)[-1] == 29
    assert interrupted("Labelling", 2).done_in(FINE_TUNING)[0] == 29
    assert FINE_TUNING not in interrupted("Training a draft of the student", 2).stages()
    assert interrupted("Choosing sentences", 1).done_in("Training a draft of the student")[:1] != [
        0
    ]
    interrupted("Labelling", 4)
    assert interrupted(training, 3).done_in(training) == [0, 1, 2]
    assert interrupted(COMPARING, 1).done_in(training)[0] == 2
    resumed = run()
    assert log.stages() == ["Labelling", COMPARING]
    assert len(set(log.labelled)) == len(log.labelled)
    assert 5000 <= sum(len(sentence.words) for sentence in log.labelled) < 5020
    assert not list(tmp_path.glob("teacher-*.checkpoint"))
    again = run()
    for model in (resumed, again):
        del model.card["distillation"]  # which has timings
    assert stored(resumed) == stored(again)


def test_resumed_fine_tuning_ends_with_the_same_weights(encoder, log, tmp_path, monkeypatch):
    monkeypatch.setattr(teacher_training, "_MIN_STEPS", 1)
    monkeypatch.setattr(work, "CHECKPOINT_SECONDS", 0)
    for folder, *place in [("a", FINE_TUNING, 4), ("a", "Labelling", 1), ("b", "Labelling", 1)]:
        log.reports, log.interrupt_at = [], tuple(place)
        with pytest.raises(KeyboardInterrupt):
            options = {"gold": corpus(100), "work": tmp_path / folder, "progress": log}
            distil(texts(700), teacher=encoder, **options)
    resumed, whole = (path.read_bytes() for path in tmp_path.glob("*/teacher-*/*.safetensors"))
    assert resumed == whole


@pytest.mark.slow
def test_a_real_teacher_from_the_hub_is_distilled():
    text = [line.replace(" .", ".") for line in texts(650)]
    model = distil(text, teacher="dslim/bert-base-NER", epochs=10)
    assert model.labels == ["LOC", "MISC", "ORG", "PER"]
    assert names(model(TEXT)) == FOUND
    card = model.card["distillation"]
    assert card["student"]["F1"] > 75
    assert card["student"]["tokens a second"] > card["teacher"]["tokens a second"]
