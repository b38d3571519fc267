"""Where generated points lie before noise is added. Each function gives positions as x + iy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from knn_desktop.engine.arrays import Floats, Ints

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
    "curve": Shape("Noisy curve", "Values along one attribute", 0.25, 0, curve=wave),
}
