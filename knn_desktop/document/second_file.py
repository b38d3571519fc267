"""A second file, predicted by the open table."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from knn_desktop.document.origin import Origin
from knn_desktop.engine.column import NUMBER_KINDS, Column
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.model import Model
from knn_desktop.figures.forecast import Forecast
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.names import distinct_names
from knn_desktop.files.predictions import without_noise
from knn_desktop.files.writing import write_predictions, write_table


def can_predict(data: Dataset, other: Dataset) -> bool:
    """Whether a table that was read on its own has the attributes of this one."""
    if data.target is None or not len(data.labeled) or not data.attributes:
        return False
    if other.names != distinct_names([""] * len(other.columns)):
        return all(other.find(column.name) is not None for column in data.attributes)
    # Without a header, only the number of columns and what they hold can tell.
    layouts = (data.columns, [column for column in data.columns if column.name != data.target])
    return data.names == distinct_names([""] * len(data.columns)) and any(
        len(layout) == len(other.columns) and all(map(_are_alike, layout, other.columns))
        for layout in layouts
    )


def _are_alike(column: Column, other: Column) -> bool:
    if column.kind == "id" or not other.known.any():
        return True
    if column.kind in NUMBER_KINDS:
        return other.levels in (None, ("0", "1"))
    return other.levels is None or not {*(column.levels or ())}.isdisjoint(other.levels)


def save_predictions(
    model: Model, queries: Dataset, origin: Origin | None, path: Path, progress: Progress
) -> None:
    """With the cells as they are written in their origin; without one, as they were read."""
    if origin is not None:
        with atomic_write(path) as file:
            write_predictions(model, origin.source, origin.options, file, progress)
        return
    forecast = Forecast.of(model, queries, progress)
    target = model.data[model.data.target or ""]
    answers = without_noise(forecast.answers) if target.kind == "numeric" else forecast.answers
    added = [replace(target, name="prediction", values=answers)]
    if forecast.probabilities is not None:
        shares = zip(model.class_names, forecast.probabilities.T, strict=True)
        added += [Column(f"p({name})", "numeric", without_noise(values)) for name, values in shares]
    columns = [*queries.columns, *added]
    names = distinct_names([column.name for column in columns])
    write_table(
        Dataset(tuple(replace(c, name=n) for c, n in zip(columns, names, strict=True))), path, progress
    )
