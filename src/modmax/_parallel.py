"""The one way to repeat work: seeds, threads, executors and progress."""

import contextlib
import numbers
import os
import secrets
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from modmax._types import Array, Seed
from modmax.errors import InputError, check_count

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


def resolve_seed(rng: Seed) -> int:
    """The whole number that a result records, and that repeats it when passed as `rng`."""
    if isinstance(rng, int | numbers.Integral) and 0 <= int(rng) < 2**64:
        return int(rng)
    if rng is None:
        return secrets.randbits(32)
    if isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(2**32))
    raise InputError(
        f"The seed (rng) must be a whole number from 0 to 2**64 - 1 or a Generator, not {rng!r}."
    )


def spawn(seed: int, count: int, stream: int = 0) -> Array:
    """A `uint64` seed for each of `count` runs. Each `stream` is independent of the others."""
    return np.random.SeedSequence(int(seed), spawn_key=(stream,)).generate_state(count, np.uint64)


def batches(values: Array, size: int) -> list[Array]:
    """Consecutive pieces of at most `size`, which must not depend on the number of jobs."""
    size = max(1, size)
    return [values[start : start + size] for start in range(0, len(values), size)]


def available_cores() -> int:
    """The cores that this process may use, which a scheduler may have restricted."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    """Where repeated work runs: on `jobs` threads, or on an executor such as Dask's."""

    jobs: int | None = None
    executor: Executor | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None:
            check_count("jobs", self.jobs)
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise InputError("executor must be a concurrent.futures.Executor or a Dask client.")

    def map(
        self,
        task: Callable[[Shared, Item], Result],
        shared: Shared,
        items: Sequence[Item],
        label: str,
    ) -> Iterator[Result]:
        """Yield `task(shared, item)` in the order of `items`.

        Only a few tasks run ahead of the consumer, so memory does not grow with their number.
        For an executor to pickle it, `task` is a module-level function.
        """
        with self._bar(label, len(items)) as advance, one_blas_thread:
            for result in self._results(task, shared, items):
                advance()
                yield result

    def _results(self, task: Any, shared: Any, items: Sequence[Any]) -> Iterator[Any]:
        jobs = min(self.jobs or available_cores(), len(items))
        if self.executor is not None:
            submit, shared, slots = _connect(self.executor, shared)
            yield from _ordered(lambda item: submit(_remote, task, shared, item), items, slots)
        elif jobs <= 1:
            yield from (task(shared, item) for item in items)
        else:
            pool = ThreadPoolExecutor(jobs)
            try:
                yield from _ordered(lambda item: pool.submit(task, shared, item), items, jobs)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)

    @contextlib.contextmanager
    def _bar(self, label: str, total: int) -> Iterator[Callable[[], None]]:
        if not self.progress or total < 2:
            yield lambda: None
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            line = bar.add_task(label, total=total)
            yield lambda: bar.advance(line)


SERIAL = Workers(jobs=1)


def _ordered(submit: Callable[[Any], Any], items: Sequence[Any], slots: int) -> Iterator[Any]:
    waiting = iter(items)
    running = deque(map(submit, islice(waiting, 8 * slots)))
    try:
        while running:
            result = running.popleft().result()
            running.extend(map(submit, islice(waiting, 1)))
            yield result
    finally:
        for future in running:
            future.cancel()


def _connect(executor: Any, shared: Any) -> tuple[Callable[..., Any], Any, int]:
    """How to submit, what to pass for the shared input, and how many tasks can run at once."""
    client = getattr(executor, "_client", executor)
    if not hasattr(client, "scatter"):
        return executor.submit, shared, getattr(executor, "_max_workers", available_cores())
    # A task's result reaches each Dask worker once and, unlike scattered data, outlives a worker.
    held = client.submit(_Parcel(shared), pure=False)
    slots = max(1, sum(client.nthreads().values()))
    return lambda *call: client.submit(*call, pure=False), held, slots


@dataclass(frozen=True)
class _Parcel:
    """Hides its content from Dask, which would search it for futures and rebuild it."""

    content: Any

    def __call__(self) -> Any:
        return self.content


def _remote(task: Callable[[Any, Any], Any], shared: Any, item: Any) -> Any:
    with one_blas_thread:
        return task(shared, item)


class _OneBlasThread:
    """Keeps BLAS from multiplying our threads, and its sums from depending on their number.

    The limit is the whole process's, so it holds until the last of its users leaves.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._libraries: Any = None
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                # Finding the libraries takes milliseconds; NumPy's is loaded by now.
                self._libraries = self._libraries or ThreadpoolController()
                self._limit = self._libraries.limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()
