from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings, read_table
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.projection import Axes, Projection, first_axes


def table(*columns, classes):
    return Dataset.from_arrays(
        np.column_stack(columns), classes, list("abcdefghijklmnopqrst"[: len(columns)])
    )


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_map_is_knn_on_the_two_axes_alone(rng):
    data = table(*rng.normal(size=(4, 80)), classes=rng.integers(3, size=80))
    settings = Settings(k=3, metric="manhattan", weights={"d": 4, "a": 9})
    projection = Projection(Model(data, settings), Axes("d", "b"))
    pair = Model(data.select(["d", "b"]), replace(settings, weights=[4, 1]))
    extent = {"x": (-2, 2), "y": (-2, 2), "shape": (30, 40)}
    assert (exact_map(projection.map_model, Grid(**extent)) == pair.regions(**extent)).all()
    assert not projection.is_whole


def test_the_first_axes_are_the_pair_that_scores_best(rng):
    a, b, c, d = rng.normal(size=(4, 200))
    assert first_axes(table(a, b, c, d, classes=b * d > 0), Settings()) == Axes("b", "d", by_score=True)


def test_an_attribute_with_few_values_or_one_dominant_value_is_no_first_axis(rng):
    classes = rng.integers(2, size=200)
    few, dominated = classes * 5 + rng.integers(3, size=200), np.maximum(rng.normal(size=200) - 0.5, 0)
    axes = first_axes(
        table(few, dominated, *rng.normal(size=(2, 200)) + 4 * classes, classes=classes), Settings()
    )
    assert (axes.x, axes.y) == ("c", "d")


def test_components_are_the_first_axes_when_they_score_far_better(rng):
    classes = rng.integers(2, size=300)
    assert first_axes(
        table(*rng.normal(size=(20, 300)) + classes, classes=classes), Settings()
    ).are_components


def test_components_match_scikit_learn_and_are_not_scaled_again(rng):
    from sklearn.decomposition import PCA

    points = rng.normal(size=(60, 4)) @ rng.normal(size=(4, 4))
    projection = Projection(Model(table(*points.T, classes=rng.integers(2, size=60))), Axes())
    expected = PCA(2).fit_transform((points - points.mean(0)) / points.std(0))
    assert pytest.approx(np.abs(expected), abs=1e-9) == np.abs([projection.x, projection.y]).T
    assert projection.map_model.distances()[0, 1] == pytest.approx(np.linalg.norm(expected[0] - expected[1]))
    with pytest.raises(InputError, match="principal components"):
        projection.cells_at(projection.x, projection.y)


def test_a_row_that_lacks_an_axis_value_is_hollow_at_the_mean():
    projection = Projection(Model(table([2, 6, np.nan], [5, 7, 9], classes=list("aab"))), Axes("a", "b"))
    assert (projection.x.tolist(), projection.hollow.tolist()) == ([2, 6, 4], [False, False, True])


def test_penguins_open_on_the_bill(real):
    axes = first_axes(read_table(real / "penguins.csv"), Settings())
    assert (axes.x, axes.y) == ("bill_length_mm", "bill_depth_mm")
