"""A kernel over all rows: the rows that are skipped change nothing."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.evaluation.held_out_votes import left_out_answers
from knn_desktop.engine.maps.confidence import confidence_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.maps.kernels.separable import is_separable
from tests.engine.maps.scenes import pixel_centers

GRIDS = [Grid((-5, 6), (4, -4), (30, 41)), Grid((8, 9), (5, 6), (20, 9)), Grid((0, 0.1), (0, 0.1), (1, 50))]


def table(seed, rows=1500):
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=rows)
    return (rng.normal(size=(rows, 2)) + labels[:, None] * [1, -0.5]).round(1 + seed % 2 * 5), labels


def weights(distances, weighting, width):
    exponents = distances**2 / (2 * width**2) if weighting == "gaussian" else distances / width
    return np.exp(exponents.min(-1, keepdims=True) - exponents)


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize(("seed", "width"), [(0, 0.05), (1, 0.2), (2, 1), (3, 30)])
def test_maps_from_sums_equal_the_vote_of_every_row(seed, width, grid):
    points, labels = table(seed)
    settings = Settings(None, weighting="gaussian", width=width, scaling="none", balance=seed == 1)
    model, values = Model(Dataset.from_arrays(points, labels), settings), labels + points[:, 0]
    assert is_separable(model, grid)
    votes = weights(cdist(pixel_centers(grid), points), "gaussian", width)
    totals = votes @ np.eye(3)[labels] / (np.bincount(labels) if settings.balance else 1)
    assert (model.regions(grid.x, grid.y, grid.shape).ravel() == totals.argmax(1)).all()
    assert confidence_map(model, grid).ravel() == pytest.approx(totals.max(1) / totals.sum(1), abs=1e-10)
    means = Model(Dataset.from_arrays(points, values), settings).regions(grid.x, grid.y, grid.shape)
    assert means.ravel() == pytest.approx(votes @ values / votes.sum(1), abs=1e-10)


@pytest.mark.parametrize(("degree", "width"), [(1, 0.3), (1, 2), (2, 0.6)])
def test_a_local_polynomial_from_sums_equals_predict(degree, width):
    points, labels = table(1, 400)
    settings = Settings(None, weighting="gaussian", width=width, degree=degree, weights=[2, 0.5])
    model, grid = Model(Dataset.from_arrays(points, labels + np.sin(points[:, 1])), settings), GRIDS[0]
    assert is_separable(model, grid)
    found = model.regions(grid.x, grid.y, grid.shape).ravel()
    assert found == pytest.approx(model.predict(pixel_centers(grid)), rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("weighting", "width"), [("gaussian", 0.02), ("gaussian", 1), ("exponential", 0.005)]
)
def test_predictions_skip_only_rows_that_change_nothing(weighting, width, seed):
    (points, labels), queries = table(seed), 2 * table(9, 200)[0]
    model = Model(
        Dataset.from_arrays(points, labels), Settings(None, weighting=weighting, width=width, scaling="none")
    )
    totals = weights(cdist(queries, points), weighting, width) @ np.eye(3)[labels]
    assert model.probabilities(queries) == pytest.approx(totals / totals.sum(1, keepdims=True), abs=1e-10)

    seen = []
    model.visit(model.space.points(queries.T), lambda _, found: seen.append(found.neighbors.sites.size))
    assert (sum(seen) < len(queries) * len(model.training) / 4) == (width < 1)

    values, distances = labels + points[:, 0], cdist(points, points)
    np.fill_diagonal(distances, np.inf)
    votes = weights(distances, weighting, width)
    left_out = left_out_answers(
        Model(Dataset.from_arrays(points, values), model.settings), np.arange(len(points))
    )
    assert left_out == pytest.approx(votes @ values / votes.sum(1), abs=1e-9)


def test_a_huge_value_counts_from_farther_off():
    points, values = np.r_[np.linspace(-9, 0, 3000), 1.2], np.r_[np.ones(3000), 1e40]
    settings = Settings(None, weighting="exponential", width=0.02, scaling="none")
    votes = weights(np.abs(points)[None], "exponential", 0.02)[0]
    found = Model(Dataset.from_arrays(points, values), settings).predict(np.zeros(30))
    assert found == pytest.approx(votes @ values / votes.sum())
