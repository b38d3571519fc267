"""Auto's steps in order, on plain arrays: the terms, the trend, the weights, and the vote."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

import numpy as np

from knn_desktop.engine.knn.learned.auto_map import (
    TREND,
    AutoMap,
    Basis,
)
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
    groups, classes = np.unique(groups, return_inverse=True)[1], 0
    if np.ptp(y) == 0 or groups.max() == 0:
        return None
    if has_classes:
        y = np.unique(y, return_inverse=True)[1]
        classes = int(y.max()) + 1
        codes = rng.normal(0, MOST_OUTPUTS**-0.5, (classes, MOST_OUTPUTS))
        Y = (np.eye(classes) if classes <= MOST_OUTPUTS else codes)[y]
    else:
        Y = standardized(y)
    folds, inputs = rng.permutation(groups.max() + 1)[groups] % FOLDS, X.shape[1]
    encodings = list(target_encodings(X, nominal, Y[:, : 1 if classes == 2 else 4], folds))
    X = np.column_stack([X, *(values for _, _, values in encodings)])
    nominal = np.r_[nominal, np.zeros(len(encodings), bool)]
    if not (attributes := choose_attributes(X, nominal, Y, portion(progress, 0, 1, 10))):
        return None

    cells, ticks, report = (
        {each.input: X[:, each.input].copy() for each in attributes},
        count(),
        portion(progress, 1, 4, 10),
    )
    basis, trend = learn_trend(
        cells, Basis(attributes), y, Y, classes, folds, lambda: report(1 - 0.98 ** next(ticks))
    )
    held_out = trend.out_of_fold(folds)
    size = np.sqrt(held_out.var(0).sum()) + 0.05
    # The kernel regression's slopes are in the basis's heights.
    slopes = trend.slopes if has_classes else np.r_[trend.slopes[: -len(basis.centers)], [[1]]]
    parts = [*_attribute_coordinates(trend, basis), (TREND, slopes / size)]
    matrix = np.hstack([each for _, each in parts])
    blocks = np.repeat(np.arange(len(parts)), [each.shape[1] for _, each in parts])
    sources = np.array([source for source, _ in parts])[blocks]

    terms = basis.terms({number: values[:MOST_VOTERS] for number, values in cells.items()})
    rows = terms @ matrix
    queries, center = np.c_[rows[:, sources != TREND], held_out[:MOST_VOTERS] / size], rows.mean(0)
    queries, rows = (queries - center).astype(np.float32), (rows - center).astype(np.float32)
    sample = VotingSample(queries, rows, Y[:MOST_VOTERS].astype(np.float32), groups[:MOST_VOTERS])
    weights = learn_weights(sample, blocks, rng, portion(progress, 5, 4, 10))
    k, width = choose_vote(sample, weights, portion(progress, 9, 1, 10))

    precision = np.linalg.inv(np.cov(terms.T) + (2 / len(terms) + 1e-5) * np.eye(terms.shape[1]))
    gaps, surprise = basis.gaps(cells)
    usual = float(np.quantile(np.where(np.isinf(surprise), 0, surprise), 0.99)) + 1e-6
    # A category's mean target was a column of its own; from here on it is looked up.
    origins = np.array([*range(inputs), *(source for source, _, _ in encodings), TREND])
    lookups = {inputs + number: lookup for number, (_, lookup, _) in enumerate(encodings)}
    attributes = tuple(
        replace(each, input=int(origins[each.input]), lookup=lookups.get(each.input, each.lookup))
        for each in attributes
    )
    found = AutoMap(
        replace(basis, attributes=attributes),
        np.ascontiguousarray((matrix * np.sqrt(weights))[:, weights > 0]),
        origins[sources[weights > 0]],
        terms.mean(0, dtype=float),
        precision.astype(float),
        usual,
        informative_gaps(gaps, Y),
    )
    return found, k, width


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
