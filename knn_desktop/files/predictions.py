"""A file of queries, written again with their predictions."""

from dataclasses import replace
from typing import BinaryIO

import numpy as np

from knn_desktop.engine.arrays import Floats
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.model import Model
from knn_desktop.files.csv_text import spell_numbers, write_columns, write_rows
from knn_desktop.files.decimals import POWERS_OF_TEN
from knn_desktop.files.escape import escape_labels, escape_written
from knn_desktop.files.options import ReadOptions, Source
from knn_desktop.files.reading import naming

MOST_WARNINGS = 20
SAVED_DIGITS = 14


def write_predictions(
    model: Model, source: Source, options: ReadOptions, file: BinaryIO, progress: Progress = unwatched
) -> list[str]:
    """The queries' own cells, then `prediction` and each `p(class)`. Gives the reading's warnings."""
    from knn_desktop.files.names import distinct_names
    from knn_desktop.files.queries import Matching, batches
    from knn_desktop.files.sources import open_grid
    from knn_desktop.files.table import Table

    model.require_target()
    with naming(source):
        table = Table(open_grid(source, replace(options, like=model.data), progress), progress)
        matching = Matching(table, model.data)
        parts = batches(table, matching)
    written = [
        table.top.columns[place].name if table.top.header else name for place, name in matching.names.items()
    ]
    added = ["prediction", *(f"p({name})" for name in model.class_names)]
    # Held back until there are answers, so that a refusal leaves no output.
    header = [[*escape_written(written), *distinct_names([*written, *added])[len(written) :]]]
    warnings: dict[str, None] = {}
    for blocks, contents in parts:
        answers = _answers(model, matching.dataset(contents), lambda _: table.tick())
        write_rows(file, header)
        header, start = [], 0
        for block in blocks:
            table.tick()
            own = [escape_written(block.column(place)) for place in matching.names]
            new = [column[start : start + len(block)] for column in answers]
            spelled = [c.tolist() if c.dtype == object else spell_numbers(c) for c in new]
            write_columns(file, [*own, *spelled])
            start += len(block)
        if len(warnings) < MOST_WARNINGS:
            warnings |= dict.fromkeys(contents.warnings(contents.switches()))
    return [*table.notes, *warnings]


def _answers(model: Model, queries: Dataset, progress: Progress) -> list[np.ndarray]:
    """The columns to add."""
    if not model.data.has_classes:
        values, target = model.predict(queries, progress), model.data[model.data.target or ""]
        if target.kind == "date":
            return [np.array([*map(target.spell, values.tolist())], object)]
        return [without_noise(values)]
    winners, probabilities = model.classify(queries, progress)
    labels = np.array([*escape_labels(model.class_names), ""], object)
    return [labels[winners], *without_noise(probabilities).T]


def without_noise(numbers: Floats) -> Floats:
    """0.6 for the 0.6000000000000001 that summing votes leaves. The very large and small stay as they are."""
    with np.errstate(all="ignore"):
        places = SAVED_DIGITS - 1 - np.floor(np.log10(np.abs(numbers)))
        scales = POWERS_OF_TEN.take(places.astype(np.intp), mode="clip")
        is_exact = (places >= 0) & (places < len(POWERS_OF_TEN))
        return np.where(is_exact, np.round(numbers * scales) / scales, numbers)
