"""A report's section on the rows that are likeliest to be mistakes."""

from collections.abc import Iterator

import numpy as np

from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.uncertainty.remoteness import oddest_attribute
from knn_desktop.engine.uncertainty.row_scores import RowScores, row_scores
from knn_desktop.reports.contents.queries import row_name
from knn_desktop.reports.parts import Part, ReportTable, speller
from knn_desktop.wording import counted, quoted

MOST_SURPRISING, MOST_REMOTE = 20, 5


def checked_rows(model: Predictor, progress: Progress) -> list[Part]:
    try:
        scores = row_scores(model, progress)
    except InputError as error:
        return [str(error)]
    return [*_surprising(scores), *_remote(scores)]


def _highest(values: Floats, most: int) -> Ints:
    """Returns the rows with the highest values, of those that have one."""
    return np.argsort(-values, kind="stable")[: min(most, int((~np.isnan(values)).sum()))]


def _surprising(scores: RowScores) -> Iterator[Part]:
    data = scores.model.data
    if (target := data.target_column) is None:
        return
    is_scored = ~np.isnan(scores.surprise)
    differs = is_scored & (scores.prediction != target.values)
    rows = _highest(np.where(differs, scores.surprise, np.nan), MOST_SURPRISING)
    name, checked = quoted(target.name), counted(int(is_scored.sum()), "row")
    if not len(rows):
        yield f"In all {checked}, {name} is what the other rows predict."
        return
    if data.has_classes:
        yield (
            f"In {differs.sum():,} of {checked}, {name} is not what the other rows predict. The likeliest "
            "mistakes come first: each point of surprise halves the probability of the recorded class."
        )
    else:
        yield (
            f"Of {checked}, these have the most surprising {name}. The surprise is the error of the "
            "prediction from the other rows, as a multiple of the neighbors’ spread."
        )
    spell = speller(target)
    lines = [
        (row_name(data, row), spell(target.values[row]), spell(answer), f"{surprise:.2f}")
        for row, answer, surprise in zip(
            rows.tolist(), scores.prediction[rows], scores.surprise[rows], strict=True
        )
    ]
    yield ReportTable([("Row", "Recorded", "Predicted", "Surprise"), *lines])


def _remote(scores: RowScores) -> Iterator[Part]:
    model, rows = scores.model, _highest(scores.remoteness, MOST_REMOTE).tolist()
    if rows:
        lines = [
            (row_name(model.data, row), f"{scores.remoteness[row]:.2f}", _oddest_cell(model, row))
            for row in rows
        ]
        yield "These rows lie farthest from the rest, as a typing error would. The median remoteness is 1."
        yield ReportTable([("Row", "Remoteness", "Differs most in"), *lines])


def _oddest_cell(model: Predictor, row: int) -> str:
    if found := oddest_attribute(model, row):
        column = found[0]
    elif len(model.space.columns) == 1:
        column = model.space.in_table_order[0]
    else:
        return "nothing"
    return f"{column.name} = {speller(column)(column.values[row]) or '?'}"
