"""Auto's steps in order, on plain arrays: the terms, the trend, the weights, and the vote."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import count

import numpy as np

from knn_desktop.engine.knn.learned.auto_map import TREND, AutoMap, Basis
from knn_desktop.engine.learning.auto.attributes import (
    FOLDS,
    LEADING,
    choose_attributes,
    informative_gaps,
    target_encodings,
)
from knn_desktop.engine.learning.auto.trend import Trend, effects, learn_trend, standardized
from knn_desktop.engine.learning.auto.weights import VotingSample, choose_vote, learn_weights
from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask
from knn_desktop.engine.runtime.progress import Progress, portion

MOST_VOTERS = 8000
MOST_OUTPUTS = 32
"""More classes get random codes of this length, whose squared errors are about those of one-hot ones."""


def fit_auto(
    X: Floats,
    nominal: Mask,
    y: np.ndarray,
    has_classes: bool,
    groups: Ints,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[AutoMap, int, float] | None:
    """Returns the map, k and the width; None if there is nothing to learn from.

    `X` is (rows, inputs), in random order. Rows of one group are held out together.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    if np.ptp(y) == 0 or groups.max() == 0:
        return None
    if has_classes:
        y = np.unique(y, return_inverse=True)[1]
    classes = int(y.max()) + 1 if has_classes else 0
    Y = _class_codes(classes, rng)[y] if has_classes else standardized(y)
    folds, inputs = rng.permutation(groups.max() + 1)[groups] % FOLDS, X.shape[1]
    encodings = list(target_encodings(X, nominal, Y[:, : 1 if classes == 2 else 4], folds))
    X = np.column_stack([X, *(values for _, _, values in encodings)])
    nominal = np.r_[nominal, np.zeros(len(encodings), bool)]
    if not (attributes := choose_attributes(X, nominal, Y, portion(progress, 0, 1, 10))):
        return None

    cells = {each.input: X[:, each.input].copy() for each in attributes}
    tick = _ticker(portion(progress, 1, 4, 10))
    basis, trend = learn_trend(cells, Basis(attributes), y, Y, classes, folds, tick)
    held_out = trend.out_of_fold(folds)
    trend_unit = np.sqrt(held_out.var(0).sum()) + 0.05
    matrix, blocks, sources = _coordinates(trend, basis, trend_unit)

    voters = slice(MOST_VOTERS)
    terms = basis.terms({number: values[voters] for number, values in cells.items()})
    rows = terms @ matrix
    queries = np.c_[rows[:, sources != TREND], held_out[voters] / trend_unit]
    sample = VotingSample.of(queries, rows, Y[voters], groups[voters])
    weights = learn_weights(sample, blocks, rng, portion(progress, 5, 4, 10))
    k, width = choose_vote(sample, weights, portion(progress, 9, 1, 10))

    gaps, surprise = basis.gaps(cells)
    origins = np.array([*range(inputs), *(source for source, _, _ in encodings), TREND])
    lookups = {inputs + number: lookup for number, (_, lookup, _) in enumerate(encodings)}
    found = AutoMap(
        basis=_with_lookups(basis, origins, lookups),
        matrix=np.ascontiguousarray((matrix * np.sqrt(weights))[:, weights > 0]),
        sources=origins[sources[weights > 0]],
        mean=terms.mean(0, dtype=float),
        precision=_precision(terms),
        usual_surprise=float(np.quantile(np.where(np.isinf(surprise), 0, surprise), 0.99)) + 1e-6,
        informative=informative_gaps(gaps, Y),
    )
    return found, k, width


def _coordinates(trend: Trend, basis: Basis, trend_unit: float) -> tuple[Floats, Ints, Ints]:
    """Returns the map from the terms to the coordinates, and each coordinate's block and source."""
    # The kernel regression's slopes are in the basis's heights.
    slopes = np.r_[trend.slopes[: -len(basis.centers)], [[1]]] if len(basis.centers) else trend.slopes
    parts = [*_attribute_coordinates(trend, basis), (TREND, slopes / trend_unit)]
    blocks = np.repeat(np.arange(len(parts)), [each.shape[1] for _, each in parts])
    return np.hstack([each for _, each in parts]), blocks, np.array([source for source, _ in parts])[blocks]


def _with_lookups(basis: Basis, origins: Ints, lookups: dict[int, Floats]) -> Basis:
    """Returns the basis on the table's own inputs. A category's mean target is looked up from here on."""
    attributes = tuple(
        replace(each, input=int(origins[each.input]), lookup=lookups.get(each.input, each.lookup))
        for each in basis.attributes
    )
    return replace(basis, attributes=attributes)


def _precision(terms: np.ndarray) -> Floats:
    """Returns the inverse of the terms' covariance, with a small ridge."""
    ridge = (2 / len(terms) + 1e-5) * np.eye(terms.shape[1])
    return np.linalg.inv(np.cov(terms.T) + ridge).astype(float)


def _class_codes(classes: int, rng: np.random.Generator) -> Floats:
    """Returns (classes, outputs): one-hot, or random for many classes."""
    codes = rng.normal(0, MOST_OUTPUTS**-0.5, (classes, MOST_OUTPUTS))
    return np.eye(classes) if classes <= MOST_OUTPUTS else codes


def _ticker(progress: Progress) -> Callable[[], None]:
    """Returns a function to call at each step of work whose number of steps is not known."""
    steps = count()
    return lambda: progress(1 - 0.98 ** next(steps))


def _attribute_coordinates(trend: Trend, basis: Basis) -> list[tuple[int, np.ndarray]]:
    """Returns the strongest attributes' coordinates, in blocks that share a weight: the input, and the map
    from the terms."""
    found, identity = [], np.eye(len(basis.needs))
    for index in np.argsort(-effects(trend, basis))[:LEADING]:
        attribute, own = basis.attributes[index], np.flatnonzero(basis.owners == index)
        body = own[:-1] if attribute.gap_rate else own
        maps = [identity[:, own[-1:]]] if attribute.gap_rate else []
        if len(attribute.knots):
            maps += [identity[:, body[:1]], identity[:, body[1:2]]]
        elif len(body):
            maps.append(identity[:, body[:16]])
        found += [(attribute.input, each) for each in maps]
    return found
