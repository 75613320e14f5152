"""Options and outputs that behave alike in every command that has them."""

import gzip
import json
import re
from pathlib import Path

import pytest

from onoma.cli import commands

NUMBERED = '{"tokens": ["Es", "regnet", "in", "Bonn", "."], "ner_tags": [0, 0, 0, 1, 0]}\n'


@pytest.mark.parametrize("name", ["tag", "nbest", "rank"])
def test_a_name_in_gz_is_packed(command, model, name):
    assert command(name, "-m", model, "-o", "out.jsonl.gz", stdin=b"In Bonn.").status == 0
    assert json.loads(gzip.decompress(Path("out.jsonl.gz").read_bytes()))["text"] == "In Bonn."


def test_numbered_tags_are_named_wherever_a_corpus_is_read(command, model):
    Path("numbered.jsonl").write_text(NUMBERED)
    assert command("evaluate", "-m", model, "numbered.jsonl").refused("--tags")
    outcome = command("evaluate", "-m", model, "numbered.jsonl", "--tags", "O,B-LOC", "--json")
    assert json.loads(outcome.out)["f1"] == 100


def test_a_grammar_has_its_lists_in_tag_as_in_match(command, model):
    Path("teas.csv").write_text("Nr;Tee\n1;Assam\n")
    Path("teas.grammar").write_text("public TEA = @teas")
    lists = "--list", "teas=teas.csv:Tee"
    tagged = command("tag", "-m", model, "--grammar", "teas.grammar", *lists, stdin=b"Assam")
    matched = command("match", "teas.grammar", "--json", *lists, stdin=b"Assam")
    for outcome in (tagged, matched):
        assert [entity["label"] for entity in json.loads(outcome.out)["entities"]] == ["TEA"]
    assert command("tag", "-m", model, *lists).refused("--always")


def test_a_report_does_not_replace_a_file_in_the_gold_folder(command, model, corpus):
    Path("gold").mkdir()
    Path("gold/a.conll").write_bytes(corpus.read_bytes())
    assert command("evaluate", "-m", model, "gold", "--report", "gold/a.conll").refused("also the")
    assert Path("gold/a.conll").read_bytes() == corpus.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        (["tag", "-m", "de", "--model=pl"], "--model/-m"),
        (["convert", "a", "-o", "b", "-o", "c"], "--output/-o"),
        (["crossval", "a", "--seed", "1", "--seed", "2"], "--seed"),
    ],
)
def test_an_option_that_takes_one_value_is_not_given_two(command, arguments, option):
    outcome = command(*arguments)
    assert outcome.status == 2 and outcome.refused(f"{option} is given 2 times")


def test_a_flag_and_its_opposite_are_refused(command):
    outcome = command("train", "-o", "m", "--keep-labels", "--drop-labels")
    assert outcome.status == 2 and outcome.refused("--keep-labels and --drop-labels contradict")


@pytest.mark.parametrize("name", ["tag", "redact", "score"])
def test_the_help_shows_no_python_types(command, name):
    text = command(name, "--help").out
    assert "Arguments:" in text and "Options:" in text and "<" not in text


def test_flags_and_options_with_several_values_may_be_repeated(command, model):
    Path("a.txt").write_text("Assam\n")
    twice = 2 * ["--lines", "--always", "TEA=a.txt"]
    assert '"label":"TEA"' in command("tag", "-m", model, *twice, stdin=b"Assam").out


def test_help_groups_all_commands_and_starts_with_the_main_ones(command):
    panels = command("--help").out.partition("Main commands:")[2]
    names = re.findall(r"(?m)^  (\S+)", panels)
    assert names[:3] == ["tag", "redact", "train"] and "\nExperiment:\n  crossval" in panels
    assert sorted(names) == sorted(
        path.stem.replace("_", "-") for path in Path(commands.__file__).parent.glob("[a-z]*.py")
    )
