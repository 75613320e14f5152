"""The `onoma` command: the set-up of the process."""

import gc
import os
import sys
from io import BufferedWriter, RawIOBase, TextIOWrapper
from typing import NoReturn, cast

from onoma.cli.commands import COMMANDS
from onoma.cli.signals import run_until_signal
from onoma.runtime.output_file import OutputFile


def main() -> NoReturn:
    # Onoma has threads of its own, and OpenBLAS's would spin beside them from numpy's import on.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make some 125,000 lasting objects, which the collector would walk again and again.
    gc.set_threshold(200_000)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The parent process has closed it.
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    _check_writes_to_stdout()
    status = run_until_signal(_run)
    gc.freeze()  # This saves the collections at exit.
    sys.exit(status)


def _check_writes_to_stdout() -> None:
    """Make standard output write everything or fail by name.

    Under PYTHONUNBUFFERED, Python's own drops whatever a short write leaves over.
    """
    old = cast(TextIOWrapper, sys.stdout)
    # A stand-in for a closed stream needs no check, and Windows has its own for the console.
    if old is not sys.__stdout__ or old.isatty():
        return
    file = OutputFile(old.fileno(), "wb", "standard output")
    sys.stdout = TextIOWrapper(
        file if isinstance(old.buffer, RawIOBase) else BufferedWriter(file),
        old.encoding,
        old.errors,
        write_through=old.write_through,
    )


def _run() -> int:
    from onoma.cli.application import run

    return run(sys.argv[1:], COMMANDS)
