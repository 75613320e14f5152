"""Runs each page's examples in order, in one folder, and compares what they are shown to print.

A block of TOML, or of no language, that opens with `# NAME` is that file. Comment lines at the end
of Python are what it prints last. In a console block, `...` stands for any lines.
"""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import pytest
from invented import marked, trained
from manual import PAGES, ROOT, blocks, shell_lines

import onoma
from onoma.annotators.kinds import KINDS
from onoma.cli.application import run
from onoma.cli.commands import COMMANDS
from scripts import picture

pytestmark = pytest.mark.slow

NOT_RUN = re.compile(
    r"pip |curl |tail -f|python -m|run\.py test|onoma serve|onoma[ .]distil|DATA|pyspark"
)
"""What installs, never ends, or needs the corpora, a teacher or Java. Other tests cover those."""
EXTRAS = {
    "experiments.md": "matplotlib",
    "lists.md": "morfeusz2",
    "presidio.md": "presidio_analyzer",
    "spacy.md": "spacy",
}


@pytest.mark.filterwarnings("ignore::onoma.OnomaWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_work_as_shown(page, premises, tmp_path, monkeypatch, capsys):
    if not find_spec(EXTRAS.get(page.name, "onoma")):
        pytest.skip(f"needs {EXTRAS[page.name]}")
    monkeypatch.chdir(shutil.copytree(premises, tmp_path / "page"))
    for language, text in blocks(page):
        if language in ("", "toml") and (named := re.match(r"# (\w+\.\w+)\n", text)):
            Path(named[1]).write_text(text, "utf-8")
    names = {}
    for language, text in blocks(page):
        if language == "python" and not NOT_RUN.search(text):
            capsys.readouterr()
            exec(compile(text, page.name, "exec"), names)
            if shown := re.search(r"(?m)(?:^# .*\n)+\Z", text):
                assert capsys.readouterr().out.endswith(re.sub(r"(?m)^# ", "", shown[0]))
        for line, shown in shell_lines(language, text):
            if not NOT_RUN.search(line):
                printed = output_of(line, monkeypatch, capsys)
                parts = ("(?:.*\n)*" if x == "..." else re.escape(f"{x}\n") for x in shown)
                assert not shown or re.fullmatch("".join(parts), printed), f"{line}\n{printed}"


def output_of(line, monkeypatch, capsys):
    """Onoma runs in this process, which saves its start-up, and all else in a shell."""
    if line.startswith("cd "):
        os.chdir(line[3:])
        return ""
    call = re.fullmatch(r"(?:(.*)\| +)?(?:onoma|python3 run\.py) (.*)", line)
    others = call[1] if call else line
    data = subprocess.check_output(["bash", "-c", others]) if others else b""
    if not call:
        return data.decode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    capsys.readouterr()
    status = run(shlex.split(call[2], comments=True), COMMANDS)
    out, err = capsys.readouterr()
    assert status == 0, f"{line}\n{err}"
    return out


def test_the_architectures_annotator_trains_and_is_stored(monkeypatch, tmp_path):
    [code] = [
        text for language, text in blocks(ROOT / "docs/architecture.md") if language == "python"
    ]
    module = ModuleType("onoma.annotators.palindrome")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(code, vars(module))
    monkeypatch.setitem(
        KINDS, "palindrome", ("palindrome:PalindromeSpec", "palindrome:Palindromes")
    )
    corpus = [marked("We met [PER Otto ] and Olaf"), marked("We met Eva and [PER Anna ]")] * 10
    keys = {"extra_annotator": [{"kind": "palindrome"}], "features": {"own": ["palindrome[0]"]}}
    trained(corpus, **keys).save(tmp_path / "model.onoma")
    model = onoma.load(tmp_path / "model.onoma")
    assert [entity.text for entity in model("Ask Ben or Hannah").entities] == ["Hannah"]
    assert "palindrome" in onoma.explain(model, "Ask Hannah", 4, 10).contributions[0].name


def test_the_picture_is_what_the_models_find():
    assert picture.PATH.read_text("utf-8") == picture.picture(), "run: python -m scripts.picture"
