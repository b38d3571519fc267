"""How work is refused or stopped."""

from collections.abc import Callable


class InputError(ValueError):
    """A refusal. Its message is one line that names the cause and, where it can, the cure."""


class Canceled(Exception):
    """Raised by a Progress callback to stop the work that called it."""


Progress = Callable[[float], None]
"""Long work calls this often with the fraction done. It may raise Canceled."""


def unwatched(fraction: float) -> None:
    """The Progress of work that nobody watches."""


def stage(progress: Progress, number: int, stages: int) -> Progress:
    """The Progress of one of several equal stages, counted from 0."""
    return lambda fraction: progress((number + fraction) / stages)


def portion(progress: Progress, done: int, size: int, total: int) -> Progress:
    """The progress of the `size` items after `done`, as a share of all."""
    return lambda part: progress((done + part * size) / max(total, 1))
