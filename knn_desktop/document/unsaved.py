"""How a Project differs from the one that was opened or saved. The history answers for its table."""

from dataclasses import replace

from knn_desktop.document.sources import Origin
from knn_desktop.files.options import Pasted, ReadOptions
from knn_desktop.project import Project

TRANSIENT = ("view", "probe", "pinned")
"""Saved with the rest, but moving them is not a change."""


def choices_differ(now: Project, saved: Project) -> bool:
    others = (name for name in vars(now) if name not in ("data", *TRANSIENT))
    return now.data.target != saved.data.target or any(
        vars(now)[name] != vars(saved)[name] for name in others
    )


def has_work_beyond_trying(now: Project, saved: Project) -> bool:
    """Whether weights, colors or the like differ. Trying another k or metric is not worth a question."""
    new, old = ([(s.weights, s.learned_space, s.dropped) for s in each.panels] for each in (now, saved))
    return (
        any((work in new) != (work in old) for work in new + old)
        or _has_chosen_styles(now, saved)
        or now.former_styles != saved.former_styles
        or (now.queries is not None and _aliases(now) != _aliases(saved))
    )


def has_learned(now: Project) -> bool:
    """Whether anything learned is in force, be it only the best k."""
    return any(settings.has_seen_targets for settings in now.panels)


def is_corrected(origin: Origin | None) -> bool:
    """Whether a file was read in a way that the user chose, which opening it again would not repeat."""
    return origin is not None and origin.options != ReadOptions()


def has_query_work(second: Origin | None) -> bool:
    """Whether the queries were pasted or their reading corrected, so that no file gives them back."""
    return second is not None and (isinstance(second.source, Pasted) or is_corrected(second))


def _aliases(project: Project) -> dict[str, object]:
    """Returns the queries' values that were matched with the table's, by column."""
    return {name: each.aliases for name, each in project.data.conventions.columns.items() if each.aliases}


def _has_chosen_styles(now: Project, saved: Project) -> bool:
    """Whether styles differ, apart from the defaults of a new class or of another target's classes."""
    if now.styles == saved.styles:
        return False
    defaults = replace(saved, data=now.data), Project(now.data)
    return all(now.styles != default.styles for default in defaults)
