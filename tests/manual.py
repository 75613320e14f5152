"""The README and the pages under docs/, parsed."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path

import typer
from markdown_it import MarkdownIt

from onoma.cli.commands import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def inline(page, kind):
    children = (child for token in tokens(page) for child in token.children or ())
    return [child for child in children if child.type == kind]


def blocks(page):
    """The language and the text of each fenced block."""
    return [(token.info, token.content) for token in tokens(page) if token.type == "fence"]


def anchor(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def shell_lines(language, text):
    """Each command of a block, with the lines that it is shown to print."""
    lines = re.sub(r"\\\n|(?<=\|)\n", " ", text).splitlines()
    if language == "sh":
        return [(line, []) for line in lines if line.strip() and not line.startswith("#")]
    commands = []
    for line in lines if language == "console" else ():
        if line.startswith("$ "):
            commands.append((line[2:], []))
        else:
            commands[-1][1].append(line)
    return commands


@cache
def options():
    """Each command's options, in all their spellings."""
    application = typer.Typer()
    for name in COMMANDS:
        application.command()(getattr(import_module(f"onoma.cli.commands.{name}"), name))
    return {
        name: {o for p in command.params for o in (*p.opts, *p.secondary_opts) if o[0] == "-"}
        for name, command in typer.main.get_command(application).commands.items()
    }


def options_in(text):
    return set(re.findall(r"(?<![^\s`])--?[a-z][a-z-]*(?![\w>])", text))
