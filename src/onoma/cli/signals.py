"""Stopping quietly on Ctrl-C, SIGTERM or SIGHUP. Unwinding removes any partial output."""

import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

_HANG_UP = getattr(signal, "SIGHUP", None)  # Windows has none.
_SIGNALS = [number for number in (signal.SIGINT, signal.SIGTERM, _HANG_UP) if number]


class _Stopped(KeyboardInterrupt):
    """If a plain KeyboardInterrupt passes through `exec`, Python ends by SIGINT at exit."""


def run_until_signal(work: Callable[[], int]) -> int:
    """Return the exit status of `work`, or that of the signal which stopped it.

    Python drops an exception that is raised in a callback from numba's compiler, and the compiler
    may then fail in some other way. So a dropped signal is sent again, and any error that follows
    a signal is taken to be its effect.
    """
    received: list[int] = []
    unwinding = False

    def stop(number: int, _: object) -> None:
        nonlocal unwinding
        # A terminal that closes often sends SIGHUP twice. The second must not stop the clean-up.
        if not (unwinding and number == _HANG_UP):
            received.append(number)
            unwinding = True
            raise _Stopped

    def resend_dropped(report: Any) -> None:
        nonlocal unwinding
        if report.exc_type is _Stopped:
            unwinding = False
            again = threading.Timer(0.2, signal.raise_signal, received[:1])
            again.daemon = True
            again.start()
        elif not received:
            sys.__unraisablehook__(report)

    sys.unraisablehook = resend_dropped
    numbers = [n for n in _SIGNALS if signal.getsignal(n) != signal.SIG_IGN]
    try:
        for number in numbers:
            signal.signal(number, stop)
        status = work()
    except BaseException:
        if not received:
            raise
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
    return 128 + received[0] if received else status
