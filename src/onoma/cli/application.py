"""Running one command, with every failure that a user can cause turned into one line."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

import onoma
from onoma.cli import terminal
from onoma.cli.commands import PANELS
from onoma.errors import OnomaError


def run(arguments: Sequence[str], commands: Sequence[str]) -> int:
    """Run a command line, and return its exit status."""
    chosen = [name for name in commands if name.replace("_", "-") in arguments[:1]]
    application = typer.Typer(cls=_PanelGroup, add_completion=False, rich_markup_mode=None)
    application.callback()(_onoma)
    for name in chosen or commands:
        function = getattr(import_module(f"onoma.cli.commands.{name}"), name)
        application.command(cls=_Command)(function)
    command = typer.main.get_command(application)
    try:
        with terminal.show_warnings(), terminal.show_log():
            status = command.main(
                arguments or ["--help"],
                "onoma",
                standalone_mode=False,
                help_option_names=["-h", "--help"],
            )
        sys.stdout.flush()
    except typer.TyperException as error:
        manual = " ".join(["onoma", *arguments[: len(chosen)], "--help"])
        terminal.say(f"Error: {error.format_message().rstrip('.')} (see `{manual}`)")
        return error.exit_code
    except (OnomaError, OSError, MemoryError) as error:
        if not isinstance(error, BrokenPipeError):
            terminal.report_error(error)
        _discard_unwritten_output()
        return 1
    return status or 0


class _PanelGroup(TyperGroup):
    """Typer groups commands only through rich, which would slow `--help` down."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, functions in PANELS.items():
            names = [function.replace("_", "-") for function in functions]
            rows = [
                (
                    name.ljust(width),
                    self.commands[name].get_short_help_str(formatter.width - 6 - width),
                )
                for name in names
            ]
            with formatter.section(title):
                formatter.write_dl(rows)


class _Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Show an argument by its metavar alone, where Typer would add its Python type."""
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                if isinstance(parameter, TyperArgument):
                    sections["Arguments"].append((parameter.metavar or record[0], record[1]))
                else:
                    sections["Options"].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a second value for an option that takes one, where Typer would keep the last."""
        words = set(args)
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        for option, count in Counter(given).items():
            if count > 1 and isinstance(option, TyperOption) and _takes_one_value(option):
                opposites = [*option.opts, *option.secondary_opts]
                if option.secondary_opts and words.issuperset(opposites):
                    ctx.fail(f"{' and '.join(opposites)} contradict each other. Give only one.")
                name = "/".join(opposites)
                ctx.fail(f"{name} is given {count} times, but takes one value. Give it once.")
        return rest


def _takes_one_value(option: TyperOption) -> bool:
    """A plain flag may be repeated, but one with an opposite, as in --a/--no-a, is a choice."""
    return not option.multiple and (not option.is_flag or bool(option.secondary_opts))


def _version(asked: bool) -> None:
    if asked:
        typer.echo(f"onoma {onoma.__version__}")
        raise typer.Exit


def _onoma(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find names in text, and train and score the models that find them."""


def _discard_unwritten_output() -> None:
    """Discard what a closed pipe or a full disk will not take, or Python would try it at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
