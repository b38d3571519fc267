"""What the distance matrix shows: whether it is a metric, and whether near still differs from far."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.data.samples import sample_of
from knn_desktop.engine.knn.decision import TIE
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError

MOST_ROWS = 200
"""A larger table is sampled, since every triple of rows is checked."""


@dataclass(frozen=True)
class Property:
    name: str
    rule: str
    broken_by: str = ""
    """The worst case, in words; empty if it holds."""


@dataclass(frozen=True, eq=False)
class Concentration:
    relative: Floats
    """Each pair's distance over the mean distance."""
    contrast: float
    """A row's distance to its nearest over that to its farthest, on average."""


def metric_properties(model: Predictor) -> list[Property]:
    rows = _some_rows(model)
    d, names = model.distances(rows), [model.data.row_name(row) for row in rows.tolist()]
    cells = np.nan_to_num(model.points_of(rows).values, nan=np.inf)
    differ = np.array([(cells != cells[:, [index]]).any(0) for index in range(len(rows))])

    def stated(i: int, j: int) -> str:
        return f"d({names[i]}, {names[j]}) = {d[i, j]:.3g}"

    def worst(excess: Floats) -> tuple[int, int] | None:
        i, j = divmod(int(excess.argmax()), len(rows))
        return (i, j) if excess[i, j] > 0 else None

    detours = np.array([(row[:, None] + d).min(0) for row in d])
    negative, merged = worst(-d), worst((differ & (d == 0)) * 1.0)
    lopsided, longer = worst(d * (1 - TIE) - d.T), worst(d * (1 - TIE) - detours)
    shortcut = ""
    if longer:
        i, j = longer
        via = int((d[i] + d[:, j]).argmin())
        shortcut = f"{stated(i, j)} > {d[i, via]:.3g} + {d[via, j]:.3g}, via {names[via]}"
    return [
        Property("Non-negativity", "d(a, b) ≥ 0", stated(*negative) if negative else ""),
        Property(
            "Identity", "d(a, b) = 0 only if a = b", f"{stated(*merged)}, yet they differ" if merged else ""
        ),
        Property(
            "Symmetry",
            "d(a, b) = d(b, a)",
            f"{stated(*lopsided)}, but {stated(*lopsided[::-1])}" if lopsided else "",
        ),
        Property("Triangle inequality", "d(a, c) ≤ d(a, b) + d(b, c)", shortcut),
    ]


def concentration(model: Predictor) -> Concentration:
    d = model.distances(_some_rows(model))
    if not d.max(1).all():
        raise InputError("The rows are all at distance 0 from one another.")
    others = d[~np.eye(len(d), dtype=bool)].reshape(len(d), -1)
    return Concentration(others.ravel() / others.mean(), float((others.min(1) / others.max(1)).mean()))


def _some_rows(model: Predictor) -> Ints:
    if len(model.data) < 2:
        raise InputError("There are no distances until there are two rows.")
    return sample_of(np.arange(len(model.data)), MOST_ROWS)
