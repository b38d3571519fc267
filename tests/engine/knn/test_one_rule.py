"""Every answer comes from `predict`'s three steps, and every winner from `Decision.leaders`."""

from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine import predictor
from knn_desktop.engine.evaluation.curves import k_curve
from knn_desktop.engine.knn.decision import Decision
from knn_desktop.engine.knn.predict import predict
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from tests.engine.maps.scenes import blobs, pixel_centers

GRID = Grid((-5, 6), (-4, 5), (90, 120))
THRESHOLD = 0.19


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


@pytest.fixture
def threshold(monkeypatch):
    """Another rule: class 1 wins from a fifth of the vote, and below that the best of the others."""
    plain = Decision.leaders

    def leaders(self, least, most, classes=None):
        labels = np.arange(self.count).reshape(-1, *[1] * (least.ndim - 1)) if classes is None else classes
        low, high = (self.weighted(totals, classes) * 1.0 for totals in (least, most))

        def is_reached(own, others):
            return (own * (labels == 1)).sum(0) * (1 - THRESHOLD) > THRESHOLD * (others * (labels != 1)).sum(
                0
            )

        rest = plain(self, least * (labels != 1), most * (labels != 1), classes)
        return np.where(labels == 1, is_reached(high, low), rest & ~is_reached(low, high))

    monkeypatch.setattr(Decision, "leaders", leaders)


@pytest.mark.usefixtures("threshold")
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
def test_under_another_rule_the_map_still_equals_predict(settings, rows, step):
    model, grid = Model(blobs(rows, step), settings), GRID if settings.k else replace(GRID, shape=(30, 40))
    winners, chances = model.classify(pixel_centers(grid))
    assert ((winners == 1) == (chances[:, 1] > THRESHOLD)).all()
    assert (winners != chances.argmax(1)).any()
    assert (exact_map(model, grid).ravel() == winners).all()


@pytest.mark.usefixtures("threshold")
@pytest.mark.parametrize("classes", [3, 40])
def test_under_another_rule_the_curve_still_equals_predict(classes):
    rng = np.random.default_rng(0)
    data, ks = (
        Dataset.from_arrays(rng.normal(size=(150, 2)), rng.integers(classes, size=150)),
        [1, 2, 4, 5, 9],
    )
    curve = k_curve(Model(data), ks)
    for k, training, left_out in zip(ks, curve.training, curve.left_out, strict=True):
        model = Model(data, Settings(k))
        assert training == pytest.approx(np.mean(model.predict(data) == model.targets))
        answers = [model.explain_row(row).prediction for row in range(150)]
        assert left_out == pytest.approx(np.mean(answers == model.targets))
