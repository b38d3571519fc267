"""One query, set beside its neighbors."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import conformed
from knn_desktop.engine.data.samples import sample_of
from knn_desktop.engine.distance_terms import (
    DistanceTerms,
    distance_terms,
    nearest_unlike_neighbor,
    vote_shares,
)
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.drawing import Drawing
from knn_desktop.figures.layers.probe import RING, links, ringed_rows, rings
from knn_desktop.figures.layers.queries import query_marks
from knn_desktop.figures.scene import FittedProject
from knn_desktop.files.tables.query_checks import Unseen, unseen_values
from knn_desktop.wording import shown

MOST_CASES = 100
USUAL_ROWS = 200
MARK_SCALE = 1.6


def row_title(data: Dataset, row: int, noun: str = "Row") -> str:
    """Returns the row's name or, if that is only a number, its position."""
    name = data.row_name(row)
    return f"{noun} {row + 1}" if name.isdecimal() else shown(name)


@dataclass(frozen=True, eq=False)
class QueryNeighbors:
    fitted: FittedProject
    query: Dataset
    attributes: list[Column]
    """Those that have weight. The first `given` count: the query has them, with values that rows have.
    After Auto they are in the order of their `usual_terms`."""
    given: int
    vote: Explanation
    rows: Ints
    """The heaviest voters, and then the rival if it is not among them."""
    weights: Floats
    """Each one's share of the vote."""
    rival: int | None
    """The nearest row of another class than the predicted one."""
    breakdown: DistanceTerms
    """Of the given attributes, or of a learned space's axes."""
    usual_terms: Floats | None
    """After Auto, each given attribute's mean term in the distance to any row."""
    marks: Drawing
    unseen: list[Unseen]

    @classmethod
    def of(cls, fitted: FittedProject, query: Dataset, own_row: int | None, progress: Progress) -> Self:
        """Finds the query's neighbors. If it is the table's row `own_row`, that row does not vote."""
        model, data = fitted.projection.model, fitted.projection.model.data
        point = model.space.query_points(query)
        if point.gaps is not None and point.gaps.all():
            raise InputError("Fill in at least one attribute, or click a row on the canvas or in the table.")
        vote = model.explain_point(point, own_row)
        if not len(vote):
            raise InputError("No other row with any of these attributes can be a neighbor.")
        every_weight = vote_shares(vote, model)
        heaviest = np.argsort(-every_weight, kind="stable")[:MOST_CASES]
        rows, weights, rival, answer = vote.rows[heaviest], every_weight[heaviest], None, vote.prediction
        if data.has_classes:
            winner = next(iter(vote.totals))
            rival = nearest_unlike_neighbor(model, point, winner, own_row, progress)
            answer = data.class_names.index(winner)
        if rival is not None and rival not in rows:
            rows, weights = np.append(rows, rival), np.append(weights, every_weight[vote.rows == rival].sum())
        marks = _marks(fitted, query, vote, answer) if own_row is None else ()
        attributes = model.space.in_table_order
        unseen = unseen_values(query, data) if own_row is None else []
        lacks = np.array([np.isnan(conformed(query[column.name], column)[0]) for column in attributes])
        lacks |= [any(column.name == found.name for found in unseen) for column in attributes]
        breakdown, usual, order = distance_terms(model, point, rows), None, np.argsort(lacks, kind="stable")
        if model.settings.is_auto:
            usual = distance_terms(model, point, sample_of(model.voting_rows, USUAL_ROWS)).terms.mean(1)
            lacks = np.isnan(usual)
            order = np.lexsort((-usual, lacks))
        counted = order[: np.count_nonzero(~lacks)]
        if model.settings.is_auto or not model.settings.has_learned_space:
            breakdown, usual = _part_of(breakdown, counted), None if usual is None else usual[counted]
        attributes = [attributes[index] for index in order]
        return cls(
            fitted,
            query,
            attributes,
            len(counted),
            vote,
            rows,
            weights,
            rival,
            breakdown,
            usual,
            marks,
            unseen,
        )


def _marks(fitted: FittedProject, query: Dataset, vote: Explanation, answer: float | None) -> Drawing:
    """Returns rings on the voters and, if the query is drawn, its mark with a line to each."""
    projection, palette = fitted.projection, fitted.palette
    voters = rings(projection, ringed_rows(projection, vote)[:MOST_CASES], replace(RING, opacity=0.45))
    x, y, is_drawn = projection.positions_of(query)
    if not is_drawn[0]:
        return (voters,)
    which = palette.of_targets(np.array([answer], float))
    lines = links(projection, palette, (x[0], y[0]), vote, dashed=True)
    return *lines, voters, *query_marks(x, y, palette.symbols, which, MARK_SCALE)


def _part_of(breakdown: DistanceTerms, attributes: Ints) -> DistanceTerms:
    return replace(
        breakdown,
        columns=[breakdown.columns[index] for index in attributes],
        differences=breakdown.differences[attributes],
        terms=breakdown.terms[attributes],
        shares=breakdown.shares[attributes],
    )
