"""What is learned, as part of a model, while the table and the settings go on changing."""

import multiprocessing
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knn_desktop import Dataset, InputError, Model, Settings
from knn_desktop.engine.evaluation.scores import quick_score
from knn_desktop.engine.learning.cross_validation import honest_score, learn_and_score
from knn_desktop.engine.learning.methods import learn, refit
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.runtime.processes import Worker, in_subprocess
from knn_desktop.engine.runtime.progress import Canceled
from tests.engine.random_tables import random_table

RNG = np.random.default_rng(0)
CLASSES = RNG.integers(3, size=90)
DATA = Dataset.from_arrays(
    RNG.normal(size=(90, 2)) * [1, 30] + CLASSES[:, None] * [2, 10], CLASSES, ["x", "y"]
)


def test_coordinates_are_as_far_apart_as_the_rows():
    data = random_table(np.random.default_rng(0), ["numeric", "nominal", "binary", "ordinal"], 20)
    model = Model(data, Settings(weights=[2, 3, 0.5, 1], one_hot=True))
    placed = model.coordinates(model.points_of())
    assert cdist(placed, placed) == pytest.approx(model.distances())


@pytest.mark.parametrize("name", ["nca", "neural", "neural-outputs", "condense", "edit"])
def test_the_map_the_explanation_and_the_neighbors_agree_with_predict(name):
    model = Model(DATA, learn(name, DATA, Settings()))
    grid = Grid((-3, 7), (-80, 100), (30, 40))
    pixels = np.stack(np.meshgrid(grid.xs, grid.ys), -1).reshape(-1, 2)
    predicted = model.predict(pixels)
    assert (model.regions(grid.x, grid.y, grid.shape).ravel() == predicted).all()
    assert (predicted != Model(DATA).predict(pixels)).any()
    assert [model.explain(pixel).prediction for pixel in pixels[::97]] == predicted[::97].tolist()
    placed = model.coordinates(model.space.points(pixels.T))
    gaps = cdist(placed, model.coordinates(model.points_of())[model.voting_rows])
    assert model.neighbors(pixels)[0] == pytest.approx(np.sort(gaps)[:, : model.k], abs=1e-9)


def test_condensing_keeps_the_scales_and_a_row_drawn_later_votes():
    settings = learn("condense", DATA, Settings())
    assert (Model(DATA, settings).space.factors == Model(DATA).space.factors).all()
    model = Model(DATA.with_rows(np.array([90]), np.array([[-1.0, 0, 2]])), settings)
    assert model.voting_rows[-1] == 90
    assert model.predict([-1.0, 0]) == [2]


def test_dropped_rows_vote_again_when_no_kept_row_is_left():
    settings = learn("condense", DATA, Settings())
    rest = DATA.take(settings.dropped.ids)
    assert len(Model(rest, settings).voting_rows) == len(rest)


def test_a_learned_space_outlasts_new_rows_but_not_other_attributes():
    settings = learn("nca", DATA, Settings())
    assert Model(DATA.take(slice(40)), settings).settings.has_learned_space
    assert (
        Model(DATA.select(["y", "x"]), settings).predict(DATA) == Model(DATA, settings).predict(DATA)
    ).all()
    for data in (
        DATA.select(["x"]),
        DATA.with_column("y", DATA["y"].with_levels()),
        replace(DATA, target="x"),
    ):
        model = Model(data, settings)
        assert "NCA" not in model.settings.describe()
        assert quick_score(model) == quick_score(Model(data))
        assert honest_score(data, settings) == honest_score(data, Settings())
    assert not Model(DATA, replace(settings, weights={"x": 2})).settings.has_learned_space


def test_a_lesson_lapses_when_the_user_overrides_all_of_it():
    best = learn("best-k", DATA, Settings(k=1))
    assert replace(best, metric="manhattan").has_seen_targets
    assert not replace(best, k=best.k + 1).has_seen_targets
    weighted = learn("gain-ratio", DATA, Settings())
    assert not replace(weighted, weights=None).has_seen_targets
    assert replace(weighted, weights=weighted.weights | {"y": 7}).has_seen_targets


def test_relearning_keeps_the_users_changes_and_forgets_the_rest():
    weighted = learn("info-gain", DATA, Settings())
    half = DATA.take(slice(45))
    again = refit(half, replace(weighted, k=9, weights=weighted.weights | {"y": 7}))
    assert (again.k, again.weights) == (9, {"x": learn("info-gain", half, Settings()).weights["x"], "y": 7})


def test_running_a_method_again_replaces_its_lesson():
    once = learn("edit", DATA, Settings())
    assert learn("edit", DATA, once) == once


def test_a_kernel_reaches_as_far_after_the_unit_of_distance_changes():
    small = Dataset.from_arrays(DATA.cells(DATA.ids)[:, :2] / 1000, CLASSES)
    before = Settings(None, weighting="gaussian", width=0.002, scaling="none")
    for name in ("nca", "gradient"):
        after = learn(name, small, before)
        old, new = (Model(small, each).distances().mean() / each.width for each in (before, after))
        assert after.width != before.width
        assert new == pytest.approx(old, rel=0.01)


def test_a_process_gives_the_same_outcome_and_reports_progress():
    seen = []
    outcome = in_subprocess(learn_and_score, "nca", DATA, Settings(), progress=seen.append)
    assert outcome == learn_and_score("nca", DATA, Settings())
    assert seen == sorted(seen)
    assert seen[-1] > 0.9


def test_a_process_passes_on_a_refusal_and_ends_when_canceled():
    def cancel(fraction):
        raise Canceled

    with pytest.raises(InputError, match="no method"):
        in_subprocess(learn_and_score, "magic", DATA, Settings())
    with pytest.raises(Canceled):
        in_subprocess(learn_and_score, "genetic", DATA, Settings(), progress=cancel)
    assert not multiprocessing.active_children()


def test_a_local_fit_gets_enough_neighbors_for_the_new_dimensions():
    data = replace(DATA, columns=DATA.columns[:2], target="y")
    assert learn("neural", data, Settings(6, degree=1)).k == 3 * 13


def test_cancel_does_not_wait_for_a_large_table_to_reach_the_process():
    class Unread(Worker):
        def send(self, message):
            self.sending = super().send(message)
            return self.sending

    def cancel(fraction):
        raise Canceled

    worker = Unread()
    with pytest.raises(Canceled):
        in_subprocess(len, np.zeros(2_000_000), progress=cancel, worker=worker)
    assert isinstance(worker.sending.exception(), OSError)
