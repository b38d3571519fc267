"""Two axes that show Auto's space and keep what it knows of the target. docs/learning.md describes them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from knn_desktop.engine.data.column import NUMBER_KINDS, Column
from knn_desktop.engine.data.samples import sample_of
from knn_desktop.engine.knn.learned.auto_map import GRAIN, TREND
from knn_desktop.engine.knn.learned.space import softmax
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask

FITTED_ROWS = 3000
HEIGHT = 0.5
"""The spread of a y axis that is not the trend, relative to the trend's."""
MOST_GAPS = 0.25
"""The share of its cells that an attribute may lack, and still be the y axis."""
BLEND_MARGIN = 0.05
"""Classes are laid out on a ring if that tells them apart better than two directions do, by this share."""
FEWEST_VALUES = 10
MOST_NAMED, LONGEST_NAME, LONGEST_TITLE = 2, 24, 64

Layout = Callable[[Floats], Floats]
"""From the trend, (rows, dimensions), to positions: (rows, 1 or 2)."""


def is_well_spread(column: Column) -> bool:
    """Whether it has numbers enough to make a good axis."""
    if column.kind not in NUMBER_KINDS:
        return False
    _, counts = np.unique(column.values, return_counts=True, equal_nan=True)
    return len(counts) - bool(column.missing) >= FEWEST_VALUES and 2 * counts.max() < len(column.values)


def has_trend(model: Predictor) -> bool:
    space = model.settings.learned_space
    return bool(space and space.auto and TREND in space.auto.sources and len(model.known_rows) > 1)


class AutoAxes:
    """x is the trend. y is its second direction, if it has one; else the number that matters most, in its own
    units; else a mix of the attributes."""

    def __init__(self, model: Predictor) -> None:
        learned = model.settings.learned_space
        assert learned is not None and learned.auto is not None
        self._model, self._learned, self._auto = model, learned, learned.auto
        self._is_trend: Mask = self._auto.sources == TREND
        rows = sample_of(model.known_rows, FITTED_ROWS)
        terms, targets = self._terms(model.points_of(rows)), model.targets[rows]
        slopes = self._auto.matrix[:, self._is_trend]
        self._layout = _layout(terms @ slopes, targets, model.data.has_classes)
        positions = self._layout(terms @ slopes)
        self._names = [
            self._trend_name(terms, targets, positions, axis) for axis in range(positions.shape[1])
        ]
        self.spreads: Floats = positions.std(0)
        """The standard deviation that each axis has in the map's distance."""
        self._attribute: Column | None = None
        self._mix: Floats | None = None
        if len(self._names) == 1:
            self.spreads = self.spreads * [1, HEIGHT]
            self._choose_y(terms, rows)

    def columns(self, points: Points, are_queries: bool = False) -> tuple[Column, ...]:
        """A query's trend is refitted on the attributes that it has, as when it is predicted."""
        model = self._model
        coordinates = model.located(points).values.T if are_queries else model.coordinates(points)
        positions = self._layout(np.nan_to_num(coordinates[:, self._is_trend]))
        if self._mix is not None:
            blocks = np.array_split(np.arange(len(points)), len(points) // FITTED_ROWS + 1)
            mixed = np.concatenate([self._terms(points.take(block)) @ self._mix for block in blocks])
            positions = np.column_stack([positions, mixed])
        positions = np.rint(positions / GRAIN) * GRAIN  # so that equal rows stay on one spot
        if points.gaps is not None:
            positions[points.gaps.all(0)] = np.nan
        found = [Column(n, "numeric", each.copy()) for n, each in zip(self._names, positions.T, strict=True)]
        if (attribute := self._attribute) is not None:
            index = [column.name for column in model.space.columns].index(attribute.name)
            found.append(
                attribute.with_values(model.space.columns[index].cells_at(points.cells[index].copy()))
            )
        return tuple(found)

    def _terms(self, points: Points) -> Floats:
        return self._auto.basis.terms(self._learned.cells(self._model.space, points)).astype(float)

    def _leading(self, terms: Floats, matrix: Floats) -> list[str]:
        """Returns the attributes, by how much each one's own terms move these coordinates."""
        basis = self._auto.basis
        shares = basis.needs / np.maximum(basis.needs.sum(1, keepdims=True), 1)
        moves = [(terms[:, own > 0] * own[own > 0] @ matrix[own > 0]).var(0).sum() for own in shares.T]
        totals = np.bincount(basis.inputs, moves)
        return [self._learned.inputs[n].name for n in np.argsort(-totals, kind="stable") if totals[n] > 0]

    def _trend_name(self, terms: Floats, targets: Floats, positions: Floats, axis: int) -> str:
        model, along = self._model, positions[:, axis]
        target, slopes = _short(str(model.data.target)), self._auto.matrix[:, self._is_trend]
        direction = np.linalg.lstsq(_centered(terms @ slopes), _centered(along[:, None]))[0]
        names = self._leading(terms, slopes @ direction)
        if not model.data.has_classes:
            return _titled(f"trend of {target}", names)
        classes, centers = _centroids(along[:, None], targets)
        ends = classes[[centers.argmin(), centers.argmax()]].astype(np.intp)
        low, high = (_short(model.class_names[end]) for end in ends)
        subject = f"trend {axis + 1}" if positions.shape[1] > 1 else f"trend of {target}"
        return _titled(f"{subject}: {low} to {high}", names)

    def _choose_y(self, terms: Floats, rows: Ints) -> None:
        for name in self._leading(terms, self._auto.matrix):
            column = self._model.data[name]
            some = column.take(rows)
            if some.missing <= MOST_GAPS * len(rows) and is_well_spread(some.take(some.known)):
                self._attribute = column.with_log() if column.suggests_log else column
                return
        owners = self._auto.basis.owners
        own = _centered(terms[:, : len(owners)])
        trend = _centered(terms @ self._auto.matrix[:, self._is_trend])
        rest = own - trend @ np.linalg.lstsq(trend, own)[0]
        self._mix = np.zeros(terms.shape[1])
        self._mix[: len(owners)] = _directions(rest)[:, 0]
        names = self._leading(terms, self._mix[:, None])
        self._names.append(_titled("a mix of attributes", names))


def _layout(trend: Floats, targets: Floats, has_classes: bool) -> Layout:
    """Returns the trend's leading directions or, where those would heap classes together, a blend."""
    center, directions = trend.mean(0), _directions(_centered(trend))[:, :2]
    if directions.shape[1] == 1 and (_centered(trend) @ directions)[:, 0] @ (targets - targets.mean()) < 0:
        directions = -directions

    def linear(some: Floats) -> Floats:
        return (some - center) @ directions

    if not has_classes or directions.shape[1] == 1 or len(np.unique(targets)) <= 3:
        return linear
    blend = _blend(trend, targets)
    gain = _separated(blend(trend), targets) - _separated(linear(trend), targets)
    return blend if gain > BLEND_MARGIN else linear


def _blend(trend: Floats, targets: Floats) -> Layout:
    """Gives each class a place on a ring, like classes side by side. A row lies at the mean of those places,
    weighted by how near its trend is to each class's centroid."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    classes, centroids = _centroids(trend, targets)
    scatter = ((trend - centroids[classes.searchsorted(targets)]) ** 2).sum(1).mean()
    spacing = np.median(np.sort(((centroids[:, None] - centroids) ** 2).sum(2))[:, 1])
    softness = max(2 * scatter, spacing / 4, GRAIN)  # or each class would shrink to a dot
    angles = np.argsort(leaves_list(linkage(centroids, "average"))) * 2 * np.pi / len(classes)
    places = np.column_stack([np.cos(angles), np.sin(angles)]) * 1.5 * np.sqrt(trend.var(0).sum())

    def blend(some: Floats) -> Floats:
        blocks = np.array_split(some, len(some) // FITTED_ROWS + 1)
        return np.vstack([softmax(_nearness(each, centroids) / softness) @ places for each in blocks])

    return blend


def _nearness(points: Floats, centroids: Floats) -> Floats:
    """Returns minus the squared distances, (points, centroids), up to a constant for each point."""
    return 2 * points @ centroids.T - (centroids**2).sum(1)


def _separated(positions: Floats, targets: Floats) -> float:
    """Returns the share of the rows that are nearest to their own class's centroid."""
    classes, centroids = _centroids(positions, targets)
    return float((classes[_nearness(positions, centroids).argmax(1)] == targets).mean())


def _centroids(points: Floats, targets: Floats) -> tuple[Floats, Floats]:
    classes = np.unique(targets)
    return classes, np.array([points[targets == each].mean(0) for each in classes])


def _directions(centered: Floats) -> Floats:
    """Returns the principal directions as columns, each pointing the way of its largest entry."""
    found = np.linalg.eigh(centered.T @ centered)[1][:, ::-1]
    return found * np.sign(found[np.abs(found).argmax(0), range(len(found))])


def _centered(values: Floats) -> Floats:
    return values - values.mean(0)


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"


def _titled(subject: str, attributes: list[str]) -> str:
    """Returns an axis's title, with as many of its leading attributes as fit."""
    names = [*map(_short, attributes[:MOST_NAMED])]
    titles = (f"{subject} (mostly {', '.join(names[:count])})" for count in range(len(names), 0, -1))
    return next((title for title in titles if len(title) <= LONGEST_TITLE), subject)
