"""Holding the linear algebra library to one thread.

Our own threads already fill the cores. And among thousands of small products, its threads wait on each other
for every one, which on a busy machine can be fifty times slower than one thread.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

_limits: list[Any] = []
_limiting = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is process-wide, so the last job to end lifts it."""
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
    """Finding them is slow. scipy brings a library of its own, so they are found again once it is loaded."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _in_passing(call: Callable[[], Any]) -> Any:
    """In a thread that then ends: while one that set a limit lives, threadpoolctl ignores all others."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(call).result()
