"""An axis's title and ticks, and the view that fits the rows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.column import UNORDERED_KINDS, Column, spell_date, spell_duration
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.log_scale import LogScale
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.project import View
from knn_desktop.wording import truncated

MARGIN = 0.07
FREE_SIDE = 0.6
LONGEST_LABEL = 24
DATE_STEPS = [
    *(("s", n, n / 86400) for n in (1, 5, 15, 60, 300, 900, 3600, 10800, 21600, 43200)),
    *(("D", n, n) for n in (1, 2, 7, 14)),
    *(("M", n, n * 30.4) for n in (1, 3, 6)),
    *(("Y", n, n * 365.2) for n in (1, 2, 5, 10, 20, 50, 100, 500, 1000)),
]
"""numpy's unit, how many of them, and about how many days that is."""
DURATION_STEPS = [
    *(unit * n for unit in (1, 60) for n in (1, 2, 5, 10, 15, 30)),
    *(3600 * n for n in (1, 2, 3, 6, 12)),
]
"""In seconds."""
LOG_LEADS = ((0.12, (1, 2, 5, 3, 7, 1.5)), (0.3, (1, 2, 5)), (0.47, (1, 3)), (math.inf, (1,)))
"""The ticks within each power of ten, after the least gap between them in decades."""
SHORT_STRETCH = 0.6
"""In decades."""
CALENDAR = (-719162, 2932896)
"""The years 1 to 9999, in days."""


@dataclass(frozen=True)
class Axis:
    title: str
    lanes: tuple[str, ...] | None = None
    """The labels at 0, 1, 2, …, if the axis shows levels."""
    kind: str = "numeric"
    """Of the column; dates and durations have ticks of their own."""
    log: LogScale | None = None
    """Positions are then its coordinates, and labels the values that they stand for."""

    @classmethod
    def of(cls, column: Column, positions: Floats) -> Axis:
        lanes = column.levels
        if lanes is not None and column.kind in UNORDERED_KINDS and (positions == len(lanes)).any():
            lanes = (*lanes, "(missing)")
        return cls(
            f"{column.name} (log scale)" if column.log else column.name, lanes, column.kind, column.log
        )

    def for_queries(self, column: Column, positions: Floats) -> Axis:
        """Returns the axis with a label for the last lane, if only queries lie there."""
        lanes = column.levels
        if (
            lanes is None
            or column.kind not in UNORDERED_KINDS
            or self.lanes != lanes
            or len(lanes) not in positions
        ):
            return self
        return replace(self, lanes=(*lanes, "(unknown)"))

    def ticks(self, low: float, high: float, most: int) -> list[tuple[float, str]]:
        """At most about `most` round positions between the edges, with their labels."""
        least_step = (high - low) / max(most, 2)
        if self.lanes is not None:
            stride = math.ceil(min(high - low, len(self.lanes)) / max(most, 2)) or 1
            levels = range(0, len(self.lanes), stride)
            return [
                (level, truncated(self.lanes[level], LONGEST_LABEL))
                for level in levels
                if low <= level <= high
            ]
        if self.log is not None:
            return self._log_ticks(self.log, low, high, most)
        if self.kind == "duration":
            return _duration_ticks(low, high, least_step)
        if self.kind == "date" and CALENDAR[0] < low and high < CALENDAR[1]:
            return _date_ticks(low, high, least_step)
        step, positions = _round_positions(low, high, least_step)
        if len(positions) < 2:  # one tick tells nothing of the scale
            step, positions = _round_positions(low, high, step / 3)
            if len(positions) > max(most, 2) + 1:
                positions = [position for position in positions if round(position / step) % 2 == 0]
        return [(position, spell_number(position, step)) for position in positions]

    def _log_ticks(self, log: LogScale, low: float, high: float, most: int) -> list[tuple[float, str]]:
        """The roundest values that keep their distance; over a short stretch, those of a linear axis."""
        room, ticks = (high - low) / max(most, 2), dict[float, str]()
        first, last = log.values([low, high]).tolist()

        def add(candidates: list[tuple[float, str]]) -> None:
            for value, label in candidates:
                position = float(log.coordinates(value))
                if low <= position <= high and all(abs(position - other) >= 0.7 * room for other in ticks):
                    ticks[position] = label

        if high - low >= SHORT_STRETCH:
            sizes = _round_sizes(log.linear_within, max(abs(first), abs(last)), room, self.kind)
            values = [0.0, *(sign * size for size in sizes for sign in (1, -1))]
            add([(value, _spell_round(value, self.kind)) for value in values])
        if len(ticks) < min(most, 3) and last - first > 1e-11 * abs(last):
            ticks = ticks if high - low >= 2 * SHORT_STRETCH else {}
            add(replace(self, log=None).ticks(first, last, most))
        return sorted(ticks.items())

    def spell(self, position: float, precision: float) -> str:
        if self.log is not None:
            value = float(self.log.values(position))
            return replace(self, log=None).spell(value, float(self.log.step_at(value, precision)))
        if self.lanes is not None:
            return self.lanes[round(position)] if 0 <= round(position) < len(self.lanes) else "(none)"
        if self.kind == "duration":
            return spell_duration(round(position, max(_decimals(precision), 0)), with_hours=False)
        if self.kind == "date":
            return spell_date(round(position) if precision > 0.2 else round(position * 86400) / 86400)
        return spell_number(position, precision)


def spell_number(number: float, precision: float) -> str:
    """The number, with the digits that differences of this size need."""
    decimals = _decimals(precision)
    if number and (decimals > 7 or decimals < -6):
        digits = max(math.floor(math.log10(abs(number))) + decimals, 0)
        return f"{number:.{digits}e}".replace("-", "−")
    return f"{number:z.{max(decimals, 0) if decimals <= 7 else 0}f}".replace("-", "−")


def _decimals(precision: float) -> int:
    return -math.floor(math.log10(precision) + 1e-9)


def _round_positions(low: float, high: float, least_step: float) -> tuple[float, list[float]]:
    power = 10.0 ** math.floor(math.log10(least_step))
    step = power * next(factor for factor in (1, 2, 5, 10, 20) if factor * power >= least_step)
    return step, _multiples(step, low, high)


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _round_sizes(least: float, most: float, room: float, kind: str) -> list[float]:
    """Round numbers from `least` to `most`, the roundest first, for ticks about `room` decades apart."""
    stride = math.ceil(0.7 * room)
    powers = range(math.floor(math.log10(least)), math.floor(math.log10(max(most, least))) + 1)
    leads = next(leads for gap, leads in LOG_LEADS if gap >= 0.7 * room)
    sizes = [lead * 10.0**power for lead in leads for power in powers if power % stride == 0]
    if kind == "duration":
        hours = (3600 * 10.0**power for power in range(powers.stop))
        sizes = [60, *hours, 1, 600, 10, *DURATION_STEPS, *(size for size in sizes if 0.001 <= size < 1)]
    return [size for size in sizes if size >= least]


def _spell_round(value: float, kind: str) -> str:
    if kind == "duration":
        return spell_duration(value, with_hours=False)
    return (f"{value:.0f}" if 10 <= abs(value) < 1e9 else f"{value:g}").replace("-", "−")


def _duration_ticks(low: float, high: float, least_step: float) -> list[tuple[float, str]]:
    least_step *= 1.2  # the labels are wider than a number's
    if least_step <= 0.5:
        step = _round_positions(low, high, max(least_step, 0.001))[0]
    elif least_step <= DURATION_STEPS[-1]:
        step = next(step for step in DURATION_STEPS if step >= least_step)
    else:
        step = 3600 * _round_positions(low / 3600, high / 3600, least_step / 3600)[0]
    positions = _multiples(step, low, high)
    with_hours = any(abs(position) >= 3600 for position in positions)
    return [(position, spell_duration(position, with_hours)) for position in positions]


def _date_ticks(low: float, high: float, least_step: float) -> list[tuple[float, str]]:
    unit, count, _ = next((step for step in DATE_STEPS if step[2] >= 1.5 * least_step), DATE_STEPS[-1])
    first, last = np.array([low * 86400, high * 86400]).astype("M8[s]").astype(f"M8[{unit}]").astype(int)
    moments = np.arange(first // count * count, last + 1, count).astype(f"M8[{unit}]")
    labels = moments.astype("M8[m]") if unit == "s" and count >= 60 else moments
    positions = moments.astype("M8[s]").astype(int) / 86400
    return [
        (position, str(label).replace("T", " "))
        for position, label in zip(positions.tolist(), labels, strict=True)
        if low <= position <= high
    ]


def fitted_view(
    projection: Projection, queries: Dataset | None = None, probe: tuple[float, float] | None = None
) -> View:
    """The view that holds every row and query and the probe, with the aspect at which distances look true."""
    across, up = projection.x, projection.y
    if queries is not None:
        with suppress(InputError):  # queries that no longer suit the table are not drawn
            more_across, more_up, _ = projection.positions_of(queries)
            across, up = np.append(across, more_across), np.append(up, more_up)
    if probe is not None and len(across):
        across, up = np.append(across, probe[0]), np.append(up, probe[1])
    x, y = _edges(across, projection.x_column), _edges(up, projection.y_column)
    if (aspect := _aspect(projection)) is None:
        return View(x, y)
    # Rows on one line leave the other side's length free.
    if len(across) and np.ptp(across) and not np.ptp(up):
        y = _at_least(y, FREE_SIDE * (x[1] - x[0]) * aspect)
    elif len(across) and np.ptp(up) and not np.ptp(across):
        x = _at_least(x, FREE_SIDE * (y[1] - y[0]) / aspect)
    view = View(x, y, aspect)
    return View(x, y) if view.is_sliver and not has_equal_units(projection) else view


def has_equal_units(projection: Projection, settings: Settings | None = None) -> bool:
    """Whether a unit along x counts as much as one along y, so that a Euclidean ball is a circle.

    `settings` are those of a compared panel on the same two attributes.
    """
    columns = projection.x_column, projection.y_column
    if projection.has_one_attribute or any(column.levels is not None for column in columns):
        return False
    if settings is None or projection.axes.are_components:
        return _aspect(projection) == 1
    if settings.scaling_in_use != "none":
        return False
    weights = settings.weights_by_name(projection.model.data)
    across, up = (weights.get(column.name) for column in columns)
    return bool(across) and across == up


def panel_view(view: View, projection: Projection, panels: Sequence[Settings]) -> View:
    """Returns the view as one of the panels shows it: with equal units, if any of them is unscaled.

    Where that would make a sliver of the rows, only the unscaled panels get them.
    """
    if view.aspect is None:
        return view
    equal = replace(view, aspect=1.0)
    if has_equal_units(projection):
        return equal
    if not equal.is_sliver:
        return equal if any(has_equal_units(projection, each) for each in panels) else view
    return replace(view, aspect=_aspect(projection) or 1.0) if view.aspect == 1 else view


def _aspect(projection: Projection) -> float | None:
    if projection.shows_auto:
        return None
    if (stretch := projection.stretch()) is not None:
        return stretch[0] / stretch[1]
    # An attribute with no spread is not measured yet. Unscaled, it will be in its own unit.
    model = projection.map_model
    is_flat = not (len(projection.x) and np.ptp(projection.x) and np.ptp(projection.y))
    return (
        1.0 if is_flat and model.space.numbers.stop == 2 and model.settings.scaling_in_use == "none" else None
    )


def _at_least(edges: tuple[float, float], span: float) -> tuple[float, float]:
    more = max(span - (edges[1] - edges[0]), 0) / 2
    return edges[0] - more, edges[1] + more


def _edges(positions: Floats, column: Column) -> tuple[float, float]:
    if column.levels is not None:
        return positions.min(initial=0) - 0.5, max(len(column.levels) - 1, positions.max(initial=0)) + 0.5
    if not len(positions):
        return 0, 100
    low, high = float(positions.min()), float(positions.max())
    margin = max(MARGIN * (high - low), 1e-12 * abs(low)) if high > low else max(1, 1e-3 * abs(low))
    return low - margin, high + margin
