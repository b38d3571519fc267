"""Each row's held-out prediction, how surprising its target is, and how remote it is."""

from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.evaluation.folds import without_folds
from knn_desktop.engine.evaluation.leave_one_out import LeftOut
from knn_desktop.engine.knn.neighbors import Neighbors
from knn_desktop.engine.knn.predict import class_totals, vote
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Floats, Ints, without_noise
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress, portion, stage
from knn_desktop.engine.uncertainty.calibration_rows import no_blanks, visit_held_out
from knn_desktop.engine.uncertainty.intervals import Residuals
from knn_desktop.engine.uncertainty.remoteness import NEIGHBORS, plain_model, query_distances, row_distances

WIDE_NEIGHBORS, WIDE_SHARE = 20, 0.1
"""A wider vote has this share of a class's probability. It orders the rows that got no vote of their own."""


@dataclass(frozen=True, eq=False)
class RowScores:
    """Arrays have an entry for each row of the table, with NaN where there is none."""

    model: Predictor
    prediction: Floats
    """As cells of the target. A row without a target is predicted like any query."""
    surprise: Floats
    """For a class, −log₂ of its held-out probability; for a value, the error in its neighbors' spreads."""
    remoteness: Floats
    """The mean distance to the five nearest rows, as a multiple of the median row's."""

    @property
    def columns(self) -> tuple[Column, ...]:
        """The three as columns; without a target, only the remoteness."""
        remoteness, target = Column("remoteness", "numeric", self.remoteness), self.model.data.target_column
        if target is None:
            return (remoteness,)
        prediction = replace(target, name="prediction", values=self.prediction, used=True)
        return prediction, Column("surprise", "numeric", self.surprise), remoteness


def row_scores(model: Predictor, progress: Progress = no_progress) -> RowScores:
    data, plain = model.data, plain_model(model)
    if data.by_time is not None:  # a row is remote only if later rows are far from it too
        plain = without_folds(plain)
    if len(plain.known_rows) < 2:
        raise InputError("Rows can be checked once two of them have a target and a known attribute.")
    prediction, surprise, distances, wide = np.full((4, len(data)), np.nan)
    rows = plain.scored_rows

    def keep_wide_share(positions: Ints, neighbors: Neighbors) -> None:
        own = plain.targets[rows[positions]].astype(np.intp)
        votes = neighbors.shares(WIDE_NEIGHBORS) * (1 if neighbors.counts is None else neighbors.counts)
        totals = class_totals(neighbors, votes, len(plain.classes))
        # One more vote, shared evenly, keeps the probability above 0.
        wide[rows[positions]] = (totals[own, np.arange(len(own))] + 1 / len(totals)) / (totals.sum(0) + 1)

    wider = (WIDE_NEIGHBORS, keep_wide_share) if data.has_classes else (NEIGHBORS, lambda *_: None)
    distances[rows] = row_distances(plain, rows, data.take(rows), stage(progress, 0, 2), *wider)
    typical = np.nanmedian(distances) or np.nanmean(distances) or 1.0

    if data.has_values:
        known = Residuals.of(model, model.scored_rows, no_blanks(model), stage(progress, 1, 2))
        prediction[known.rows], surprise[known.rows] = known.answers, known.scores
    elif data.has_classes:
        prediction, own = _held_out_classes(model, stage(progress, 1, 2))
        surprise = -np.log2((1 - WIDE_SHARE) * own + WIDE_SHARE * wide) + 0.0

    if data.target_column is not None and len(unlabeled := np.flatnonzero(~data.target_column.known)):
        at_end = portion(progress, 1, 0, 1)
        distances[unlabeled] = query_distances(plain, plain.points_of(unlabeled), at_end)
        prediction[unlabeled] = model.predicted_cells(model.points_of(unlabeled), at_end)
    return RowScores(model, *map(without_noise, (prediction, surprise, distances / typical)))


def _held_out_classes(model: Predictor, progress: Progress) -> tuple[Floats, Floats]:
    """Returns each row's predicted level, and the probability of its own class."""
    rows = model.scored_rows
    levels, shares = np.full((2, len(model.data)), np.nan)

    def keep(block: LeftOut) -> None:
        found, these = vote(block.without_copies, block.settings), rows[block.positions]
        levels[these] = model.levels[found.answers]
        shares[these] = found.probabilities[model.targets[these].astype(np.intp), np.arange(len(these))]

    visit_held_out(model, rows, model.data.take(rows), keep, progress)
    return levels, shares
