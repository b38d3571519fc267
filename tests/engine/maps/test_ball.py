import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.maps.ball import ball_outline
from knn_desktop.engine.maps.per_pixel import map_points
from tests.engine.maps.scenes import BOUNDED, blobs
from tests.engine.random_tables import random_table

CENTER = (1.5, -2.0)


def distances_from_center(model, points):
    center = map_points(model, *np.array([CENTER]).T)
    return model.space.distances(center, map_points(model, *points.T))[0]


@pytest.mark.parametrize("metric", [metric for metric in BOUNDED if metric != "cosine"])
def test_the_outline_is_closed_and_at_the_radius(metric):
    model = Model(blobs(40), Settings(metric=metric, p=3, weights=[0.5, 3]))
    (outline,) = ball_outline(model, CENTER, 0.3)
    assert np.array_equal(outline[0], outline[-1])
    np.testing.assert_allclose(distances_from_center(model, outline), 0.3)


@pytest.mark.parametrize(("metric", "corner"), [("chebyshev", (2, 2)), ("manhattan", (0, -2))])
def test_corners_are_sharp(metric, corner):
    (outline,) = ball_outline(Model(blobs(40), Settings(metric=metric, scaling="none")), (0, 0), 2)
    assert np.abs(outline - corner).sum(1).min() < 1e-12


@pytest.mark.parametrize("radius", [0.01, 1.5])
def test_cosine_gives_two_rays_from_the_origin(radius):
    model = Model(blobs(40), Settings(metric="cosine", weights=[0.5, 3]))
    starts, ends = np.swapaxes(ball_outline(model, CENTER, radius, reach=50), 0, 1)
    assert not starts.any()
    assert not np.allclose(*ends)
    np.testing.assert_allclose(np.hypot(*ends.T), 50)
    np.testing.assert_allclose(distances_from_center(model, ends), radius)


@pytest.mark.parametrize(
    "model",
    [
        Model(blobs(40), Settings(weights=[0, 2], metric="gower")),
        Model(blobs(40).select(["column 1"]), Settings(metric="manhattan")),
        Model(Dataset.from_arrays([(1, 7), (2, 7), (4, 7)])),
        Model(Dataset.from_arrays([(1, 3), (2, 6), (4, 12)]), Settings(metric="mahalanobis")),
    ],
    ids=["zero weight", "one attribute", "no spread", "rows on a line"],
)
def test_one_direction_gives_two_lines(model):
    lines = np.array(ball_outline(model, CENTER, 0.3, reach=50))
    np.testing.assert_allclose(lines.mean((0, 1)), CENTER)
    np.testing.assert_allclose(np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1), [100, 100])
    np.testing.assert_allclose(distances_from_center(model, lines.reshape(-1, 2)), 0.3)


def test_there_is_no_outline_without_a_ball():
    with_category = random_table(np.random.default_rng(0), ["numeric", "nominal"], 20)
    assert ball_outline(Model(with_category), CENTER, 1) == []
    assert ball_outline(Model(blobs(40), Settings(metric="hamming")), CENTER, 1) == []
    assert ball_outline(Model(blobs(40), Settings(metric="cosine")), (0, 0), 1) == []
