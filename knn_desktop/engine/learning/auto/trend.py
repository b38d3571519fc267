"""The trend: a penalized regression of the target on the terms, with the interactions that it needs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, eigh, lapack
from scipy.special import expit

from knn_desktop.engine.knn.learned.auto_map import INTERCEPT, LINE, PRODUCT, RADIAL, Basis, Cells
from knn_desktop.engine.learning.auto.attributes import LEADING
from knn_desktop.engine.runtime.arrays import Ints, Mask

MOST_LOGISTIC = 10
"""With more classes, the trend is least squares on their indicators."""
FIRST_VARIANCES = np.array([1e4, 0.05, 0.02, 0.05, 0.05, 0.1])
"""Of the slopes, by kind of term."""
RADIAL_ATTRIBUTES, CENTERS = 12, 200
PRODUCT_ROUNDS, CANDIDATE_PRODUCTS = 3, 150


class Trend:
    """A ridge regression, or a logistic one for each output. Each block of terms has its own penalty,
    which is set by maximizing the evidence (MacKay's updates) and drawn toward that of the other blocks of
    its kind."""

    def __init__(self, Y: np.ndarray, logistic: bool, tick: Callable[[], None]) -> None:
        self.targets, self.logistic, self.tick = Y.astype(np.float32), logistic, tick
        self.noise = 0.3
        """The variance of the residuals, for least squares."""
        self.terms = np.ones((len(Y), 1), np.float32)
        self.blocks, self.kinds = np.zeros(1, int), np.array([INTERCEPT])
        """Each term's block, and each block's kind."""
        share = (Y.sum(0, keepdims=True) + 0.5) / (len(Y) + 1)
        self.slopes = np.log(share / (1 - share)) if logistic else np.zeros((1, Y.shape[1]))
        self.variances = FIRST_VARIANCES[self.kinds]

    def add(self, terms: np.ndarray, blocks: Ints, kinds: Ints, steps: int) -> Trend:
        """Adds terms, given each one's block (from 0) and each block's kind, and takes Newton steps."""
        self.terms, self.blocks = np.hstack([self.terms, terms]), np.r_[self.blocks, len(self.kinds) + blocks]
        self.kinds = np.r_[self.kinds, kinds]
        self.variances = np.r_[self.variances, FIRST_VARIANCES[kinds] * (4 if self.logistic else 1)]
        self.slopes = np.vstack([self.slopes, np.zeros((len(blocks), self.targets.shape[1]))])
        gram = None if self.logistic else (self.terms.T @ self.terms).astype(float)
        for step in range(steps):
            freedom = self._newton_step(gram)
            if step < steps - 1:
                self._update_penalties(freedom)
        return self

    def fitted(self) -> np.ndarray:
        return self.terms @ self.slopes.astype(np.float32)

    def derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns the log likelihood's slope and curvature at each row's fit. Least squares has one column of
        curvatures."""
        if not self.logistic:
            curvatures = np.full((len(self.targets), 1), 1 / self.noise, np.float32)
            return (self.targets - self.fitted()) / self.noise, curvatures
        chances = expit(self.fitted())
        return self.targets - chances, np.maximum(chances * (1 - chances), 1e-4)

    def _outputs(self) -> list[slice]:
        """Returns the outputs that share a Hessian."""
        return [slice(n, n + 1) for n in range(self.targets.shape[1])] if self.logistic else [slice(None)]

    def _gram(self, curvatures: np.ndarray, rows: Mask | slice = slice(None)) -> np.ndarray:
        scaled = self.terms[rows] * np.sqrt(curvatures[rows])
        return (scaled.T @ scaled).astype(float)

    def _newton_step(self, gram: np.ndarray | None) -> np.ndarray:
        """Takes one step, and returns each term's degrees of freedom."""
        residuals, curvatures = self.derivatives()
        penalties, freedom = 1 / self.variances[self.blocks], np.zeros(len(self.blocks))
        gradient = self.terms.T @ residuals - penalties[:, None] * self.slopes
        self.hessians, self.curvatures = [], curvatures
        for some in self._outputs():
            self.tick()
            hessian = self._gram(curvatures[:, some]) if gram is None else gram / self.noise
            jitter = 2e-5 * hessian.diagonal()  # more than float32's rounding
            hessian[np.diag_indices_from(hessian)] += penalties + jitter
            # The inverse of the Hessian is root.T @ root.
            root = lapack.dtrtri(cholesky(hessian, lower=True, check_finite=False), lower=1)[0]
            step = root.T @ (root @ gradient[:, some])
            if self.logistic:  # a long step can overshoot
                change_in_log_odds = np.sqrt(np.mean((self.terms @ step.astype(np.float32)) ** 2))
                step /= max(1, change_in_log_odds / 2)
            self.slopes[:, some] += step
            freedom += np.maximum(1 - penalties * (root * root).sum(0), 1e-9) * step.shape[1]
            self.hessians.append(hessian)
        return freedom

    def _update_penalties(self, freedom: np.ndarray) -> None:
        if not self.logistic:
            squared_error = ((self.targets - self.fitted()) ** 2).sum()
            self.noise = max(float(squared_error / max(self.targets.size - freedom.sum(), 1)), 1e-4)
        block_freedom = np.bincount(self.blocks, freedom)
        squares = np.bincount(self.blocks, (self.slopes**2).sum(1))
        pooled = (np.bincount(self.kinds, squares) + 1e-4) / (np.bincount(self.kinds, block_freedom) + 1e-2)
        variances = (squares + pooled[self.kinds] / 2) / (block_freedom + 1 / 2)
        self.variances[1:] = np.clip(variances[1:], 1e-7, 1e3)  # the intercept stays free

    def out_of_fold(self, folds: Ints) -> np.ndarray:
        """Returns each row's fit without its fold, by one Newton step from the full fit, which is exact for
        least squares."""
        fit, residuals, curvatures = self.fitted(), self.derivatives()[0], self.curvatures
        for some, hessian in zip(self._outputs(), self.hessians, strict=True):
            for fold in np.unique(folds):
                self.tick()
                rows = folds == fold
                rest = cho_factor(hessian - self._gram(curvatures[:, some], rows), check_finite=False)
                terms = self.terms[rows]
                fit[rows, some] -= terms @ cho_solve(rest, terms.T @ residuals[rows, some]).astype(np.float32)
        return fit


def choose_products(trend: Trend, basis: Basis, most: int) -> tuple[Ints, np.ndarray]:
    """Returns pairs of terms whose products pass a score test, with Bonferroni's correction, and their
    offsets."""
    residuals, curvatures = trend.derivatives()
    row_weights = curvatures.mean(1)
    if residuals.shape[1] > 3:
        principal_axes = np.linalg.svd(residuals, full_matrices=False)[2][:3]
        residuals = residuals @ principal_axes.T
    # Halfway between the model's variance and the observed one, so that neither misleads alone.
    squares = (residuals**2).mean(1)
    variance = (row_weights * (squares.sum() / row_weights.sum()) + squares) / 2 + 1e-12

    spans, means = np.ptp(trend.terms, axis=0), row_weights @ trend.terms / row_weights.sum()
    usable = np.flatnonzero((spans > 0) & ~basis.needs[:, LEADING:].any(1))
    centered = (trend.terms[:, usable] - means[usable]) / spans[usable]
    share_an_attribute = basis.needs[usable] @ basis.needs[usable].T
    scores = _score_tests(centered, residuals, variance) * ~share_an_attribute
    tests = int(np.count_nonzero(scores))
    limit = 2 * np.log(max(tests, 2)) + 1.5 * (residuals.shape[1] - 1) - 1
    best = np.argsort(-scores, axis=None)[: min(CANDIDATE_PRODUCTS, tests)]
    first, second = np.unravel_index(best, scores.shape)

    products = centered[:, first] * centered[:, second]
    hessian = cho_factor(np.mean(trend.hessians, 0))
    on_terms = cho_solve(hessian, trend.terms.T @ (products * row_weights[:, None])).astype(np.float32)
    unexplained = products - trend.terms @ on_terms
    chosen = _select_forward(unexplained, residuals, variance, limit, most)
    pairs = np.c_[usable[first[chosen]], usable[second[chosen]]]
    scales = 4 / np.abs(products[:, chosen]).max(0) / spans[pairs].prod(1)
    return pairs, np.c_[means[pairs], scales]


def _score_tests(terms: np.ndarray, residuals: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Returns the score statistic of each product of two terms, as an upper triangle."""
    squared_slopes = sum(((terms * each[:, None]).T @ terms) ** 2 for each in residuals.T)
    scaled = terms * terms * (variance**0.5)[:, None]
    return np.triu(squared_slopes / (scaled.T @ scaled + 2 * variance.mean()))


def _select_forward(
    terms: np.ndarray, residuals: np.ndarray, variance: np.ndarray, limit: float, most: int
) -> list[int]:
    """Returns the terms whose score statistic, given those chosen before, reaches the limit."""
    candidates = terms.shape[1]
    gradient = (terms.T @ residuals).astype(float)
    covariance = (terms * variance[:, None]).T @ terms + 2 * variance.mean() * np.eye(candidates)
    chosen: list[int] = []
    while len(chosen) < min(most, candidates):
        gains = (gradient**2).sum(1) / np.maximum(covariance.diagonal(), variance.mean())
        best = int(gains.argmax())
        if gains[best] < limit:
            break
        chosen.append(best)
        share = covariance[:, best, None] / covariance[best, best]
        gradient, covariance = gradient - share * gradient[best], covariance - share * covariance[best]
    return chosen


def add_products(trend: Trend, basis: Basis) -> Basis:
    """Adds products of terms in rounds, so that a later one can build on an earlier."""
    for _ in range(PRODUCT_ROUNDS):
        pairs, offsets = choose_products(trend, basis, 8 if len(trend.targets) < 4000 else 24)
        if not len(pairs):
            break
        all_pairs, all_offsets = np.vstack([basis.pairs, pairs]), np.vstack([basis.offsets, offsets])
        basis = replace(basis, pairs=all_pairs, offsets=all_offsets)
        means, scales = offsets[:, :2].astype(np.float32), offsets[:, 2].astype(np.float32)
        products = (trend.terms[:, pairs] - means).prod(2) * scales
        trend.add(products, np.arange(len(pairs)), np.full(len(pairs), PRODUCT), steps=3)
    return basis


def effects(trend: Trend, basis: Basis) -> np.ndarray:
    """Returns the variance of each attribute's own part of the trend."""
    indices = (np.flatnonzero(basis.owners == index) for index in range(len(basis.attributes)))
    return np.array([(trend.terms[:5000, own] @ trend.slopes[own]).var(0).sum() for own in indices])


def add_radial(trend: Trend, basis: Basis) -> Basis:
    """Adds a Gaussian kernel regression on the strongest attributes, by Nyström's method."""
    sizes, owners, columns = effects(trend, basis), basis.owners, []
    for index in np.argsort(-sizes)[:RADIAL_ATTRIBUTES]:
        own = np.flatnonzero(owners == index)[: 1 if len(basis.attributes[index].knots) else None]
        scale = np.sqrt(sizes[index]) / (np.sqrt(trend.terms[:, own].var(0).sum()) + 0.3)
        columns.append(scale * (np.arange(len(owners))[:, None] == own))
    to_space = np.hstack(columns).astype(np.float32)
    points = trend.terms[:, : len(owners)] @ to_space
    spread = np.sqrt(points.var(0).sum()) + np.float32(1e-20)
    radial_map, centers = (to_space / spread).astype(float), (points[:CENTERS] / spread).astype(float)
    basis = replace(basis, radial_map=radial_map, centers=centers)
    kernel = basis.radial(trend.terms).astype(np.float32)
    values, vectors = eigh(kernel[: len(basis.centers)].astype(float))
    whitening = (vectors / np.sqrt(np.abs(values) + 1e-3)).astype(np.float32)
    trend.add(kernel @ whitening, np.zeros(len(values), int), np.array([RADIAL]), steps=4)
    return replace(basis, heights=whitening @ trend.slopes[-len(values) :, 0])


def learn_trend(
    cells: Cells,
    basis: Basis,
    y: np.ndarray,
    Y: np.ndarray,
    classes: int,
    folds: Ints,
    tick: Callable[[], None],
) -> tuple[Basis, Trend]:
    """Returns the basis with its products and kernel regression, and the trend on it. `classes` is 0 for
    values."""
    terms, (blocks, kinds) = basis.terms(cells)[:, 1:], _penalty_blocks(basis)
    logistic = 0 < classes <= MOST_LOGISTIC

    def fit(outputs: np.ndarray) -> Trend:
        return Trend(outputs, logistic, tick).add(terms, blocks, kinds, steps=6)

    trend = fit(Y[:, -1:] if classes == 2 else Y if logistic else Y / Y.std())
    if not classes and y.min() >= 0:  # the logarithm is kept if it predicts better out of fold
        shares = y / y.max()
        logs = np.log(shares if y.min() > 0 else shares + shares.mean())
        of_logs = fit(standardized(logs))
        fitted_logs = np.clip(of_logs.out_of_fold(folds) * logs.std() + logs.mean(), logs.min(), logs.max())
        correlation = max(np.mean(standardized(np.exp(fitted_logs)[:, 0]) * Y), 0)
        if 1 - correlation**2 < np.mean((trend.out_of_fold(folds) - Y) ** 2):
            trend = of_logs
    if classes <= MOST_LOGISTIC:
        basis = add_products(trend, basis)
    if not classes:
        basis = add_radial(trend, basis)
    return basis, trend


def _penalty_blocks(basis: Basis) -> tuple[Ints, Ints]:
    """Returns each term's block, and each block's kind. An attribute's ramps or states share a penalty."""
    keys = [
        (attribute.input, kind, term if kind == LINE else 0)
        for attribute in basis.attributes
        for term, kind in enumerate(attribute.kinds)
    ]
    starts = np.array([before != key for before, key in pairwise([None, *keys])])
    return starts.cumsum() - 1, np.array([kind for _, kind, _ in keys])[starts]


def standardized(values: np.ndarray) -> np.ndarray:
    """Returns z-scores, as one column."""
    values = (values - values.min()) / (np.ptp(values) or 1)
    return ((values - values.mean()) / (values.std() or 1))[:, None]
