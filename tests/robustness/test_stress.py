"""Extreme input and failing surroundings, in processes with capped memory and time."""

import bz2
import gzip
import json
import lzma
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="Linux's caps")]

MEMORY, SECONDS = 4 * 10**9, 300
SENTENCE = "Frau O\nEva B-PER\nRoth I-PER\nwohnt O\nin O\nUlm B-LOC\n"
CORPUS = f"{SENTENCE}\n" * 20
TAG, TRAIN = "tag -m de input -o output", "train input --recipe basic -o output"
CONVERT = "convert input --to jsonl -o output"


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a command line on a file `input`, after some Python. A file `output` exists already."""
    monkeypatch.chdir(tmp_path)
    Path("output").write_text("precious")

    def run(line, content, before=""):
        Path("input").write_bytes(content if isinstance(content, bytes) else content.encode())
        script = (
            "import os, sys; from resource import *; from onoma.cli import main\n"
            f"setrlimit(RLIMIT_AS, ({MEMORY}, {MEMORY}))\n{before}\nmain()"
        )
        arguments = [sys.executable, "-c", script, *line.split()]
        process = subprocess.run(arguments, capture_output=True, text=True, timeout=SECONDS)
        lines = process.stderr.splitlines()
        return process.returncode, [line for line in lines if not line.startswith("Compiling")]

    monkeypatch.setenv("ONOMA_THREADS", "2")
    return run


def assert_nothing_is_lost():
    assert Path("output").read_text() == "precious"
    assert sorted(path.name for path in Path().iterdir()) == ["input", "output"]


def laughs():
    entities = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(12))
    head = f'<?xml version="1.0"?><!DOCTYPE chunkList [<!ENTITY a0 "ha">{entities}]>'
    return f"{head}<chunkList><chunk><sentence><tok><orth>&a12;</orth></tok></sentence></chunk>"


def overlaps():
    entities = [{"start": n, "end": 10**6, "label": "X"} for n in range(20_000)]
    return json.dumps({"text": "a " * 500_000, "entities": entities})


def test_extreme_words_are_tagged_and_disturb_no_other_sentence(command):
    token, accents = "Ab" * 5_000_000, "a" + "\u0301\u0323" * 500_000
    emoji, invalid = "😀👩‍👩‍👧🇩🇪" * 50_000, "ein\0 Wort \ud800 \0 und \udc80x"
    texts = [f"{text}\n\nAngela Merkel lacht." for text in (token, accents, emoji, invalid)]
    assert command(TAG, "\n".join(json.dumps({"text": text}) for text in texts)) == (0, [])
    records = list(map(json.loads, Path("output").read_bytes().splitlines()))
    assert [record["text"] for record in records] == texts
    assert {record["entities"][-1]["text"] for record in records} == {"Angela Merkel"}


def test_a_sentence_of_a_million_tokens_is_tagged(command):
    assert command(TAG, SENTENCE * 170_000) == (0, [])
    assert Path("output").read_text().count('"text":"Eva Roth"') == 170_000


def test_a_long_token_and_a_long_sentence_are_trained_on(command):
    status, said = command(TRAIN, f"{'Ab' * 5_000_000} B-PER\n\n{SENTENCE * 20_000}")
    assert status == 0 and said[0].endswith("Entity types: 2.")


REFUSED = {
    "NUL bytes": (TAG, lambda: bytes(10**6), "NUL bytes"),
    "a surrogate in UTF-8": (TAG, lambda: b"Eva \xed\xa0\x80 Roth", "not UTF-8"),
    "deep JSON": (TAG, lambda: '{"text": "a", "x": ' + "[" * 10**5 + "]" * 10**5 + "}", "100 deep"),
    "deep XML": (CONVERT, lambda: "<chunkList>" + "<chunk>" * 10**6, "100 deep"),
    "XML entities": (CONVERT, laughs, "XML entity"),
    "deep entities": (CONVERT, overlaps, "100 deep"),
    "a deep recipe": ("recipes input", lambda: "a = " + "[" * 10**5, "not valid TOML"),
    "a huge recipe": ("recipes input", lambda: CORPUS * 20_000, "over 10 MB"),
    "gzip": (CONVERT, lambda: gzip.compress(b"a O\n" * 2**21) * 2000, "200 times"),
    "xz": (TAG, lambda: lzma.compress(b"a" * 2**23, preset=0) * 2000, "200 times"),
    "bzip2": (f"{TAG} --never input", lambda: bz2.compress(b"a" * 2**23) * 2000, "200 times"),
    "an endless sentence": (TRAIN, lambda: "a B-X\n" + "a O\n" * 2_000_000, "2,000,000 tokens"),
    "a long sentence": ("nbest -m de input", lambda: SENTENCE * 400, "2,000 tokens"),
    "many labels": (TRAIN, lambda: "".join(f"a B-T{n}\n\n" for n in range(5000)), "5000 labels"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_past_a_limit_comes_one_line(command, case):
    line, make, cause = REFUSED[case]
    status, said = command(line, make())
    assert status == 1 and len(said) == 1 and cause in said[0]
    assert_nothing_is_lost()


@pytest.mark.parametrize("line", [TAG, TRAIN, CONVERT])
def test_a_full_disk_costs_no_file(command, line):
    status, said = command(line, CORPUS, "setrlimit(RLIMIT_FSIZE, (500, 500))")
    assert (status, said[-1]) == (1, "Error: Cannot write output: File too large.")
    assert_nothing_is_lost()


def test_a_full_standard_output_is_reported(command):
    full = "os.dup2(os.open('/dev/full', os.O_WRONLY), 1)"
    assert command("tag -m de input", CORPUS, full) == (
        1,
        ["Error: Cannot write standard output: No space left on device."],
    )


def test_closed_standard_streams_are_empty_ones(command):
    assert command("tag -m de", "", "sys.stdin = sys.stdout = None") == (0, [])


def test_a_kill_while_saving_leaves_the_old_model(command):
    kill = f"os.fsync = lambda _: os.kill(os.getpid(), {signal.SIGKILL:d})"
    assert command(TRAIN, CORPUS, kill) == (-signal.SIGKILL, [])
    assert Path("output").read_text() == "precious"
    assert command(TRAIN, CORPUS)[0] == 0
