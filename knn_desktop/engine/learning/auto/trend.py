"""The trend: a penalized regression of the target on the terms, with the interactions that it needs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, eigh, lapack
from scipy.special import expit

from knn_desktop.engine.knn.learned.auto_map import (
    INTERCEPT,
    LINE,
    PRODUCT,
    RADIAL,
    Basis,
    Cells,
)
from knn_desktop.engine.learning.auto.attributes import LEADING
from knn_desktop.engine.runtime.arrays import Ints, Mask

MOST_LOGISTIC = 10
"""With more classes, the trend is least squares on their indicators."""
FIRST_VARIANCES = np.array([1e4, 0.05, 0.02, 0.05, 0.05, 0.1])
"""Of the slopes, by kind of term."""
RADIAL_ATTRIBUTES, CENTERS = 12, 200


class Trend:
    """A ridge regression, or a logistic one for each output. Each block of terms has its own penalty,
    which is set by maximizing the evidence (MacKay's updates) and drawn toward that of the other blocks of
    its kind."""

    def __init__(self, Y: np.ndarray, logistic: bool, tick: Callable[[], None]) -> None:
        self.targets, self.logistic, self.tick, self.noise = Y.astype(np.float32), logistic, tick, 0.3
        self.terms, self.blocks, self.kinds = (
            np.ones((len(Y), 1), np.float32),
            np.zeros(1, int),
            np.array([INTERCEPT]),
        )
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
            return (self.targets - self.fitted()) / self.noise, np.full(
                (len(self.targets), 1), 1 / self.noise, np.float32
            )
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
            hessian[np.diag_indices_from(hessian)] += (
                penalties + 2e-5 * hessian.diagonal()
            )  # more than float32's rounding
            root = lapack.dtrtri(cholesky(hessian, lower=True, check_finite=False), lower=1)[0]
            step = root.T @ (root @ gradient[:, some])
            if self.logistic:
                step /= max(1, np.sqrt(np.mean((self.terms @ step.astype(np.float32)) ** 2)) / 2)
            self.slopes[:, some] += step
            freedom += np.maximum(1 - penalties * (root * root).sum(0), 1e-9) * step.shape[1]
            self.hessians.append(hessian)
        return freedom

    def _update_penalties(self, freedom: np.ndarray) -> None:
        if not self.logistic:
            self.noise = max(
                float(
                    ((self.targets - self.fitted()) ** 2).sum() / max(self.targets.size - freedom.sum(), 1)
                ),
                1e-4,
            )
        freedom, squares = (
            np.bincount(self.blocks, freedom),
            np.bincount(self.blocks, (self.slopes**2).sum(1)),
        )
        pooled = (np.bincount(self.kinds, squares) + 1e-4) / (np.bincount(self.kinds, freedom) + 1e-2)
        self.variances[1:] = np.clip((squares + pooled[self.kinds] / 2) / (freedom + 1 / 2), 1e-7, 1e3)[1:]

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
    (residuals, curvatures), needs = trend.derivatives(), basis.needs
    w = curvatures.mean(1)
    if residuals.shape[1] > 3:
        residuals = residuals @ np.linalg.svd(residuals, full_matrices=False)[2][:3].T
    # Halfway between the model's variance and the observed one, so that neither misleads alone.
    squares = (residuals**2).mean(1)
    variance: np.ndarray = (w * (squares.sum() / w.sum()) + squares) / 2 + 1e-12
    spans = np.ptp(trend.terms, axis=0)
    usable = np.flatnonzero((spans > 0) & ~needs[:, LEADING:].any(1))
    means = w @ trend.terms / w.sum()
    centered = (trend.terms[:, usable] - means[usable]) / spans[usable]
    scores = sum(((centered * r[:, None]).T @ centered) ** 2 for r in residuals.T)
    scaled = centered * centered * (variance**0.5)[:, None]
    scores = np.triu(scores / (scaled.T @ scaled + 2 * variance.mean())) * ~(needs[usable] @ needs[usable].T)
    limit = 2 * np.log(max(int(np.count_nonzero(scores)), 2)) + 1.5 * (residuals.shape[1] - 1) - 1
    a, b = np.unravel_index(
        np.argsort(-scores, axis=None)[: min(150, np.count_nonzero(scores))], scores.shape
    )
    # Forward selection among the 150 best, each less what the terms so far explain of it.
    products = centered[:, a] * centered[:, b]
    hessian = cho_factor(np.mean(trend.hessians, 0))
    new = products - trend.terms @ cho_solve(hessian, trend.terms.T @ (products * w[:, None])).astype(
        np.float32
    )
    gradient = (new.T @ residuals).astype(float)
    covariance = (new * variance[:, None]).T @ new + 2 * variance.mean() * np.eye(len(a))
    chosen: list[int] = []
    while len(chosen) < min(most, len(a)):
        gains = (gradient**2).sum(1) / np.maximum(covariance.diagonal(), variance.mean())
        best = int(gains.argmax())
        if gains[best] < limit:
            break
        chosen.append(best)
        share = covariance[:, best, None] / covariance[best, best]
        gradient, covariance = gradient - share * gradient[best], covariance - share * covariance[best]
    pairs = np.c_[usable[a[chosen]], usable[b[chosen]]]
    return pairs, np.c_[means[pairs], 4 / np.abs(products[:, chosen]).max(0) / spans[pairs].prod(1)]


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
    basis = replace(
        basis, radial_map=(to_space / spread).astype(float), centers=(points[:CENTERS] / spread).astype(float)
    )
    kernel = basis.radial(trend.terms).astype(np.float32)
    values, vectors = eigh(kernel[: len(basis.centers)].astype(float))
    whitening = (vectors / np.sqrt(np.abs(values) + 1e-3)).astype(np.float32)
    trend.add(kernel @ whitening, np.zeros(len(values), int), np.array([RADIAL]), 4)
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
    terms = basis.terms(cells)[:, 1:]
    keys = [
        (a.input, kind, term if kind == LINE else 0)
        for a in basis.attributes
        for term, kind in enumerate(a.kinds)
    ]
    starts = np.array([before != key for before, key in pairwise([None, *keys])])
    blocks, kinds = starts.cumsum() - 1, np.array([kind for _, kind, _ in keys])[starts]
    logistic = 0 < classes <= MOST_LOGISTIC
    trend = Trend(Y[:, -1:] if classes == 2 else Y if logistic else Y / Y.std(), logistic, tick).add(
        terms, blocks, kinds, 6
    )
    if not classes and y.min() >= 0:  # the logarithm is kept if it predicts better out of fold
        logs = np.log(y / y.max() + (0 if y.min() > 0 else np.mean(y / y.max())))
        rival = Trend(standardized(logs), False, tick).add(terms, blocks, kinds, 6)
        fit = np.exp(np.clip(rival.out_of_fold(folds) * logs.std() + logs.mean(), logs.min(), logs.max()))
        if 1 - max(np.mean(standardized(fit[:, 0]) * Y), 0) ** 2 < np.mean(
            (trend.out_of_fold(folds) - Y) ** 2
        ):
            trend = rival
    for _ in range(3 if classes <= MOST_LOGISTIC else 0):
        pairs, offsets = choose_products(trend, basis, 8 if len(y) < 4000 else 24)
        if not len(pairs):
            break
        basis = replace(
            basis, pairs=np.vstack([basis.pairs, pairs]), offsets=np.vstack([basis.offsets, offsets])
        )
        products = (trend.terms[:, pairs] - offsets[:, :2].astype(np.float32)).prod(2) * offsets[:, 2].astype(
            np.float32
        )
        trend.add(products, np.arange(len(pairs)), np.full(len(pairs), PRODUCT), 3)
    return basis if classes else add_radial(trend, basis), trend


def standardized(values: np.ndarray) -> np.ndarray:
    """Returns z-scores, as one column."""
    values = (values - values.min()) / (np.ptp(values) or 1)
    return ((values - values.mean()) / (values.std() or 1))[:, None]
