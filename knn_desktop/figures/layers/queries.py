"""The predictions for a second table, and how they are drawn."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.data.queries import conformed
from knn_desktop.engine.evaluation.predictions import Predictions, predict_queries
from knn_desktop.engine.evaluation.scores import Score
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.figures.drawing import MOST_SYMBOLS, Drawing, Marks, Symbol
from knn_desktop.figures.layers.rows import Palette
from knn_desktop.wording import counted

RIM = Symbol("circle", None, 1.0, filled=False)
"""What tells a query from a row."""
CORE = 0.72
MOST_BOLD_RIMS = 100


@dataclass(frozen=True, eq=False)
class QueryPredictions:
    """The queries' predictions by all the attributes, whichever two are drawn."""

    model: Predictor
    queries: Dataset
    answers: Floats
    """As cells of the table's target; NaN for a query with no known attribute."""
    probabilities: Floats | None
    """(queries, the model's classes)."""
    evaluation: Predictions | None
    """Of the queries that have both a target and a prediction, if any has."""

    @classmethod
    def of(cls, model: Predictor, queries: Dataset, progress: Progress = no_progress) -> Self:
        model.require_target()
        answers, probabilities = predict_queries(model, queries, progress)
        evaluation = Predictions.of_queries(model, queries, answers, probabilities)
        if model.data.has_classes:
            answers = np.append(model.levels, np.nan)[np.nan_to_num(answers, nan=-1).astype(np.intp)]
        return cls(model, queries, answers, probabilities, evaluation)

    @cached_property
    def truth(self) -> Floats | None:
        """The queries' own targets, as `answers`. A class that the table lacks is −1."""
        target = self.model.require_target()
        if self.queries.find(target.name) is None:
            return None
        given = self.queries[target.name]
        truth = conformed(given, target)
        return np.where(np.isnan(truth) & given.known, -1, truth) if self.model.data.has_classes else truth

    @property
    def score(self) -> Score | None:
        return self.evaluation.score if self.evaluation else None

    @property
    def summary(self) -> str:
        """Such as "50 queries; accuracy 94.0% (83.8% to 97.9%)"."""
        parts, score = [counted(len(self.queries), "query", "queries")], self.score
        if score is not None:
            some = f" on {score.rows:,} of them" if score.rows < len(self.queries) else ""
            parts.append(f"{score.name} {score.full_text}{some}")
            parts.append(f"baseline {score.spell(score.baseline)}")
        if empty := int(np.isnan(self.answers).sum()):
            parts.append(f"{empty:,} with no known attribute")
        return "; ".join(parts)

    def marks(self, projection: Projection, palette: Palette) -> Drawing:
        x, y, is_drawn = projection.positions_of(self.queries)
        return query_marks(
            x[is_drawn], y[is_drawn], palette.symbols, palette.of_targets(self.answers[is_drawn])
        )


def query_marks(x: Floats, y: Floats, symbols: tuple[Symbol, ...], which: Ints, size: float = 1.0) -> Drawing:
    """The predicted class's symbol, small, inside a rim of ink. A crowd keeps only the symbols."""
    cores = tuple(replace(symbol, scale=CORE * size) for symbol in symbols)
    if len(x) > MOST_SYMBOLS:
        return (Marks(x, y, cores, which),)
    opacity = 1.0 if len(x) <= MOST_BOLD_RIMS else 0.5
    rims = tuple(replace(RIM, shape=symbol.shape, scale=size, opacity=opacity) for symbol in symbols)
    # Each rim right after its core, so that a query hides those under it as a whole.
    both = np.column_stack([which, which + len(cores)]).ravel()
    return (Marks(x.repeat(2), y.repeat(2), (*cores, *rims), both),)
