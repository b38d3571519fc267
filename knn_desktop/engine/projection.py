"""The two coordinates that are drawn, how they are first chosen, and kNN on exactly those."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from knn_desktop.engine.data.column import UNORDERED_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.log_scale import LogScale
from knn_desktop.engine.data.queries import conformed
from knn_desktop.engine.data.samples import sample_of, stratified_sample
from knn_desktop.engine.evaluation.folds import fold_models
from knn_desktop.engine.evaluation.held_out_votes import positive_shares, votes_for
from knn_desktop.engine.evaluation.sampling import scored_sample
from knn_desktop.engine.evaluation.scores import Score, caveat_of, quick_score, score_rows
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.knn.measures import MEASURES
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.auto.map_axes import AutoAxes, has_trend, is_well_spread
from knn_desktop.engine.maps.per_pixel import map_points
from knn_desktop.engine.maps.tiles.geometry import axis_scales
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Mask, unit_of
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress, portion
from knn_desktop.engine.runtime.threads import one_blas_thread

MANY_DIMENSIONS = 300
"""Past this, an iterative solver for two directions beats a full decomposition."""
CELLS_AT_ONCE = 2_000_000
"""Projected together, so that a large table is not copied whole."""


class Components:
    def __init__(self, model: Predictor) -> None:
        self._model = model
        rows = model.coordinates(model.space.rows if len(model.data.labeled) else model.points_of())
        self._center = rows.mean(0) if len(rows) else np.zeros(rows.shape[1])
        rows -= self._center
        largest = max(rows.max(initial=0), -rows.min(initial=0))
        unit = 2.0 ** np.frexp(largest)[1]  # so that no square underflows
        rows /= unit
        self._directions = _leading_directions(rows)
        variance = float(np.einsum("ij,ij->", rows, rows))
        self._shares = ((rows @ self._directions) ** 2).sum(0) / (variance or 1)
        self._grain = unit * 2.0 ** (np.frexp(np.sqrt(variance / max(len(rows), 1)))[1] - 40)

    def columns(self, points: Points, are_queries: bool = False) -> tuple[Column, ...]:
        scores, step = np.empty((len(points), 2)), CELLS_AT_ONCE // max(len(self._center), 1) + 1
        for start in range(0, len(points), step):
            some = slice(start, start + step)
            scores[some] = (self._model.coordinates(points.take(some)) - self._center) @ self._directions
        # A matrix product can round equal rows differently; they must stay on one spot.
        scores = np.rint(scores / self._grain) * self._grain
        if points.gaps is not None:
            scores[points.gaps.all(0)] = np.nan
        return tuple(
            Column(f"principal component {index + 1} ({share:.0%})", "numeric", scores[:, index].copy())
            for index, share in enumerate(self._shares)
        )


def _leading_directions(rows: Floats) -> Floats:
    """Returns the two principal directions as columns, signed so that the picture does not flip."""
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


@dataclass(frozen=True)
class Axes:
    """Two attributes; a table's only attribute, as x; or, with neither, the principal components, or
    after Auto its own axes."""

    x: str | None = None
    y: str | None = None
    by_score: bool = False
    """Whether they were chosen for scoring best, which makes the map's score optimistic."""
    after_auto: bool = False
    """Whether they were chosen with Auto in force, and so are drawn in place of its own axes."""

    @property
    def are_components(self) -> bool:
        return self.x is None

    def shown(self, data: Dataset, settings: Settings) -> Axes:
        """Returns the axes that are drawn. A learned space of more than two attributes has its own."""
        settings = settings.in_force_on(data)
        has_own = settings.has_learned_space and len(data.attributes) > 2
        return Axes() if has_own and not (self.after_auto and settings.is_auto) else self.fitting(data)

    def fitting(self, data: Dataset) -> Axes:
        """These axes if the table can be drawn on them, and else the nearest that it can."""
        names = [column.name for column in data.attributes]
        if self.are_components and len(names) > 1:
            return self
        if len(names) < 2:
            return Axes(names[0] if names else None)
        spare = [name for name in names if name not in (self.x, self.y)]
        x = self.x if self.x in names else spare.pop(0)
        y = self.y if self.y in names and self.y != x else spare.pop(0)
        return self if (x, y) == (self.x, self.y) else Axes(x, y)


class Projection:
    """`model` uses every attribute and makes the predictions; `map_model` uses only those that are drawn."""

    map_model: Predictor

    def __init__(self, model: Predictor, axes: Axes, before: Projection | None = None) -> None:
        """`before` is an earlier projection, whose work is kept where it still holds."""
        data = model.data
        self.model, self.axes = model, axes.shown(data, model.settings)
        if before and before.model.space is model.space and before.axes == self.axes:
            self.components: Components | AutoAxes | None = before.components
            drawn = before.map_model.data
        else:
            kind = AutoAxes if has_trend(model) else Components
            self.components = kind(model) if self.axes.are_components else None
            drawn = self._drawn_table()
        self.is_whole = self.components is None and len(data.attributes) <= 2
        """Whether the map shows the very model that predicts."""
        self.has_map = self.components is None or model.space.metric.has_ball
        """Components are centered and mixed, so they keep no angle at the origin and no mismatch."""

        if drawn is data:
            self.map_model = model
        elif before and before.map_model.data is drawn:
            self.map_model = before.map_model.with_settings(self._map_settings(drawn))
        else:
            self.map_model = Predictor(drawn, self._map_settings(drawn))
        self.x_column = drawn.attributes[0]
        self.y_column = drawn.attributes[1] if len(drawn.attributes) > 1 else _beside(data)
        positions = self._positions(self.x_column.coordinates, self.y_column.coordinates)
        self.x, self.y, self.hollow, self.is_drawn = positions
        """Of every row. One that lacks an axis value is hollow, and one that lacks both is not drawn."""

    def _drawn_table(self) -> Dataset:
        data = self.model.data
        if self.components is not None:
            are_all_labeled = len(data.labeled) == len(data)
            columns = self.components.columns(
                self.model.space.rows if are_all_labeled else self.model.points_of()
            )
            # Auto's y can be the very date that orders the rows.
            roles = [each for each in data.select([]).columns if each.name != columns[1].name]
            return replace(data, columns=(*columns, *roles))
        names = [name for name in (self.axes.x, self.axes.y) if name is not None]
        return data if names == [column.name for column in data.attributes] else data.select(names)

    def _map_settings(self, drawn: Dataset) -> Settings:
        settings = self.model.settings
        if isinstance(self.components, AutoAxes):
            power = self.model.search_space.p
            spreads = self.components.spreads ** (power if power <= 4 else 1)
            weights = {c.name: float(each) or 1.0 for c, each in zip(drawn.attributes, spreads, strict=True)}
            return replace(settings, scaling="zscore", weights=weights, learned_space=None)
        if self.components is not None:
            return replace(settings, scaling="none", weights=None)
        every = settings.weights_by_name(self.model.data)
        weights = {column.name: every[column.name] for column in drawn.attributes}
        return replace(settings, weights=weights if any(weights.values()) else None)

    @property
    def shows_auto(self) -> bool:
        """Whether the axes are made from Auto's trend."""
        return isinstance(self.components, AutoAxes)

    def map_score(self, progress: Progress = no_progress, most_rows: int | None = None) -> Score | None:
        """Returns the score of `map_model`. After Auto, each fold has axes and a map of its own."""
        model = self.model
        if self.components is None or not model.settings.folds:
            return quick_score(self.map_model, progress, most_rows, model)
        rows, done = scored_sample(model, most_rows), 0
        answers, shares = np.empty((2, len(rows)))
        for positions, trained in fold_models(model).parts(rows):
            fold = Projection(trained, self.axes)
            assert fold.components is not None
            held_out = trained.space.table_points(model.data, rows[positions])
            columns = fold.components.columns(held_out, are_queries=True)
            points = fold.map_model.space.table_points(Dataset(columns))
            report = portion(progress, done, len(positions), len(rows))
            answers[positions], probabilities = votes_for(fold.map_model, points, report)
            shares[positions] = positive_shares(model, probabilities)
            done += len(positions)
        score = score_rows(model, rows, answers, shares=shares)
        return replace(score, caveat=caveat_of(model), is_out_of_fold=True)

    @property
    def has_one_attribute(self) -> bool:
        return len(self.map_model.data.attributes) == 1

    @property
    def is_curve(self) -> bool:
        """Values against one attribute, where y is the target."""
        return self.has_one_attribute and self.map_model.data.has_values

    def _positions(self, x: Floats, y: Floats) -> tuple[Floats, Floats, Mask, Mask]:
        x_gaps, y_gaps = _gaps(x, self.x_column), _gaps(y, self.y_column)
        if x_gaps.any():
            x = np.where(x_gaps, self._position_of_gaps(self.x_column), x)
        if y_gaps.any():
            y = np.where(y_gaps, self._position_of_gaps(self.y_column), y)
        if self.has_one_attribute:
            y_gaps = x_gaps
        return x, y, x_gaps ^ y_gaps, ~(x_gaps & y_gaps)

    def _position_of_gaps(self, column: Column) -> float:
        """The mean, where the model puts a missing number; for a category, a lane of its own."""
        if column.kind in UNORDERED_KINDS or (
            column.levels is not None and column.name == self.model.data.target
        ):
            return len(column.levels or ())
        values = column.coordinates[self.model.data.labeled]
        known = values[~np.isnan(values)]
        return float(known.mean()) if len(known) else 0.0

    def positions_of(self, queries: Dataset) -> tuple[Floats, Floats, Mask]:
        """Where rows of another table lie: x, y, and which have any axis value to be drawn by."""
        if self.components is not None:
            points = self.model.space.query_points(queries)
            x, y = (column.coordinates for column in self.components.columns(points, are_queries=True))
        else:
            x, y = (c.coordinates_of(_cells_like(queries, c)) for c in (self.x_column, self.y_column))
        x, y, _, is_drawn = self._positions(x, y)
        return x, y, is_drawn

    def cells_at(self, x: Floats, y: Floats, precision: tuple[float, float] = (0, 0)) -> dict[str, Floats]:
        """The cells, by column, of rows at these positions, which are known to a `precision`."""
        if self.components is not None:
            if self.shows_auto:
                raise InputError(
                    "Points cannot be added or moved on Auto's axes. Edit them in the Table tab."
                )
            raise InputError(
                "Points cannot be added or moved on principal components. Choose two attributes."
            )
        placed = [(self.x_column, self.x_column.cells_at(x, precision[0]))]
        if self.is_curve or not self.has_one_attribute:
            placed.append((self.y_column, self.y_column.cells_at(y, precision[1])))
        return {
            column.name: values
            if column.levels is None
            else np.rint(values).clip(0, len(column.levels) - 1) + 0.0
            for column, values in placed
        }

    def explain(self, x: float, y: float) -> Explanation:
        if not (self.has_map and len(self.map_model.voting_rows)):
            return Explanation()
        return self.map_model.explain_point(map_points(self.map_model, np.array([x]), np.array([y])))

    def stretch(self) -> tuple[float, float] | None:
        """The distance that a unit along x and along y stands for; None if an axis is not measured so."""
        space = self.map_model.space
        if space.numbers.stop != 2:
            return None
        x, y = axis_scales(space).tolist()
        return (x, y) if x > 0 and y > 0 else None


def axis_logs(data: Dataset, settings: Settings, axes: Axes) -> tuple[LogScale | None, LogScale | None]:
    """Returns the logarithmic scale of x and of y, where they have one."""
    axes = axes.shown(data, settings)
    if axes.x is None:
        return None, None
    return data[axes.x].log, (_beside(data) if axes.y is None else data[axes.y]).log


def _beside(data: Dataset) -> Column:
    """What a single attribute is drawn against: the target, or nothing."""
    return data.target_column or Column("", "nominal", np.zeros(len(data)), ("",))


def _gaps(values: Floats, column: Column) -> Mask:
    return ~(values >= 0) if column.kind in UNORDERED_KINDS else np.isnan(values)


def _cells_like(queries: Dataset, column: Column) -> Floats:
    if queries.find(column.name) is None:
        return np.full(len(queries), np.nan if column.name else 0.0)
    return conformed(
        queries[column.name], replace(column, kind="nominal") if column.kind == "text" else column
    )


SAMPLE = 2000
"""Rows on which pairs are scored."""
MOST_CANDIDATES = 14
"""Of more attributes, only those that score best alone are paired."""
COMPONENTS_MARGIN = 0.10


def first_axes(data: Dataset, settings: Settings, progress: Progress = no_progress) -> Axes:
    """The best pair of well-spread numeric attributes, unless the principal components score far better."""
    if len(data.attributes) <= 2:
        names = [column.name for column in data.attributes] or [""]
        return Axes(names[0]).fitting(data)
    sample = _sample(data, settings)
    weights = settings.weights_by_name(data)
    names = [column.name for column in sample.attributes if weights[column.name] and is_well_spread(column)]
    if len(names) < 2 or settings.has_learned_space:
        return Axes()
    if data.target is None:
        return Axes(names[0], names[1])

    model = Predictor(sample, settings)
    if len(names) > MOST_CANDIDATES:
        best = sorted(names, key=lambda name: -_separation(sample[name], model))[:MOST_CANDIDATES]
        names = [name for name in names if name in best]
    pairs = [Axes(x, y, by_score=True) for x, y in combinations(names, 2)]
    scores = []
    with one_blas_thread():  # once, rather than for each search
        for axes in pairs:
            scores.append(_score(Projection(model, axes)))
            progress(len(scores) / len(pairs))
    if _score(Projection(model, Axes())) >= max(scores) + COMPONENTS_MARGIN:
        return Axes(by_score=True)
    return pairs[int(np.argmax(scores))]


def _sample(data: Dataset, settings: Settings) -> Dataset:
    if not MEASURES[settings.score_on(data)].favors_rare:
        return data.take(sample_of(data.labeled, SAMPLE))
    classes = data.require_target().values[data.labeled].astype(np.intp)
    return data.take(stratified_sample(data.labeled, classes, SAMPLE, even=True))


def _score(projection: Projection) -> float:
    """The map's score, as the status bar gives it; for an error, as R² or its like."""
    score = quick_score(projection.map_model, whole=projection.model) if projection.has_map else None
    if score is None:
        return -np.inf
    if score.measure.is_gain:
        return float(np.nan_to_num(score.value))
    return 1 - (score.value / (score.baseline or 1)) ** score.measure.power


def _separation(column: Column, model: Predictor) -> float:
    """1-NN's agreement along one attribute, without a search: how alike the targets of adjacent rows are."""
    shuffled = np.random.default_rng(0).permutation(len(column.values))
    steps = np.diff(model.targets[shuffled[column.values[shuffled].argsort(kind="stable")]])
    return -float(np.mean(steps != 0 if model.data.has_classes else (steps / unit_of(model.targets)) ** 2))
