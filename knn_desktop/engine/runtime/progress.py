"""How long work reports its progress, and is canceled."""

from collections.abc import Callable


class Canceled(Exception):
    """Raised by a Progress callback to stop the work that called it."""


Progress = Callable[[float], None]
"""Long work calls this often with the fraction done. It may raise Canceled."""


def no_progress(fraction: float) -> None:
    """The Progress of work that nobody watches."""


def stage(progress: Progress, number: int, stages: int) -> Progress:
    """The Progress of one of several equal stages, counted from 0."""
    return lambda fraction: progress((number + fraction) / stages)


def portion(progress: Progress, done: int, size: int, total: int) -> Progress:
    """The progress of the `size` items after `done`, as a share of all."""
    return lambda part: progress((done + part * size) / max(total, 1))
