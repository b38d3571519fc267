import math
from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings
from knn_desktop.engine.data.synthetic_recipe import SHAPES, Recipe
from knn_desktop.engine.experiments import centroids, distances, samples
from knn_desktop.engine.synthetic import noise
from knn_desktop.engine.synthetic.tables import generate, truth_of

UNSCALED = Settings(scaling="none")


def cells(data):
    return data.cells(np.arange(len(data)))


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_is_repeatable_learnable_and_harder_with_noise(shape):
    recipe = Recipe.usual(shape, 600, seed=1)
    assert np.array_equal(cells(generate(recipe)), cells(generate(recipe)))
    assert not np.array_equal(cells(generate(recipe)), cells(generate(replace(recipe, seed=2))))
    usual, noisy = (
        Model(generate(r), UNSCALED).leave_one_out()[0] for r in (recipe, replace(recipe, noise=2))
    )
    assert usual < 0.3 < noisy if shape == "curve" else usual > 0.8 > noisy


@pytest.mark.parametrize("change", [{"rows": 0}, {"rows": 10**7}, {"noise": math.nan}, {"shape": "cube"}])
def test_a_bad_recipe_is_refused(change):
    with pytest.raises(InputError):
        replace(Recipe.usual("moons"), **change)


@pytest.mark.parametrize(
    "recipe", [Recipe.usual("mixture"), Recipe("blobs", 9, 1.2, 5, 0.2), Recipe("mixture", 9, 0)], ids=str
)
def test_the_bayes_error_is_what_the_bayes_rule_scores_on_fresh_rows(recipe):
    x, y, labels = cells(generate(recipe, 100_000)).T
    assert (recipe.posteriors(x, y).argmax(1) != labels).mean() == pytest.approx(
        recipe.bayes_error, abs=0.004
    )


def test_the_truth_is_dropped_when_the_roles_change_and_follows_wrong_labels():
    data = generate(Recipe.usual("blobs", 60_000))
    assert (
        truth_of(data) and not truth_of(replace(data, target="x")) and not truth_of(data.select(["y", "x"]))
    )
    spoiled = noise.with_wrong_labels(noise.with_wrong_labels(data, 0.3), 0.2, seed=1)
    x, y, labels = cells(spoiled).T
    error = (data.recipe.posteriors(x, y).argmax(1) != labels).mean()
    assert truth_of(spoiled).bayes_error == pytest.approx(error, abs=0.006)


def test_exactly_the_share_of_labels_is_made_wrong():
    data = generate(Recipe.usual("blobs"))
    assert (noise.with_wrong_labels(data, 0.15)["class"].values != data["class"].values).sum() == 30
    with pytest.raises(InputError, match="two different"):
        noise.with_wrong_labels(data.take(np.array([0, 3])), 1)


def test_noise_attributes_come_and_go_without_changing_the_others():
    data = Dataset.from_arrays(np.random.default_rng(0).normal(0, 50, (500, 2)), np.arange(500) % 2)
    few, many = noise.with_noise_attributes(data, 3), noise.with_noise_attributes(data, 8)
    assert np.array_equal(cells(noise.with_noise_attributes(few, 8)), cells(many))
    assert np.array_equal(cells(noise.with_noise_attributes(many, 3)), cells(few))
    assert noise.with_noise_attributes(many, 0).columns == data.columns
    assert many.attributes[-1].values.std() == pytest.approx(50, rel=0.15)


def test_the_nearest_centroid_matches_scikit_learn():
    from sklearn.neighbors import NearestCentroid

    points = cells(generate(Recipe.usual("blobs")))[:, :2] * (1, 30)
    labels = np.arange(len(points)) % 3
    model, scaled = Model(Dataset.from_arrays(points, labels)), points / points.std(0)
    expected = NearestCentroid().fit(scaled, labels).predict(scaled)
    assert np.array_equal(centroids.NearestCentroid(model).answers(model.points_of()), expected)


@pytest.mark.parametrize(
    ("centers", "count"),
    [([(0, 0), (2, 1)], 1), ([(0, 0), (1, 0), (3, 0)], 2), ([(0, 0), (4, 0), (2, 4), (2, 1)], 6)],
)
def test_centroid_borders_lie_where_the_two_nearest_centroids_tie(centers, count):
    segments = centroids.borders(np.array(centers, float), 50)
    assert len(segments) == count
    for point in (start + part * (stop - start) for start, stop in segments for part in (0, 0.4, 1)):
        nearest, second = np.sort(np.hypot(*(centers - point).T))[:2]
        assert nearest == pytest.approx(second)


@pytest.mark.parametrize(
    ("metric", "broken"),
    [("euclidean", []), ("chebyshev", []), ("gower", []), ("cosine", ["Identity", "Triangle inequality"])],
)
def test_metric_properties_name_what_breaks(metric, broken):
    data = Dataset.from_arrays([(1, 2), (2, 4), (3, 5), (2, 0), (4, 5), (4, 5), (1.1, 2.2)])
    found = distances.metric_properties(Model(data, replace(UNSCALED, metric=metric)))
    assert [each.name for each in found if each.broken_by] == broken


def test_concentration_is_nearest_over_farthest():
    found = distances.concentration(Model(Dataset.from_arrays([0, 2, 8]), UNSCALED))
    assert found.contrast == pytest.approx((2 / 8 + 2 / 6 + 6 / 8) / 3)


def test_any_table_can_be_resampled_and_grown():
    data = replace(generate(Recipe.usual("spirals", 300)), recipe=None)
    model = Model(data, UNSCALED)
    rows = [set(each.data.ids.tolist()) for each in samples.resampled(model)]
    assert all(0.55 < len(each) / 300 < 0.72 for each in rows) and rows[0] != rows[1]
    growth = samples.error_against_n(model)
    assert growth.sizes[-1] == 200 and growth.bayes_error is None
    assert growth.errors["k = 1"][0] > 0.25 and growth.errors["k = 1"][-1] < 0.05


def test_on_a_noisy_curve_one_neighbor_ends_at_root_two_times_the_noise():
    growth = samples.error_against_n(Model(generate(Recipe.usual("curve"))))
    assert growth.errors["k = 1"][-1] == pytest.approx(math.sqrt(2) * growth.bayes_error, rel=0.06)
    assert growth.errors["k = √n"][-1] == pytest.approx(growth.bayes_error, rel=0.06)
