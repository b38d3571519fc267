"""Attribute weights that minimize a smooth leave-one-out loss, by three optimizers."""

from collections.abc import Callable
from itertools import count
from typing import TypeVar

import numpy as np

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.information_gain import with_weights
from knn_desktop.engine.learning.pair_sample import PairSample
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.engine.runtime.progress import Progress, no_progress

PENALTY = 2.0
"""Per unit of weight, in rows' worth of loss. It holds the weights of useless attributes at 0."""
FAINTEST = -60
"""The logarithm of the least vote. Smaller numbers are slow in float32, and add nothing."""
DESCENT_STEPS = 60
TRIES = 900
POPULATION = 24
HEAVIEST = 12.0
T = TypeVar("T")


class SmoothLoss:
    """Every other row votes with weight exp(−Σ w part), so the loss has a slope where kNN's has steps."""

    def __init__(self, sample: PairSample) -> None:
        self.sample = sample
        self.penalty = PENALTY * sample.loss(sample.importance @ sample.targets) / sample.rows
        self.start = np.full(len(sample.sizes), 4 / len(sample.sizes))
        self._targets = sample.targets.astype(np.float32)

    def __call__(self, weights: Floats) -> float:
        return self._loss(weights, self._shares(weights) @ self._targets)

    def with_gradient(self, weights: Floats) -> tuple[float, Floats]:
        shares = self._shares(weights)
        predictions = shares @ self._targets
        errors = (2 * self.sample.importance[:, None] * (predictions - self._targets)).astype(np.float32)
        # Moving row j away from row i pulls i's prediction away from j's target, by j's share.
        slopes = shares * ((errors * predictions).sum(-1, keepdims=True) - errors @ self._targets.T)
        return self._loss(weights, predictions), (self.sample.parts @ slopes.ravel()).astype(
            float
        ) + self.penalty

    def _loss(self, weights: Floats, predictions: Floats) -> float:
        return self.sample.loss(predictions) + self.penalty * float(weights.sum())

    def _shares(self, weights: Floats) -> Floats:
        sums = self.sample.without_self(weights.astype(np.float32) @ self.sample.parts)
        np.subtract(sums.min(-1, keepdims=True), sums, out=sums)
        votes = np.exp(np.maximum(sums, FAINTEST, out=sums), out=sums)
        votes *= self.sample.votes
        votes /= votes.sum(-1, keepdims=True)
        return votes


def by_gradient(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    from scipy.optimize import minimize

    loss = SmoothLoss(PairSample(data, settings, seed))
    found = minimize(
        counted(loss.with_gradient, progress, DESCENT_STEPS),
        loss.start,
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None)] * len(loss.start),
        options={"maxiter": DESCENT_STEPS, "ftol": 1e-6, "gtol": 1e-7},
    )
    return _settings_with(found.x, loss.sample, data, settings)


def by_simplex(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    from scipy.optimize import minimize

    loss = SmoothLoss(PairSample(data, settings, seed))
    # Each corner favors one attribute strongly, so that the first steps already tell them apart.
    corners = np.vstack([loss.start, loss.start + HEAVIEST / 2 * np.eye(len(loss.start))])
    found = minimize(
        counted(loss, progress, TRIES),
        loss.start,
        method="Nelder-Mead",
        bounds=[(0, None)] * len(loss.start),
        options={"initial_simplex": corners, "maxfev": TRIES, "xatol": 0.01, "fatol": 1e-5},
    )
    return _settings_with(found.x, loss.sample, data, settings)


def by_evolution(
    data: Dataset, settings: Settings, seed: int = 0, progress: Progress = no_progress
) -> Settings:
    from scipy.optimize import Bounds, differential_evolution

    loss = SmoothLoss(PairSample(data, settings, seed))
    rng, attributes = np.random.default_rng(seed), len(loss.start)
    # A negative gene is weight 0. Each founder starts with a few attributes, as good weights tend to.
    active = rng.random((POPULATION, attributes)) < min(4 / attributes, 0.7)
    founders = rng.random(active.shape) * np.where(active, HEAVIEST / 3, -HEAVIEST / 6)
    founders[0] = loss.start
    found = differential_evolution(
        counted(lambda genes: loss(np.maximum(genes, 0)), progress, TRIES),
        Bounds(np.full(attributes, -HEAVIEST / 2), np.full(attributes, HEAVIEST)),
        init=founders,
        maxiter=TRIES // POPULATION - 1,
        recombination=0.4,
        tol=1e-3,
        polish=False,
        seed=rng,
    )
    return _settings_with(np.maximum(found.x, 0), loss.sample, data, settings)


def counted(function: Callable[..., T], progress: Progress, expected: int) -> Callable[..., T]:
    """The function, reporting each call as one of about so many."""
    calls = count(1)

    def reporting(*arguments: object) -> T:
        progress(min(next(calls) / expected, 1))
        return function(*arguments)

    return reporting


def _settings_with(found: Floats, sample: PairSample, data: Dataset, settings: Settings) -> Settings:
    """The largest weight becomes 1."""
    weights = np.divide(found, sample.sizes, out=np.zeros(len(found)), where=sample.sizes > 0)
    if not weights.any():
        return settings
    weights = (weights / weights.max()) ** (1 / sample.p if METRICS[settings.metric].p == np.inf else 1)
    return with_weights(settings, data, np.array([float(f"{weight:.3g}") for weight in weights]))
