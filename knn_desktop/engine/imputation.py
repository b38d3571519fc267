"""Fills a table's gaps from each row's neighbors. The target takes no part."""

from dataclasses import replace

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.settings import DISTANCE_SETTINGS, Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.arrays import Floats, without_noise
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage

COPIED_SETTINGS = (*DISTANCE_SETTINGS, "k", "weighting", "width")


def fillable(data: Dataset) -> list[Column]:
    """Returns the attributes that have both gaps and values. Texts and the like have nothing to vote on."""
    return [
        column
        for column in data.attributes
        if column.kind != "text"
        and len(column.levels or ()) <= limits.CLASSES.most
        and 0 < column.missing < len(data)
    ]


def fill_gaps(data: Dataset, settings: Settings | None = None, progress: Progress = no_progress) -> Dataset:
    """Returns the table with each gap predicted by kNN on the other attributes, from the rows that have a
    value there. Whatever the settings learned from the target is set aside."""
    own = (settings or Settings()).in_force_on(data).unlearned()
    weights, columns = own.weights_by_name(data), fillable(data)
    plain = Settings(**{name: getattr(own, name) for name in COPIED_SETTINGS})
    filled = data
    for number, column in enumerate(columns):
        others = {name: weight for name, weight in weights.items() if weight and name != column.name}
        table = Dataset((*(data[name] for name in others), column), column.name)
        cells = _predicted(table, replace(plain, weights=others), stage(progress, number, len(columns)))
        filled = filled.with_cells(column.name, np.flatnonzero(~column.known), cells)
    return filled


def _predicted(table: Dataset, settings: Settings, progress: Progress) -> Floats:
    """The cells for the rows that lack the table's target; its mean or mode where no row is a neighbor."""
    column = table.require_target()
    gaps, known = np.flatnonzero(~column.known), column.values[column.known]
    mean = column.cells_at(column.coordinates_of(known).mean(keepdims=True))[0]
    cells = np.full(len(gaps), float(table.class_sizes.argmax() if table.has_classes else mean))
    if table.attributes and len((model := Predictor(table, settings)).voting_rows):
        predicted = model.predicted_cells(model.points_of(gaps), progress)
        cells = np.where(np.isnan(predicted), cells, predicted)
    has_whole_days = column.kind == "date" and not (known % 1).any()
    return cells.round() if has_whole_days else without_noise(cells)
