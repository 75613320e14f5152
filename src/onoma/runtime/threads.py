"""Python threads over kernels that release the GIL. Unlike OpenMP's, they survive a fork."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from queue import SimpleQueue
from threading import Event, Thread
from typing import TypeVar

from onoma.errors import OnomaError

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 256


def thread_count(wanted: int | None) -> int:
    """Return the count asked for, or else that in ONOMA_THREADS, or else the number of cores."""
    setting = os.environ.get("ONOMA_THREADS", "").strip() if wanted is None else str(wanted)
    if not setting:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not setting.isdecimal() or not 1 <= int(setting) <= MAX_THREADS:
        name = "ONOMA_THREADS" if wanted is None else "threads"
        raise OnomaError(f'{name} is "{setting}". Expected a number from 1 to {MAX_THREADS}.')
    return int(setting)


class ThreadTeam:
    """A thread pool for many short parallel steps in a row.

    A step takes under a millisecond, of which an executor's futures would use a tenth.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._tasks: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._threads: list[Thread] = []

    def __enter__(self) -> "ThreadTeam":
        return self

    def __exit__(self, *_: object) -> None:
        for _thread in self._threads:
            self._tasks.put(None)
        while self._threads:
            self._threads.pop().join()

    def run(self, work: Callable[[int], Result], parts: int) -> list[Result]:
        """Call `work(part)` for each part in parallel. The calling thread does part 0."""
        while len(self._threads) < min(parts - 1, max(self.size - 1, 1)):
            (thread := Thread(target=self._serve, daemon=True)).start()
            self._threads.append(thread)
        results: dict[int, Result] = {}
        failures: SimpleQueue[BaseException | None] = SimpleQueue()

        def attempt(part: int) -> None:
            try:
                results[part] = work(part)
            except BaseException as error:
                failures.put(error)
            else:
                failures.put(None)

        for part in range(1, parts):
            self._tasks.put(partial(attempt, part))
        results[0] = work(0)
        for _ in range(1, parts):
            if error := failures.get():
                raise error
        return [results[part] for part in range(parts)]

    def _serve(self) -> None:
        while task := self._tasks.get():
            task()


def run_concurrently(
    main: Callable[[], Item], side: Callable[[Callable[..., None]], Result]
) -> tuple[Item, Result]:
    """Run two functions concurrently, and return both results.

    `side` must often call the function that it is passed, which cancels it if `main` has failed.
    """
    failed = Event()

    def check(*_: object) -> None:
        if failed.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(side, check)
        try:
            return main(), other.result()
        finally:
            failed.set()


def parallel_map(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """A lazy parallel `map` that keeps the order and reads at most one item per thread ahead."""
    source = iter(items)
    first_items = list(islice(source, 2 if threads > 1 else 0))
    if len(first_items) < 2:
        yield from map(work, chain(first_items, source))
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in chain(first_items, source):
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
