"""What only a real process shows: imports, pipes, signals, terminals and locales."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from subprocess import PIPE
from threading import Timer

import pytest

import onoma

pty = pytest.importorskip("pty")
resource = pytest.importorskip("resource")
LINE = "Es regnet in Köln.\n".encode()


@contextmanager
def started(*arguments, variables=(), **streams):
    environment = {**os.environ, "PYTHONUNBUFFERED": "", **dict(variables)}
    streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, **streams}
    command = [sys.executable, "-m", "onoma", *arguments]
    with subprocess.Popen(command, env=environment, **streams) as process:
        watchdog = Timer(120, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def complaints(process):
    return [line for line in process.stderr if not line.startswith(b"Compiling")]


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    variables = {"NO_COLOR": "", "TERM": "xterm"}
    with started(*arguments, variables=variables, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    return shown.decode()


@pytest.mark.slow
def test_matches_and_derived_words_reach_a_terminal(tmp_path):
    (tmp_path / "towns.txt").write_text("Bremen\n")
    (tmp_path / "towns.grammar").write_text("public town = [capitalised]")
    assert "Bremer" in on_terminal("derive", tmp_path / "towns.txt")
    assert "[Bremen]" in on_terminal("match", tmp_path / "towns.grammar", tmp_path / "towns.txt")


def test_help_imports_nothing_heavy():
    with started("--help", variables={"PYTHONPROFILEIMPORTTIME": "1"}) as process:
        out, imports = process.communicate()
    assert b"evaluate" in out and b" typer\n" in imports
    assert [name for name in (b"numba", b"numpy", b"rich") if b" %b\n" % name in imports] == []


def test_every_public_name_exists():
    assert all(callable(getattr(onoma, name)) for name in onoma.__all__)
    assert not hasattr(onoma, "lode")
    assert onoma.__version__ == version("onoma")


def test_lines_are_answered_as_they_come_and_a_closed_pipe_is_quiet(model):
    with started("tag", "-m", model, "--lines", bufsize=0) as process:
        for _ in range(2):
            process.stdin.write(LINE)
            assert json.loads(process.stdout.readline())["entities"][0]["text"] == "Köln"
        process.stdout.close()
        process.stdin.write(LINE)
        assert (complaints(process), process.wait()) == ([], 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_is_quiet_and_leaves_no_file(model, tmp_path, stop):
    heed = partial(signal.signal, stop, signal.SIG_DFL)  # A background job ignores some signals.
    with started("tag", "-m", model, "-o", tmp_path / "out.jsonl", preexec_fn=heed) as process:
        while not list(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.1)
        process.send_signal(stop)
        assert complaints(process) == []
        assert process.wait() in (128 + stop, -stop)  # a shell shows both alike
    assert list(tmp_path.iterdir()) == []


def on_full_disk(*arguments, unbuffered="", **streams):
    """Run a command that can write only 100 bytes to a file. Return its messages and status."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    variables = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": unbuffered}
    with started(*arguments, variables=variables, preexec_fn=limit, **streams) as process:
        return b"".join(complaints(process)).decode(), process.wait()


@pytest.mark.parametrize(
    ("name", "unbuffered"), [("tag", "1"), ("tag", ""), ("redact", "1"), ("--help", "1")]
)
def test_output_that_is_cut_short_is_an_error(command, model, tmp_path, name, unbuffered):
    (tmp_path / "a.txt").write_bytes(20 * LINE)
    arguments = [name] if name == "--help" else [name, "-m", model, tmp_path / "a.txt"]
    assert command(*arguments).status == 0  # It compiles, which the limit would not let it keep.
    with (tmp_path / "out").open("wb") as stream:
        outcome = on_full_disk(*arguments, unbuffered=unbuffered, stdout=stream)
    assert outcome == ("Error: Cannot write standard output: File too large.\n", 1)


@pytest.mark.parametrize(
    ("arguments", "failing"),
    [
        (["redact"], "out/b.txt"),
        (["tag", "--to", "brat"], "out/in/b.txt"),
        (["tag", "--to", "jsonl"], "out"),
    ],
)
def test_a_full_disk_names_the_file_and_publishes_nothing(command, model, arguments, failing):
    Path("in").mkdir()
    Path("in/a.txt").write_bytes(LINE)
    Path("in/b.txt").write_bytes(20 * LINE)
    assert command(*arguments, "-m", model, "in", "-o", "whole").status == 0
    outcome = on_full_disk(*arguments, "-m", model, "in", "-o", "out")
    assert outcome == (f"Error: Cannot write {failing}: File too large.\n", 1)
    assert sorted(path.name for path in Path().iterdir()) == ["in", "whole"]


def test_a_second_hang_up_does_not_stop_the_clean_up():
    script = """
import signal, sys
from onoma.cli.signals import run_until_signal

def work():
    try:
        signal.raise_signal(signal.SIGHUP)
    finally:
        signal.raise_signal(signal.SIGHUP)
        print("cleaned")

signal.signal(signal.SIGHUP, signal.SIG_DFL)
sys.exit(run_until_signal(work))
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (process.returncode, process.stdout) == (129, b"cleaned\n")


def test_a_signal_that_is_dropped_in_a_callback_still_stops_the_work():
    script = """
import signal, sys, time
from onoma.cli.signals import run_until_signal

class Dropping:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def work():
    Dropping()
    for _ in range(3000):
        time.sleep(0.01)
    print("finished")

sys.exit(run_until_signal(work))
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (process.returncode, process.stdout, process.stderr) == (143, b"", b"")


def test_any_name_in_the_barest_locale(model, tmp_path):
    (tmp_path / "Łódź ስም.txt").write_bytes(LINE)
    variables = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output = tmp_path / "ausgabe-ü.jsonl"
    with (
        output.open("wb") as stream,
        started("tag", "-m", model, tmp_path, variables=variables, stdout=stream) as process,
    ):
        assert (complaints(process), process.wait()) == ([], 0)
    record = json.loads(output.read_bytes())
    assert (record["id"], record["text"]) == (str(tmp_path / "Łódź ስም.txt"), LINE.decode())


def test_a_terminal_gets_colours_but_not_the_texts_commands(model, tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(LINE + b"\n\x1b]0;title\x07")
    shown = on_terminal("tag", "-m", model, path)
    assert "\x1b[32m\x1b[1mKöln" in shown
    assert "\x1b]" not in shown and "\x07" not in shown
    assert "\x1b" not in on_terminal("tag", "-m", model, path, "--to", "conll")


def test_training_shows_progress_on_a_terminal(corpus, tmp_path):
    shown = on_terminal("train", corpus, "-o", tmp_path / "m", "--recipe", "basic")
    assert "100%" in shown and "left" in shown and "Wrote" in shown


def test_a_signal_inside_exec_keeps_its_own_exit_status(tmp_path):
    """Importing a dataclass runs `exec`."""
    script = """if True:
        import signal, sys
        from onoma.cli.signals import run_until_signal

        sys.exit(run_until_signal(lambda: exec("signal.raise_signal(signal.SIGTERM)")))
    """
    (tmp_path / "stopped.py").write_text(script)
    assert subprocess.call([sys.executable, "-m", "stopped"], cwd=tmp_path) == 128 + signal.SIGTERM
