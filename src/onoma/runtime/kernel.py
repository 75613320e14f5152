"""The decorators that compile Onoma's inner loops with numba's just-in-time (JIT) compiler."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's reference counting, passing an array to a callee costs nothing and compiling is
# quicker. The price is that a kernel cannot allocate: its caller supplies every buffer.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on the first call from Python, release the GIL, and keep the machine code on disk.

    numba notices edits to the kernel's own file only, so keep its helpers beside it.
    """
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no cache folder is writable
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, and inline it there."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache, changed so that loading imports neither the compiler nor scipy.linalg.

    That import takes longer than numba's own. Machine code needs only the runtime's symbols, and
    after a miss the compiler imports the rest itself.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk only means compiling again next time
            super().save_overload(sig, data)


class _CompileLogger(event.Listener):  # type: ignore[misc]
    """Logs once that a kernel is being compiled, so that the user knows the cause of the delay."""

    announced = False

    def on_start(self, started: Any) -> None:
        dispatcher = started.data["dispatcher"]
        if self.announced or not str(dispatcher.py_func.__module__).startswith("onoma."):
            return
        self.announced = True
        outlook = (
            "Later runs start at once."
            if dispatcher.stats.cache_path
            else "To keep the result, set NUMBA_CACHE_DIR to a writable folder."
        )
        logging.getLogger("onoma").info("Compiling for this machine, for some seconds. %s", outlook)

    def on_end(self, ended: Any) -> None:
        """numba requires this method."""


event.register("numba:compile", _CompileLogger())
