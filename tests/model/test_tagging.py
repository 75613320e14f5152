"""What users of other recognisers get hurt by, on a trained model."""

import _thread
import multiprocessing
import pickle
import random
import subprocess
import sys
import threading
import tracemalloc
import unicodedata
from array import array
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count, islice

import numpy as np
import pytest
import towns
from hypothesis import given
from hypothesis import strategies as st
from invented import generated, marked, names, recipe, trained
from towns import FOUND, TEXT

import onoma
from onoma.document import Tokens
from onoma.model import inputs


@pytest.fixture(scope="module")
def model():
    return towns.model()


@pytest.fixture(scope="module")
def unsure():
    return onoma.train(generated(400), recipe="basic", threads=1)


def plain(text):
    return " ".join(unicodedata.normalize("NFC", text).replace("\xad", "").split())


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        unicodedata.normalize("NFD", TEXT),
        TEXT.replace(" ", "\xa0"),
        TEXT.replace(" ", "\r\n"),
        TEXT.replace("n M", "n  \n  M"),
        TEXT.replace("Univer", "Uni\xadver\xad").replace("Mül", "Mül\xad"),
        f"\ufeff\u200b \t{TEXT}\r\n",
        f"👩‍👩‍👧 🇩🇪\r\n\r\n{TEXT}",
    ],
    ids=ascii,
)
def test_offsets_are_into_the_untouched_text(model, text):
    document = model(text)
    found = [(plain(text[e.start : e.end]), e.label, e.depth) for e in document.entities]
    assert document.text == text and found[-4:] == FOUND


PIECES = [
    *TEXT.split(),
    " ",
    "  ",
    "\n",
    "\r\n",
    "\xa0",
    "\u200b",
    "\u0308",
    "😀",
    "\0",
    "\ud800",
    "-",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_entity_is_its_slice_has_no_space_at_its_ends_and_nests(model, pieces):
    for item in ("".join(pieces), " ".join(pieces), pieces):
        document, around = model(item), []
        assert document.text == (item if isinstance(item, str) else " ".join(item))
        for entity in document.entities:
            assert document.text[entity.start : entity.end] == entity.text == entity.text.strip()
            assert entity.text and 0 < entity.confidence <= 1
            around[entity.depth :] = [entity]
            assert len(around) == entity.depth + 1
            assert all(e.start <= entity.start and entity.end <= e.end for e in around)
            assert all(e.confidence >= entity.confidence for e in around)


def test_empty_items_and_wrong_ones(model):
    assert [d.entities for d in model.pipe(["", [], " \n", [""], onoma.Document("")])] == [[]] * 5
    for wrong in (None, b"bytes", [["a"]], {"text": "a"}):
        with pytest.raises(TypeError, match="Expected a str"):
            model(wrong)
    with pytest.raises(TypeError, match="many items"):
        model.pipe(TEXT)


def test_a_pipe_is_lazy(model):
    source = count()
    documents = model.pipe((TEXT for _ in source), threads=1)
    assert next(source) == 0 and names(next(documents)) == FOUND and next(source) < 100


def test_order_grouping_and_threads_change_no_entity(unsure, monkeypatch):
    documents = generated(150, sentences=2, seed=1)
    items = [item for d in documents for item in (d.text, d.sentences()[0])]
    alone = [unsure(item).entities for item in items]
    assert len({entity.confidence for entities in alone for entity in entities}) > 50
    order = random.Random(0).sample(range(len(items)), len(items))
    for threads, group, chosen in [(1, 10**6, sorted(order, key=lambda n: n % 2)), (3, 300, order)]:
        monkeypatch.setattr(inputs, "GROUP_CHARACTERS", group)
        found = unsure.pipe([items[number] for number in chosen], threads=threads)
        assert [document.entities for document in found] == [alone[number] for number in chosen]


@pytest.mark.parametrize("joint", ["\n\n", " "])
def test_a_long_text_is_tagged_in_excerpts_to_the_same_result(unsure, monkeypatch, joint):
    text = joint.join(document.text[:-2] for document in generated(300, seed=2))
    whole = unsure(text)
    monkeypatch.setattr(inputs, "GROUP_CHARACTERS", 500)
    assert len(whole.entities) > 50 and unsure(text) == whole == next(
        unsure.pipe([text], threads=3)
    )


@pytest.mark.slow
def test_100_megabytes_on_one_line_take_a_small_multiple_of_that():
    script = """if True:
        import re, onoma
        def peak():
            return int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1000
        model = onoma.load("de", threads=2)
        unit = "Eva Roth besucht die " + "regnet in die besucht " * 8 + "in "
        model(unit * 5000)
        before = peak()
        text = unit * (100_000_000 // len(unit))
        document = model(text)
        print((peak() - before) / len(text), len(document.entities) / text.count("Eva"))
    """
    command = [sys.executable, "-c", script]
    if sys.platform != "linux":
        pytest.skip("reads the peak from /proc")
    multiple, found = map(float, subprocess.check_output(command).split())
    assert multiple < 6 and 0.95 < found < 1.05


def test_endless_new_words_leave_memory_flat(model):
    texts = (" ".join(f"Wort{n}x{k}" for k in range(200)) for n in count())
    tracemalloc.start()
    try:
        used = []
        for _ in range(3):
            assert sum(1 for _ in model.pipe(islice(texts, 100), threads=1)) == 100
            assert all(model(text) for text in islice(texts, 10))
            used.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert used[2] - used[0] < 20_000


def test_a_fresh_copy_is_safe_under_threads(unsure):
    texts = [document.text for document in generated(200, sentences=3, seed=3)]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(pickle.loads(pickle.dumps(unsure)), texts))
    assert found == list(unsure.pipe(texts))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def test_other_processes_after_threads_have_run(model, method):
    expected = list(model.pipe([TEXT] * 100, threads=2))[:2]
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert list(pool.map(model, [TEXT] * 2, timeout=120)) == expected


def test_kernels_release_the_gil():
    """With no forced switches, another thread runs only while this one is inside the kernel."""
    from onoma.crf.lbfgs import dot

    vector, asked, ran = np.ones(1 << 20, np.float32), threading.Event(), []
    dot(vector, vector)
    other, interval = (
        threading.Thread(target=lambda: ran.append(asked.wait())),
        sys.getswitchinterval(),
    )
    other.start()
    sys.setswitchinterval(1000)
    try:
        asked.set()
        assert any(dot(vector, vector) and ran for _ in range(20_000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.parametrize("trainer", [{"algorithm": "online"}, {"algorithm": "lbfgs"}], ids=str)
def test_an_interruption_stops_training_at_once_and_leaves_no_thread(trainer):
    calls, threads = [], threading.active_count()

    def progress(stage, done, total):
        calls.append(done)
        _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        onoma.train(generated(500), recipe=recipe(trainer=trainer), threads=2, progress=progress)
    assert len(calls) == 1 and threading.active_count() <= threads


@pytest.mark.parametrize(
    "keys",
    [
        {"trainer": {"algorithm": "online", "min_epochs": 1, "max_epochs": 1, "dropout": 0.2}},
        {"trainer": {"algorithm": "lbfgs", "c1": 0.1, "max_iterations": 4}},
        {"trainer": {"algorithm": "lbfgs", "max_iterations": 4}, "transitions": "shape[0]"},
    ],
    ids=str,
)
def test_the_same_model_on_any_number_of_threads(keys, monkeypatch):
    monkeypatch.setattr("onoma.crf.objective._CELLS_A_THREAD", 1)
    documents = generated(150, sentences=4)
    assert len({towns.stored(trained(documents, threads, **keys)) for threads in (1, 2, 5)}) == 1


def test_confidence_is_about_the_chance_of_being_right():
    model = onoma.train(generated(1500), dev=generated(500, seed=4), recipe="basic", threads=1)
    gold, outcomes = generated(1500, seed=5), []
    for truth, document in zip(gold, model.pipe(gold), strict=True):
        outcomes += zip(
            document.entities, map(names(truth).__contains__, names(document)), strict=True
        )
    for low, high in [(0, 0.9), (0.9, 1)]:
        band = [(e.confidence, right) for e, right in outcomes if low < e.confidence <= high]
        claimed, observed = np.mean(band, axis=0)
        assert len(band) > 100 and abs(claimed - observed) < 0.08


def test_amharic_stops_separators_and_homophones_change_no_entity():
    sentences = ["[PER ኃይሉ ፀጋዬ ] ወደ [LOC ሐረር ] ሄደ ።", "ሰላም ነው ።", "[LOC ዓድዋ ] ከተማ ናት ።"]
    model = onoma.train([marked(*sentences)] * 20, recipe="basic", language="am")
    text = "ኃይሉ ፀጋዬ ወደ ሐረር ሄደ። ዓድዋ ከተማ ናት።"
    expected = [(e.start, e.end, e.label, e.confidence) for e in model(text).entities]
    assert [row[:3] for row in expected] == [(0, 7, "PER"), (11, 14, "LOC"), (19, 22, "LOC")]
    for variant in (
        text.replace("። ", "፡፡").replace("።", "፡፡"),
        text.replace("። ", "::").replace("።", "::"),
        text.replace("። ", "።\n").replace(" ", "፡"),
        text.translate(str.maketrans("ኃፀሐዓ", "ሀጸሀአ")),
    ):
        entities = model(variant).entities
        assert [(e.start, e.end, e.label, e.confidence) for e in entities] == expected
        assert [e.text for e in entities] == [variant[start:end] for start, end, *_ in expected]


def test_a_generator_may_reuse_its_list():
    model, sentences = (
        onoma.load("de"),
        ["Angela Merkel lebt in Berlin .", "Ja", "Es regnet in Ulm"],
    )

    def reusing():
        tokens = []
        for sentence in sentences:
            tokens[:] = sentence.split()
            yield tokens

    assert list(model.pipe(reusing())) == [model(sentence.split()) for sentence in sentences]


@pytest.mark.parametrize(
    ("starts", "ends", "sentence_ends"),
    [
        ([0, 4], [3, 99], [2]),
        ([-1, 4], [3, 8], [2]),
        ([0, 2], [3, 8], [2]),
        ([0, 8], [3, 4], [2]),
        ([0, 4], [3], [2]),
        ([0, 4], [3, 8], [1]),
        ([0, 4], [3, 8], [3]),
        ([0, 4], [3, 8], [2, 2]),
    ],
)
def test_tokens_that_do_not_fit_the_text_are_refused(starts, ends, sentence_ends):
    tokens = Tokens(*(array("i", values) for values in (starts, ends, sentence_ends)))
    with pytest.raises(onoma.OnomaError, match="do not fit"):
        onoma.load("de")(onoma.Document("Eva Roth", tokens=tokens))
