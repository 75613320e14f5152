"""Errors, warnings and progress on standard error."""

import logging
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from typer import Exit

from onoma.errors import CaretError, OnomaWarning, SpanWarning
from onoma.runtime.output_file import WriteError
from onoma.runtime.terminal import escape_controls

_SPANS_SHOWN = 50
_SECONDS_PER_LINE = 60


def say(message: str) -> None:
    """Write exactly one line to standard error."""
    print(escape_controls(message).replace("\n", " "), file=sys.stderr, flush=True)


class FailureLog:
    """An `on_error` that names each input which cannot be read, so that the others can be done."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: Exception) -> None:
        report_error(error)
        self.count += 1

    def exit_if_any(self) -> None:
        if self.count:
            raise Exit(1)


def report_error(error: Exception) -> None:
    if isinstance(error, MemoryError):
        say("Error: Out of memory. Divide the input, or free some memory.")
    elif isinstance(error, WriteError):
        say(f"Error: Cannot write {error.filename}: {error.strerror}.")
    elif isinstance(error, OSError) and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        say(f"Error: {place}{error.strerror}.")
    elif isinstance(error, CaretError):
        for line in f"Error: {error}".rsplit("\n", 2):
            say(line)
    else:
        say(f"Error: {error}")


@contextmanager
def show_warnings() -> Iterator[None]:
    """Show each warning once, as one line. Of those about spans, show only the first 50."""
    spans = 0

    def show(message: Warning | str, *_: object, **__: object) -> None:
        nonlocal spans
        spans += isinstance(message, SpanWarning)
        if spans <= _SPANS_SHOWN or not isinstance(message, SpanWarning):
            say(f"Warning: {message}")

    with warnings.catch_warnings(action="default", category=OnomaWarning):
        warnings.showwarning = show
        yield
    if spans > _SPANS_SHOWN:
        rest = f"spans were changed or left out in {spans - _SPANS_SHOWN:,} more places"
        say(f"Warning: {rest}. `onoma check --all` lists those that are due to the corpus.")


class _LineHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def show_log() -> Iterator[None]:
    """Show what Onoma logs, such as that it has to compile."""
    logger, handler = logging.getLogger("onoma"), _LineHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float, float], None] | None]:
    """Yield a callback that draws the stage and its time left, or None without a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=console.Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = bar.add_task("Reading", total=None)

    def advance(stage: str, done: float, total: float) -> None:
        if escape_controls(stage) != bar.tasks[task].description:
            bar.reset(task, description=escape_controls(stage))
        bar.update(task, completed=done, total=total)

    with bar:
        yield advance


def progress_lines() -> Callable[[str, float, float], None]:
    """Return a `progress` callback for long work without a terminal. It writes a line a minute."""
    current, first_done, began, said = "", 0.0, 0.0, 0.0

    def advance(stage: str, done: float, total: float) -> None:
        nonlocal current, first_done, began, said
        now = time.monotonic()
        if stage != current:
            current, first_done, began, said = stage, done, now, now
            say(f"{stage}.")
        elif now - said >= _SECONDS_PER_LINE and done > first_done:
            minutes, said = (total - done) / (done - first_done) * (now - began) / 60, now
            say(f"{stage}: {done / total:.0%}, about {minutes:.0f} min left.")

    return advance
