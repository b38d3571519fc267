"""One query, set beside its neighbors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import conformed
from knn_desktop.engine.distance_terms import DistanceTerms, distance_terms, nearest_unlike_neighbor
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figures.drawing import Drawing
from knn_desktop.figures.layers.probe import RING, links, rings
from knn_desktop.figures.layers.queries import query_marks
from knn_desktop.figures.scene import FittedProject
from knn_desktop.files.tables.query_checks import Unseen, unseen_values
from knn_desktop.wording import shown

MOST_CASES = 100
MARK_SCALE = 1.6


def row_title(data: Dataset, row: int, noun: str = "Row") -> str:
    """Returns the row's name or, if that is only a number, its position."""
    name = data.row_name(row)
    return f"{noun} {row + 1}" if name.isdecimal() else shown(name)


def typed_query(attributes: Sequence[Column], texts: Mapping[str, str]) -> Dataset:
    """Returns a table of one row, from the texts by attribute. Those not given are missing."""
    cells = ((like, [texts.get(like.name, "")]) for like in attributes)
    return Dataset(
        tuple(
            replace(like, values=like.parse_all(text))
            if like.levels is None
            else Column.of_labels(like.name, text)
            for like, text in cells
        )
    )


@dataclass(frozen=True, eq=False)
class QueryNeighbors:
    fitted: FittedProject
    query: Dataset
    attributes: list[Column]
    """Those that have weight. The first `given` count: the query has them, with values that rows have."""
    given: int
    vote: Explanation
    rows: Ints
    """The nearest voters, and then the rival if it is not among them."""
    rival: int | None
    """The nearest row of another class than the predicted one."""
    working: DistanceTerms
    """Of the given attributes, or of a learned space's axes."""
    marks: Drawing
    unseen: list[Unseen]

    @classmethod
    def of(
        cls, fitted: FittedProject, query: Dataset, own_row: int | None, progress: Progress
    ) -> QueryNeighbors:
        """Finds the query's neighbors. If it is the table's row `own_row`, that row does not vote."""
        projection, palette = fitted.projection, fitted.palette
        model, data = projection.model, projection.model.data
        point = model.space.query_points(query)
        if point.gaps is not None and point.gaps.all():
            raise InputError("Fill in at least one attribute, or click a row on the canvas or in the table.")
        vote = model.explain_point(point, own_row)
        if not len(vote):
            raise InputError("No other row with any of these attributes can be a neighbor.")
        rows, rival, answer = vote.rows[:MOST_CASES], None, vote.prediction
        if data.has_classes:
            winner = next(iter(vote.totals))
            rival = nearest_unlike_neighbor(model, point, winner, own_row, progress)
            answer = data.class_names.index(winner)
        if rival is not None and rival not in rows:
            rows = np.append(rows, rival)
        marks: Drawing = ()
        if own_row is None:
            x, y, is_drawn = projection.positions_of(query)
            marks = (rings(projection, vote.rows[:MOST_CASES], replace(RING, opacity=0.45)),)
            if is_drawn[0]:
                which = palette.of_targets(np.array([answer], float))
                lines = links(projection, palette, (x[0], y[0]), vote, dashed=True)
                marks = (*lines, *marks, *query_marks(x, y, palette.symbols, which, MARK_SCALE))
        attributes = [data.attributes[index] for index in np.sort(model.space.order)]
        unseen = unseen_values(query, data) if own_row is None else []
        lacks = np.array([np.isnan(conformed(query[column.name], column)[0]) for column in attributes])
        lacks |= [any(column.name == found.name for found in unseen) for column in attributes]
        attributes = [attributes[index] for index in np.argsort(lacks, kind="stable")]
        working = distance_terms(model, point, rows)
        if not model.settings.has_learned_space:
            working = _part_of(working, np.flatnonzero(~lacks))
        return cls(fitted, query, attributes, int((~lacks).sum()), vote, rows, rival, working, marks, unseen)


def _part_of(working: DistanceTerms, attributes: Ints) -> DistanceTerms:
    return replace(
        working,
        columns=[working.columns[index] for index in attributes],
        differences=working.differences[attributes],
        terms=working.terms[attributes],
        shares=working.shares[attributes],
    )
