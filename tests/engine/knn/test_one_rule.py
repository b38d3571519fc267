"""Every answer comes from `predict`'s three steps, and every winner from `Decision.leaders`."""

from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine import predictor
from knn_desktop.engine.evaluation.curves import k_curve
from knn_desktop.engine.knn.predict import predict
from knn_desktop.engine.maps.confidence import confidence_map
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from tests.engine.brute_force import BruteForce
from tests.engine.maps.scenes import blobs, pixel_centers

GRID = Grid((-5, 6), (-4, 5), (90, 120))
THRESHOLD = 0.2
"""A share that votes of 5 and of 30 reach exactly."""


@pytest.mark.parametrize(("rows", "is_shortlisted"), [(60, False), (20_000, True)])
def test_a_fast_search_only_shortens_the_candidates_of_the_textbook_function(
    rows, is_shortlisted, monkeypatch
):
    model, queries, lists = Model(blobs(rows)), pixel_centers(GRID)[::100], []

    def watched(settings, training, points, candidates):
        lists.append(candidates)
        return predict(settings, training, points, candidates)

    monkeypatch.setattr(predictor, "predict", watched)
    answers = model.predict(queries)
    assert lists and all((candidates is not None) == is_shortlisted for candidates in lists)
    assert (answers == predict(model.settings, model.training, model.space.points(queries.T)).answers).all()


@pytest.mark.parametrize("threshold", [1e-6, 0.2, 1 / 3, 0.5, 0.75, 1])
@pytest.mark.parametrize("weighting", ["uniform", "inverse", "gaussian"])
@pytest.mark.parametrize("balance", [False, True])
def test_a_threshold_decides_as_the_reference_does_on_a_table_full_of_ties(threshold, weighting, balance):
    rng = np.random.default_rng(1)
    data = Dataset.from_arrays(rng.integers(5, size=(40, 2)) * 1.0, rng.choice(list("aabbbc"), 40))
    settings = Settings(6, weighting=weighting, balance=balance, positive="a", threshold=threshold)
    queries, reference = rng.integers(10, size=(40, 2)) / 2, BruteForce(data, settings)
    expected = [reference.classify(list(query))[0] for query in queries]
    assert Model(data, settings).predict(queries).tolist() == expected


@pytest.mark.parametrize("threshold", [1e-6, THRESHOLD, 5 / 6, 1])
@pytest.mark.parametrize(("rows", "step"), [(200, 1e-6), (200, 0.5), (6000, 1e-6), (6000, 0.1)])
@pytest.mark.parametrize(
    "settings",
    [
        Settings(6),
        Settings(30, "manhattan", balance=True),
        Settings(7, "cosine"),
        Settings(8, weighting="inverse"),
        Settings(None, weighting="gaussian", width=0.3),
        Settings(None, weighting="exponential", width=0.05),
    ],
    ids=Settings.describe,
)
def test_under_a_threshold_the_maps_still_equal_predict(settings, rows, step, threshold):
    data, grid = blobs(rows, step), GRID if settings.k else replace(GRID, shape=(30, 40))
    model = Model(data, replace(settings, positive=Model(data).class_names[1], threshold=threshold))
    winners, chances = model.classify(pixel_centers(grid))
    assert ((winners == 1) == (chances[:, 1] >= threshold * (1 - 1e-9))).all()
    assert (winners != chances.argmax(1)).any()
    assert (exact_map(model, grid).ravel() == winners).all()
    if threshold == THRESHOLD:
        own = chances[np.arange(len(winners)), winners]
        assert confidence_map(model, grid).ravel() == pytest.approx(own, abs=1e-6)


@pytest.mark.parametrize("classes", [3, 40])
def test_under_a_threshold_the_curve_still_equals_predict(classes):
    rng = np.random.default_rng(0)
    data, ks = (
        Dataset.from_arrays(rng.normal(size=(150, 2)), rng.integers(classes, size=150)),
        [1, 2, 4, 5, 9],
    )
    curve = k_curve(Model(data, Settings(positive=1, threshold=THRESHOLD)), ks)
    for k, training, left_out in zip(ks, curve.training, curve.left_out, strict=True):
        model = Model(data, Settings(k, positive=1, threshold=THRESHOLD))
        assert training == pytest.approx(np.mean(model.predict(data) == model.targets))
        answers = [model.explain_row(row).prediction for row in range(150)]
        assert left_out == pytest.approx(np.mean(answers == model.targets))
