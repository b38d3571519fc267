"""A column at a glance."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from knn_desktop.engine.data.column import TIME_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.wording import counted, listed

BINS = 16
SAMPLE = 20_000
MOST_CLASSES = 12


@dataclass(frozen=True, eq=False)
class Histogram:
    counts: Ints
    """(bins, groups), in a sample if the table is large. The groups are the classes, if there are a few, and
    last the other rows."""
    missing: int
    summary: str
    """The range, or the levels."""

    @classmethod
    def of(cls, column: Column, data: Dataset) -> Histogram:
        rows = np.arange(len(data))
        if len(rows) > SAMPLE:
            rows = np.random.default_rng(0).integers(len(rows), size=SAMPLE)
        rows = rows[~np.isnan(column.values[rows])]
        values, levels = column.values[rows], column.levels
        if levels is None:
            low, high = (edge.reduce(column.values, initial=np.nan) for edge in (np.fmin, np.fmax))
            start, end = column.coordinates_of(np.array([low, high])) / 2
            bins, along = BINS, (column.coordinates_of(values) / 2 - start) / ((end - start) or 1)
            spell = column.spell if column.kind in TIME_KINDS else "{:.6g}".format
            summary = "" if np.isnan(low) else f"{spell(low)} to {spell(high)}"
        else:
            bins, along = min(len(levels), BINS) or 1, (values + 0.5) / max(len(levels), 1)
            summary = listed(levels) if len(levels) <= BINS else counted(len(levels), "value")
        target, classes = data.target_column, len(data.class_names)
        groups = np.zeros(len(rows), np.intp)
        if target is not None and 0 < classes <= MOST_CLASSES:
            groups = np.nan_to_num(target.values[rows], nan=classes).astype(np.intp)
        else:
            classes = 0
        cells = np.minimum(along * bins, bins - 1).astype(np.intp) * (classes + 1) + groups
        counts = np.bincount(cells, minlength=bins * (classes + 1)).reshape(bins, -1)
        return cls(counts, column.missing, summary)
