"""Large work in blocks, on every core. numpy and scipy release the interpreter while they compute."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import numpy as np

from knn_desktop.engine.runtime.progress import Canceled, Progress, no_progress

_limits: list[Any] = []
_limiting = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Holds BLAS to one thread. The limit is process-wide, so the last job to end lifts it.

    Our own threads already fill the cores. And among thousands of small products, its threads wait on each
    other for every one, which on a busy machine can be fifty times slower than one thread.
    """
    with _limiting:
        libraries = _libraries("scipy.linalg" in sys.modules)
        _limits.append(None if _limits else _in_passing(lambda: libraries.limit(limits=1, user_api="blas")))
    try:
        yield
    finally:
        with _limiting:
            if limit := _limits.pop():
                _in_passing(limit.restore_original_limits)


@cache
def _libraries(has_scipy: bool) -> Any:
    """Returns the loaded BLAS libraries. Finding them is slow, and is done again once scipy has its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _in_passing(call: Callable[[], Any]) -> Any:
    """Calls in a thread that then ends: while one that set a limit lives, threadpoolctl ignores others."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(call).result()


Result = TypeVar("Result")
Work = Callable[[slice], Iterable[None] | None]
"""Work that may be long is a generator, and yields wherever it can be stopped."""

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
HEARTBEAT = 0.05
"""Seconds between calls of `progress` while other threads work."""

# glibc hands freed memory back to the system unless it has seen a block this large freed. Every block's
# working arrays would then be mapped and zeroed anew, which takes as long as the arithmetic.
np.empty(30_000_000, np.uint8)

_is_modest = ContextVar("is_modest", default=False)


@contextmanager
def on_one_core() -> Iterator[None]:
    """Keeps work in this thread. It leaves the other cores free, and rests whenever its `progress` does."""
    token = _is_modest.set(True)
    try:
        yield
    finally:
        _is_modest.reset(token)


def in_blocks(
    work: Work, total: int, size: int, progress: Progress = no_progress, threads: int = CORES
) -> None:
    """Calls `work` on slices of at most `size` that cover `total`. Only this thread calls `progress`."""
    size = max(size, 1)
    starts, taking, stopped = iter(range(0, total, size)), threading.Lock(), threading.Event()
    done = 0

    def steps() -> Iterator[None]:
        nonlocal done
        while True:
            with taking:
                start = next(starts, total)
            if start == total:
                return
            stop = min(start + size, total)
            yield from work(slice(start, stop)) or ()
            with taking:
                done += stop - start
            yield

    def assist() -> None:
        try:
            for _ in steps():
                if stopped.is_set():
                    return
        except BaseException:
            stopped.set()
            raise

    if total <= size or threads == 1 or _is_modest.get():
        for _ in steps():
            progress(done / total)
        return
    progress(0)
    with one_blas_thread():
        workers = [in_background(assist) for _ in range(threads)]
        try:
            while wait(workers, HEARTBEAT).not_done:
                progress(done / total)
        finally:
            stopped.set()
    for worker in workers:
        worker.result()
    progress(1)


def in_parallel(tasks: Sequence[Callable[[Progress], Result]], progress: Progress) -> list[Result]:
    """Returns the results of a few long tasks. After a cancel, each stops at its next report."""
    results: dict[int, Result] = {}
    done, stopped, caller = [0.0] * len(tasks), threading.Event(), threading.current_thread()

    def report_all(_: float) -> None:
        progress(sum(done) / len(done))

    def work(one: slice) -> None:
        def report(fraction: float) -> None:
            done[one.start] = fraction
            if stopped.is_set():
                raise Canceled
            if threading.current_thread() is caller:
                report_all(fraction)

        results[one.start] = tasks[one.start](report)
        done[one.start] = 1

    try:
        in_blocks(work, len(tasks), 1, report_all)
    finally:
        stopped.set()
    return [results[number] for number in range(len(tasks))]


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Starts the work in a thread. A long library call cannot be stopped, but its caller can stop waiting."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future


def awaited(future: Future[Result], progress: Progress) -> Result:
    while wait([future], HEARTBEAT).not_done:
        progress(0)
    return future.result()


def cancelable(work: Callable[[Progress], Result], progress: Progress) -> Result:
    """Keeps calling `progress`, however seldom the work reports. Canceled work stops at its next report."""
    done, stopped = 0.0, threading.Event()

    def report(fraction: float) -> None:
        nonlocal done
        done = fraction
        if stopped.is_set():
            raise Canceled

    try:
        result = awaited(in_background(lambda: work(report)), lambda _: progress(done))
    finally:
        stopped.set()
    progress(1)
    return result
