"""The reference pages, against the program itself."""

import re
import tomllib

import pytest
from manual import PAGES, ROOT, anchor, blocks, inline, options, options_in, shell_lines

import onoma
from onoma.annotators.kinds import KINDS
from onoma.crf.lbfgs import Lbfgs
from onoma.crf.online import Online
from onoma.encoders.window.settings import Network
from onoma.formats import READABLE, WRITABLE
from onoma.recipes.recipe import Settings

DOCS = ROOT / "docs"


def names_on(page):
    code = " ".join(token.content for token in inline(DOCS / page, "code_inline"))
    return set(re.findall(r"\w+", code))


@pytest.mark.parametrize("command", options())
def test_a_commands_section_has_exactly_its_options(command):
    page = (DOCS / "commands.md").read_text("utf-8")
    _, *parts = re.split(r"(?m)^## (.*)\n", re.sub(r"(?s)```.*?```", "", page))
    sections = dict(zip(map(anchor, parts[::2]), parts[1::2], strict=True))
    shared = re.findall(r"\(#(\w+-options)\)", sections[command])
    described = options_in("".join(sections[name] for name in (command, *shared)))
    assert described == options()[command]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_line_names_real_commands_and_options(page):
    lines = [line for block in blocks(page) for line, _ in shell_lines(*block)]
    lines += [token.content for token in inline(page, "code_inline")]
    for line in lines:
        for command, rest in re.findall(r"(?:^|\| +)onoma ([a-z][a-z-]*)([^|#]*)", line):
            assert options_in(rest) <= options()[command], line
        for module in re.findall(r"python -m ((?:benchmarks|papers|scripts)[\w.]*)", line):
            path = ROOT / module.replace(".", "/")
            assert path.with_suffix(".py").exists() or (path / "__main__.py").exists(), line


def test_the_python_reference_has_every_public_name():
    methods = {name for name in vars(onoma.Model) if not name.startswith("_")}
    assert {*onoma.__all__, *methods} - names_on("python.md") == set()


def test_the_recipe_reference_has_every_key_and_annotator():
    keys = {key for table in (Settings, Online, Lbfgs, Network) for key in table.__struct_fields__}
    assert {*keys, *KINDS} - names_on("recipes.md") == set()


def test_every_format_is_described():
    assert {*READABLE, *WRITABLE} - names_on("formats.md") == set()


def test_the_architecture_has_the_layers_in_their_order():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    table = (DOCS / "architecture.md").read_text("utf-8").split("## Layers")[1].split("##")[0]
    rows = re.findall(r"(?m)^\| (`.*?`) \|", table)
    assert [row.replace("`", "").replace(",", " |") for row in rows] == layers


def test_the_architecture_names_only_files_that_exist():
    page = (DOCS / "architecture.md").read_text("utf-8")
    paths = re.findall(r"(?m)\| `([\w/]+\.py)` \|$", page)
    assert paths and [path for path in paths if not (ROOT / "src/onoma" / path).is_file()] == []
