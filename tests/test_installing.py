"""Onoma as its users get it: by pip, into a new environment outside the checkout."""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
import venv
from importlib import import_module
from pathlib import Path

import pytest
from invented import generated
from samples import SAMPLES

import onoma
from onoma.runtime import extras

ROOT = Path(__file__).parents[1]
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
RUN_TIME = EXTRAS.keys() - {"all", "bench", "ci", "dev"}
HEAVY = {"fastapi", "jax", "pandas", "pyarrow", "pyspark", "scikit-learn", "spacy", "torch"}
BANK = "The Bank of Kalomiburg sold a mitavo ."


def test_all_is_every_run_time_extra_but_the_two_large_ones():
    [every] = EXTRAS["all"]
    assert set(re.findall(r"\w+", every)) == {"onoma", *RUN_TIME} - {"distil", "spark"}


def test_the_manual_lists_every_extra_and_the_source_asks_for_each_run_time_one():
    manual = (ROOT / "docs" / "installing.md").read_text("utf-8")
    assert set(re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE)) == set(EXTRAS)
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    assert set(re.findall(r'require_extra\("(\w+)"', source)) == RUN_TIME


@pytest.mark.parametrize(
    ("extra", "library"), [("spacy", "spacy.language"), ("presidio", "spacy"), ("spark", "pyarrow")]
)
def test_a_missing_extra_gets_the_command_for_its_libraries(monkeypatch, extra, library):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"onoma.integrations.{extra}", raising=False)
    with pytest.raises(ImportError, match=rf"onoma\[{extra}\]") as caught:
        import_module(f"onoma.integrations.{extra}")
    words = shlex.split(str(caught.value).partition("Run: ")[2])
    libraries = words[-len(EXTRAS[extra]) :]
    assert sys.executable in words
    assert [re.match(r"[^<>]+", word)[0] for word in libraries] == [
        re.match(r"[^<>]+", requirement)[0] for requirement in EXTRAS[extra]
    ]


def test_an_environment_without_pip_gets_a_command_for_uv(monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    assert extras.install_command("chart").startswith("uv pip install -p ")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done


def installed(requirement, folder):
    """The folder of commands of a new environment."""
    venv.create(folder / "environment", with_pip=True)
    run(folder / "environment/bin/pip", "install", "--quiet", requirement, cwd=folder)
    onoma.write(generated(200), folder / "train.conll")
    return folder / "environment/bin"


def assert_finds_the_names(language, found):
    assert {SAMPLES[language].person, SAMPLES[language].place} <= set(found)


@pytest.mark.slow
def test_the_wheel_is_small_and_works_read_only_with_no_writable_home(tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT, cwd=tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    assert wheel.stat().st_size <= 90e6
    commands = installed(wheel, tmp_path)
    listed = json.loads(run(commands / "pip", "list", "--format=json").stdout)
    assert not HEAVY & {package["name"].lower() for package in listed}

    # One process does everything, since nothing that it compiles can be kept.
    script = """
import json, os, sys, onoma
assert not any(os.access(f, os.W_OK) for f in (os.environ["HOME"], *onoma.__path__))
assert onoma.__file__.startswith(sys.prefix)
onoma.train(onoma.read("train.conll")).save("own.onoma")
texts = json.load(sys.stdin)
print(json.dumps({m: [e.text for e in onoma.load(m)(t).entities] for m, t in texts.items()}))
"""
    texts = {"own.onoma": BANK} | {language: sample.text for language, sample in SAMPLES.items()}
    (home := tmp_path / "home").mkdir()
    # Permissions bind root only once it has given up the right to pass them.
    bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] * (os.geteuid() == 0)
    run("chmod", "-R", "a-w", commands.parent, home)
    try:
        variables = {"HOME": str(home), "PATH": os.defpath}
        command = [*bound, commands / "python", "-c", script]
        done = run(*command, input=json.dumps(texts), env=variables, cwd=tmp_path)
    finally:
        run("chmod", "-R", "u+w", commands.parent, home)
    found = json.loads(done.stdout)
    assert done.stderr == "" and "Bank of Kalomiburg" in found["own.onoma"]
    for language in SAMPLES:
        assert_finds_the_names(language, found[language])


@pytest.mark.slow
def test_an_install_from_git_tags_trains_and_adds_an_extra_as_it_says(tmp_path):
    # The pip that comes with Python 3.11 wants a host in a URL that follows a name.
    url = ROOT.as_uri().replace("file://", "git+file://localhost")
    commands = installed(f"onoma @ {url}", tmp_path)

    def names(model, text):
        line = run(commands / "onoma", "tag", "-m", model, input=text, cwd=tmp_path).stdout
        return [entity["text"] for entity in json.loads(line)["entities"]]

    for language, sample in SAMPLES.items():
        assert_finds_the_names(language, names(language, sample.text))
    run(commands / "onoma", "train", "train.conll", "-o", "own.onoma", cwd=tmp_path)
    assert "Bank of Kalomiburg" in names("own.onoma", BANK)

    refusal = subprocess.run([commands / "onoma", "serve", "-m", "de"], capture_output=True)
    [line] = refusal.stderr.decode().splitlines()
    run(*shlex.split(line.partition("Run: ")[2]), cwd=tmp_path)
    script = "import onoma.server; onoma.server.create_app({})"  # which reads the page's files
    run(commands / "python", "-c", script, cwd=tmp_path)
