import json
import os
import sys

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from invented import marked  # noqa: E402
from tiny_teachers import lines, save_encoder, save_tagger, texts  # noqa: E402

import onoma  # noqa: E402


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


@pytest.fixture
def teacher(tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(texts(700)))
    onoma.write(list(map(marked, lines(20, seed=1))), tmp_path / "gold.tsv")
    return save_tagger(tmp_path / "teacher")


@pytest.fixture
def refusal(command, teacher, tmp_path):
    """Return the one line of a command that must fail before its first stage."""

    def run(*options, text="text.txt", output="out.onoma"):
        outcome = command("distil", text, "-o", output, *options)
        assert outcome.refused("Error: "), outcome
        assert not outcome.out and not (tmp_path / output).is_file()
        return outcome.err

    return run


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_it_writes_a_model_and_compares_it_with_its_teacher(command, teacher):
    options = "--gold", "gold.tsv", "--dev", "gold.tsv", "--epochs", 8, "--threads", 1, "--lines"
    outcome = command("distil", "text.txt", "--teacher", teacher, "-o", "out.onoma", *options)
    assert outcome.status == 0
    assert outcome.err.splitlines() == [
        *("Labelling.", "Training the student.", "Comparing teacher and student."),
        "Wrote out.onoma. Entity types: LOC, PER.",
    ]
    rows = {row[0]: row[1] for row in map(str.split, outcome.out.splitlines()) if row[1:]}
    assert rows["teacher"] == "100.00" and float(rows["student"]) > 95
    assert "against the dev corpus" in outcome.out
    tagged = command("tag", "-m", "out.onoma", stdin=b"The tavoka of the milosu lives in Ulm .")
    assert [entity["text"] for entity in json.loads(tagged.out)["entities"]] == ["Ulm"]


@pytest.mark.parametrize("name", ["nobody/no-such-model", "./missing", "missing.onoma", ".", ""])
def test_an_unknown_teacher_is_refused(refusal, name):
    assert f'The teacher "{name}" is no Onoma model' in refusal("--teacher", name)


def test_a_teacher_without_a_head_needs_gold(refusal, tmp_path):
    assert "Give --gold" in refusal("--teacher", save_encoder(tmp_path / "encoder"))


def test_too_little_text_is_refused(refusal, teacher, tmp_path):
    (tmp_path / "short.txt").write_text("Ada lives in Ulm.\n\n" * 5000)
    assert "has 5 tokens in distinct" in refusal("--teacher", teacher, text="short.txt")
    (tmp_path / "short.txt").write_text("")
    assert "has 0 tokens in distinct" in refusal("--teacher", teacher, text="short.txt")
    assert "missing.txt" in refusal("--teacher", teacher, text="missing.txt")


@pytest.mark.parametrize(("option", "cause"), [("--tokens", "5,000"), ("--epochs", "1 to 1000")])
def test_a_senseless_number_is_refused(refusal, teacher, option, cause):
    assert cause in refusal("--teacher", teacher, option, 0)


@pytest.mark.parametrize(("option", "cause"), [("--gold", "has FOOD too"), ("--dev", "has none")])
def test_labels_that_no_teacher_has_are_refused(refusal, teacher, option, cause):
    onoma.write([marked("We like [FOOD bread ] .")], "food.tsv")
    assert cause in refusal("--teacher", teacher, option, "food.tsv")


@pytest.mark.parametrize(
    "settings",
    [
        {"model_type": "homemade"},
        {"model_type": None, "architectures": ["HomemadeForTokenClassification"]},
        {"num_hidden_layers": 2},
    ],
    ids=["a type of its own", "an architecture of its own", "other weights under a known type"],
)
def test_a_repositorys_own_code_is_never_run(refusal, teacher, tmp_path, settings):
    (teacher / "homemade.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = ("AutoConfig", "AutoModel", "AutoModelForTokenClassification")
    edit(teacher / "config.json", auto_map=dict.fromkeys(classes, "homemade.Own"), **settings)
    edit(teacher / "tokenizer_config.json", auto_map={"AutoTokenizer": ["homemade.Own"] * 2})
    assert " code" in refusal("--teacher", teacher)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "model.safetensors").unlink(), "cannot be loaded"),
        (lambda folder: (folder / "model.safetensors").write_text("x"), "cannot be loaded"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no fast tokeniser"),
        (lambda folder: (folder / "config.json").write_text("[]"), "cannot be loaded"),
        (lambda folder: edit(folder / "config.json", hidden_size=16), "no weights that fit"),
    ],
    ids=["no weights", "damaged weights", "no tokeniser", "senseless settings", "other sizes"],
)
@pytest.mark.parametrize("save", [save_tagger, save_encoder])
def test_a_broken_teacher_is_refused_before_another_is_fine_tuned(
    refusal, tmp_path, save, damage, cause
):
    good, broken = save_encoder(tmp_path / "good"), save(tmp_path / "broken")
    damage(broken)
    line = refusal("--teacher", good, "--teacher", broken, "--gold", "gold.tsv")
    assert cause in line and "broken" in line


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        (["O", "B-PER"], "no weights that fit classifier"),
        (["LABEL_0", "LABEL_1"], "has the tags LABEL_0, LABEL_1. Expected O"),
        (["O"], "has the tags O. Expected O and entity tags"),
    ],
)
def test_a_head_that_is_only_claimed_is_refused(refusal, tmp_path, tags, cause):
    folder, kind = save_encoder(tmp_path / "encoder"), ["BertForTokenClassification"]
    edit(folder / "config.json", architectures=kind, id2label=dict(enumerate(tags)))
    assert cause in refusal("--teacher", folder)


@pytest.mark.parametrize("library", ["torch", "transformers"])
def test_a_missing_extra_is_named(refusal, teacher, monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    assert "needs the extra onoma[distil]" in refusal("--teacher", teacher)


@pytest.mark.parametrize("path", ["text.txt", "text.txt/work"])
def test_a_work_folder_that_cannot_be_made_is_refused(refusal, teacher, path):
    assert f"Cannot keep the work in {path}" in refusal("--teacher", teacher, "--work", path)


def test_a_read_only_work_folder_is_refused(refusal, teacher, tmp_path):
    (tmp_path / "work").mkdir(0o500)
    if os.access(tmp_path / "work", os.W_OK):
        pytest.skip("this user may write anywhere")
    assert "Permission denied" in refusal("--teacher", teacher, "--work", "work")


@pytest.mark.parametrize("path", ["missing/out.onoma", "teacher"])
def test_an_output_that_cannot_be_written_is_refused(refusal, teacher, path):
    assert f"Cannot write {path}" in refusal("--teacher", teacher, output=path)
