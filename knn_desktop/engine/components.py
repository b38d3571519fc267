"""The first two principal components of a model's space."""

import numpy as np

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.column import Column
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.model import Model

MANY_DIMENSIONS = 300
"""Past this, an iterative solver for two directions beats a full decomposition."""


class Components:
    def __init__(self, model: Model) -> None:
        self._model = model
        rows = model.coordinates(model.space.rows if len(model.data.labeled) else model.points_of())
        self._center = rows.mean(0) if len(rows) else np.zeros(rows.shape[1])
        rows = rows - self._center
        unit = 2.0 ** np.frexp(np.abs(rows).max(initial=0))[1]  # so that no square underflows
        rows /= unit
        self._directions = _leading_directions(rows)
        variance = float(np.einsum("ij,ij->", rows, rows))
        self._shares = ((rows @ self._directions) ** 2).sum(0) / (variance or 1)
        self._grain = unit * 2.0 ** (np.frexp(np.sqrt(variance / max(len(rows), 1)))[1] - 40)

    def columns(self, points: Points) -> tuple[Column, ...]:
        scores = (self._model.coordinates(points) - self._center) @ self._directions
        # A matrix product can round equal rows differently; they must stay on one spot.
        scores = np.rint(scores / self._grain) * self._grain
        if points.gaps is not None:
            scores[points.gaps.all(0)] = np.nan
        return tuple(
            Column(f"principal component {place + 1} ({share:.0%})", "numeric", scores[:, place].copy())
            for place, share in enumerate(self._shares)
        )


def _leading_directions(rows: Floats) -> Floats:
    """(dimensions, 2), each pointing the way of its largest entry so that the picture does not flip."""
    directions = np.zeros((rows.shape[1], 2))
    if not rows.any():
        return directions
    if min(rows.shape) > MANY_DIMENSIONS:
        from scipy.sparse.linalg import svds

        _, sizes, found = svds(rows, 2, v0=np.random.default_rng(0).random(min(rows.shape)))
        leading = found[np.argsort(-sizes)].T
    elif len(rows) < rows.shape[1]:
        leading = np.linalg.svd(rows, full_matrices=False)[2][:2].T
    else:
        leading = np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :2]
    signs = np.sign(leading[np.abs(leading).argmax(0), range(leading.shape[1])])
    directions[:, : leading.shape[1]] = leading * signs
    return directions
