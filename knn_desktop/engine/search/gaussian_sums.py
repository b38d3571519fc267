"""Values under a Gaussian kernel over all rows, without a search.

Every query has the same neighbors, so the weights are one matrix product and the normal equations another.
"""

import numpy as np

from knn_desktop.engine.knn import local_fit
from knn_desktop.engine.knn.points import Points
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.knn.training_set import TrainingSet
from knn_desktop.engine.runtime.arrays import Floats, Mask
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.runtime.threads import in_blocks

QUERIES_AT_ONCE = 128
MULTIPLICATIONS_AT_ONCE = 250_000
"""Keeps the weights in the processor's cache, and BLAS from starting threads that would wait on ours."""
MOST_PRODUCTS = 4_000_000
FARTHEST = 300
"""In widths from the origin. Farther, an exponent has too few digits left for its weight."""
SMALLEST_EXPONENT = -500.0
"""Weights are no smaller, since the processor is slow on numbers that nearly underflow."""
WEIGHTLESS = 32
"""In widths: a row so far away has that exponent, and is left out."""
SERIES_TERMS = 40
"""The next is under 10⁻²⁴ for every row."""
SERIES_FLOOR = 1e-9
"""For each row. The series is precise only beside sums that are larger than this."""


def applies(training: TrainingSet, settings: Settings) -> bool:
    """Whether `kernel_fit` can stand in for a search, given values that every row votes on."""
    space = training.space
    if not (
        settings.weighting == "gaussian"
        and space.metric.is_norm
        and space.p == 2
        and not space.metric.whitens
    ):
        return False
    terms = local_fit.count_terms(space.measures.stop, settings.degree)
    return space.measures.stop == len(space.columns) and terms**2 * len(training.rows) <= MOST_PRODUCTS


def kernel_fit(
    sites: TrainingSet, settings: Settings, queries: Points, progress: Progress
) -> tuple[Floats, Mask]:
    """Returns the values, and which of them are sound. The others need the ordinary search."""
    degree = settings.degree
    per_width, stretch = sites.space.factors[:, None] / settings.width, sites.space.stretch[:, None]
    level = sites.target_coordinates.mean()
    rises = sites.target_coordinates - level
    values, sound = np.empty(len(queries)), np.empty(len(queries), bool)
    order = queries.values[0].argsort(kind="stable")

    @np.errstate(all="ignore")
    def fit(block: slice) -> None:
        chosen = order[block]
        # Queries that lie together share an origin, so that the sums about it cancel little.
        origin = queries.values[:, chosen[len(chosen) // 2], None]
        rows, at = (
            (points - origin) * per_width for points in (sites.points.values, queries.values[:, chosen])
        )
        reach = np.abs(at * stretch).sum(0)
        near = np.flatnonzero(np.abs(rows[0]) * stretch[0] < reach.max() + WEIGHTLESS)
        rows = rows[:, near]
        terms = local_fit.terms_of(rows, degree)
        counted = terms if sites.counts is None else terms * sites.counts[near]
        products = np.vstack(list(counted[:, None] * np.vstack([terms, rises[near]])))
        by_series = len(rows) == 1 and len(chosen) > SERIES_TERMS and reach.max() <= 1
        sums = (_sums_by_series if by_series else _sums)(products, rows * stretch, at * stretch)
        found, solved = local_fit.solve_normal_equations(
            sums.reshape(len(terms), -1, len(chosen)),
            local_fit.terms_of(at, degree),
            SERIES_FLOOR * len(rises) * by_series,
        )
        values[chosen], sound[chosen] = level + found, solved & (reach < FARTHEST)

    in_blocks(fit, len(queries), QUERIES_AT_ONCE, progress)
    return sites.values_at(values), sound if queries.gaps is None else sound & ~queries.gaps.any(0)


def _sums(products: Floats, rows: Floats, queries: Floats) -> Floats:
    """(products, queries): each summed over the rows, with weights exp(−‖q − x‖² / 2)."""
    # −‖q − x‖² / 2 = q·x − ‖q‖² / 2 − ‖x‖² / 2
    left = np.vstack([rows, (rows * rows).sum(0) / -2, np.ones(rows.shape[1])]).T
    right = np.vstack([queries, np.ones(queries.shape[1]), (queries * queries).sum(0) / -2])
    may_underflow = 2 * (left[:, -2].min(initial=0) + right[-1].min()) < SMALLEST_EXPONENT
    sums = np.zeros((len(products), queries.shape[1]))
    step = max(MULTIPLICATIONS_AT_ONCE // (QUERIES_AT_ONCE * max(len(products), len(right))), 32)
    for start in range(0, len(left), step):
        exponents = left[start : start + step] @ right
        if may_underflow:
            exponents.clip(SMALLEST_EXPONENT, 0, out=exponents)
        sums += products[:, start : start + step] @ np.exp(exponents, out=exponents)
    return sums


def _sums_by_series(products: Floats, rows: Floats, queries: Floats) -> Floats:
    """The same for one attribute and queries within a width of the origin, with no weight for each pair.

    exp(−(q − x)² / 2) = exp(−q² / 2) Σ qʲ xʲ exp(−x² / 2) / j!, and the sums over x serve every q.
    """
    x, q = rows[0], queries[0]
    moments, term = np.empty((len(products), SERIES_TERMS)), np.exp(x * x / -2)
    for power in range(SERIES_TERMS):
        moments[:, power] = products @ term
        term *= x / (power + 1)
    return moments @ np.vander(q, SERIES_TERMS, increasing=True).T * np.exp(q * q / -2)
