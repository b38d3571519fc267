"""How a table was generated, and so the truth behind it. A shape gives positions as x + iy, before noise."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from knn_desktop.engine.data.samples import check_seed
from knn_desktop.engine.runtime.arrays import Floats, Ints
from knn_desktop.engine.runtime.errors import InputError

CLUSTERS = 10
"""In each class of the mixture."""
SQUARES = 4
"""Along a side of the checkerboard."""


def blob_centers(rng: Generator) -> np.ndarray:
    return 1.5 * np.exp(2j * np.pi * (np.arange(3) / 3 + rng.random()))[:, None]


def mixture_centers(rng: Generator) -> np.ndarray:
    """After Hastie, Tibshirani and Friedman: each class's clusters scatter about a point of its own."""
    return np.array([[1], [1j]]) + rng.normal(size=(2, CLUSTERS)) + 1j * rng.normal(size=(2, CLUSTERS))


def moons(labels: Ints, rng: Generator) -> np.ndarray:
    return (1 - 2 * labels) * (2 * np.exp(1j * np.pi * rng.random(len(labels))) - 1 - 0.5j)


def rings(labels: Ints, rng: Generator) -> np.ndarray:
    return (1 + 1.25 * labels) * np.exp(2j * np.pi * rng.random(len(labels)))


def spirals(labels: Ints, rng: Generator) -> np.ndarray:
    radius = np.sqrt(rng.uniform(0.1, 9, len(labels)))
    return (1 - 2 * labels) * radius * np.exp(1j * np.pi * radius)


def checkerboard(labels: Ints, rng: Generator) -> np.ndarray:
    row = rng.integers(SQUARES, size=len(labels))
    column = 2 * rng.integers(SQUARES // 2, size=len(labels)) + (row + labels) % 2
    return column + rng.random(len(labels)) + 1j * (row + rng.random(len(labels)))


def bands(labels: Ints, rng: Generator) -> np.ndarray:
    return rng.uniform(0, 8, len(labels)) + 1j * labels


def wave(x: Floats) -> Floats:
    return np.sin(x) + 0.35 * x


@dataclass(frozen=True)
class Shape:
    """It has one of `path`, `centers` and `curve`."""

    label: str
    about: str
    usual_noise: float
    classes: int = 2
    path: Callable[[Ints, Generator], np.ndarray] | None = None
    centers: Callable[[Generator], np.ndarray] | None = None
    """(classes, clusters) of a Gaussian mixture, whose Bayes rule is known."""
    curve: Callable[[Floats], Floats] | None = None


SHAPES = {
    "blobs": Shape("Blobs", "Three round clouds", 0.8, 3, centers=blob_centers),
    "mixture": Shape("Mixture", "Two classes of ten Gaussian clusters each", 0.45, centers=mixture_centers),
    "moons": Shape("Moons", "Two interlocking arcs", 0.35, path=moons),
    "rings": Shape("Rings", "One class around another", 0.25, path=rings),
    "spirals": Shape("Spirals", "Two arms that wind around each other", 0.12, path=spirals),
    "checkerboard": Shape("Checkerboard", "Neither attribute tells anything alone", 0.03, path=checkerboard),
    "bands": Shape("Bands", "Three long, thin classes; only y tells them apart", 0.16, 3, path=bands),
    "curve": Shape("Noisy curve", "Values along one attribute", 0.25, 0, curve=wave),
}


MOST_ROWS = 1_000_000
MOST_NOISE = 100
SLICES = 64
"""Across each cluster, in the integral that gives the Bayes error."""


@dataclass(frozen=True)
class Recipe:
    shape: str
    rows: int
    noise: float
    """The standard deviation of the Gaussian scatter."""
    seed: int = 0
    mislabeled: float = 0.0
    """The share of rows that get another class."""

    def __post_init__(self) -> None:
        if self.shape not in SHAPES:
            raise InputError(f"There is no shape “{self.shape}”. Choose from {', '.join(SHAPES)}.")
        if not 1 <= self.rows <= MOST_ROWS:
            raise InputError(f"From 1 to {MOST_ROWS:,} rows can be generated, not {self.rows:,}.")
        if not 0 <= self.noise <= MOST_NOISE:
            raise InputError(f"The noise must be from 0 to {MOST_NOISE}, not {self.noise:g}.")
        if not 0 <= self.mislabeled <= 1:
            raise InputError(f"The share of wrong labels must be from 0 to 1, not {self.mislabeled:g}.")
        check_seed(self.seed)

    @classmethod
    def usual(cls, shape: str, rows: int = 200, seed: int = 0) -> Recipe:
        return cls(shape, rows, SHAPES[shape].usual_noise if shape in SHAPES else 0, seed)

    @property
    def has_bayes_rule(self) -> bool:
        return SHAPES[self.shape].path is None

    @property
    def centers(self) -> np.ndarray:
        centers = SHAPES[self.shape].centers
        assert centers is not None
        return centers(np.random.default_rng([self.seed, 0]))

    def true_values(self, x: Floats) -> Floats:
        curve = SHAPES[self.shape].curve
        assert curve is not None
        return curve(x)

    def posteriors(self, x: Floats, y: Floats) -> Floats:
        """The true chance of each class at these positions: (…, classes)."""
        squares = np.abs((x + 1j * y)[..., None, None] - self.centers) ** 2
        squares -= squares.min((-2, -1), keepdims=True)
        densities = np.exp(-squares / (2 * max(self.noise, 1e-9) ** 2)).sum(-1)
        chances = densities / densities.sum(-1, keepdims=True)
        return (1 - self.mislabeled) * chances + self.mislabeled * (1 - chances) / (chances.shape[-1] - 1)

    @property
    def bayes_error(self) -> float:
        """The least error that any model can expect: a share of wrong classes, or an RMSE."""
        if SHAPES[self.shape].curve:
            return self.noise
        steps = np.linspace(-5, 5, SLICES)
        offsets = (steps + 1j * steps[:, None]).ravel()
        positions = self.centers.reshape(-1, 1) + self.noise * offsets
        errors = 1 - self.posteriors(positions.real, positions.imag).max(-1)
        return float(np.average(errors.mean(0), weights=np.exp(-(np.abs(offsets) ** 2) / 2)))
