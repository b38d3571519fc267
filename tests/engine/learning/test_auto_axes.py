from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings, learn
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.evaluation.scores import quick_score
from knn_desktop.engine.projection import Axes, Projection


def drawn(data, settings=None, seed=0):
    model = Model(data, learn(data, "auto", settings, seed))
    assert model.settings.is_auto
    return Projection(model, Axes())


def sum_of_six(rows=240):
    points = np.random.default_rng(0).normal(size=(rows, 8))
    return points, points @ [3, 2, 1, 1, 1, 1, 0, 0]


def test_x_is_the_trend_and_y_the_number_that_matters_most():
    points, sums = sum_of_six()
    view = drawn(Dataset.from_arrays(points, np.where(sums > 0, "up", "down"), "abcdefgh"))
    assert view.x_column.name.endswith("down to up (mostly a, b)") and np.corrcoef(view.x, sums)[0, 1] > 0.95
    assert view.y_column.name == "a" and view.y.tolist() == points[:, 0].tolist()
    assert view.map_score().value > quick_score(view.model).value - 0.03 > 0.85
    x, y, _ = view.positions_of(view.model.data)
    assert x == pytest.approx(view.x) and y == pytest.approx(view.y)


def test_a_trend_of_values_rises_to_the_right_in_any_unit():
    points, sums = sum_of_six()
    view = drawn(Dataset.from_arrays(points * 1e-100, -sums, "abcdefgh"))
    assert np.corrcoef(view.x, -sums)[0, 1] > 0.99 and view.map_score().value < 0.3 * sums.std()


def test_the_maps_score_does_not_leak():
    rng = np.random.default_rng(1)
    points = rng.normal(size=(80, 60))
    data = Dataset.from_arrays(points, points[:, :30].sum(1) > 0)
    view = drawn(data, Settings(k=80))
    assert quick_score(view.map_model).value > 0.9  # the trend has seen these rows
    assert view.map_score().value == pytest.approx(quick_score(view.model).value, abs=0.08)
    assert view.map_score().value < 0.8 and not view.map_score().optimistic


def test_many_classes_are_kept_apart():
    rng = np.random.default_rng(0)
    classes = np.arange(360) % 12
    view = drawn(
        Dataset.from_arrays(4 * np.eye(12)[classes] + rng.normal(size=(360, 12)), classes), Settings(k=1)
    )
    assert view.map_score().value > quick_score(view.model).value - 0.05 > 0.85


def test_without_a_number_y_is_a_mix_and_a_blank_row_is_not_drawn():
    points, sums = sum_of_six()
    flags = np.where(np.arange(240)[:, None], points > 0, np.nan)
    data = Dataset.from_arrays(flags, sums > 0, "abcdefgh")
    view = drawn(data, Settings(k=1))
    assert view.y_column.name.startswith("a mix of attributes") and view.y.std() > 0
    assert view.is_drawn.tolist() == [False] + [True] * 239


def test_a_skewed_y_is_drawn_on_a_logarithmic_scale():
    points, sums = sum_of_six()
    data = Dataset.from_arrays(points[:, 1:], sums > 0, "bcdefgh")
    data = replace(data, columns=(Column("a", "numeric", np.exp(2 * points[:, 0])), *data.columns))
    view = drawn(data)
    assert view.y_column.log and np.corrcoef(view.y, points[:, 0])[0, 1] > 0.99
    assert view.positions_of(data)[1] == pytest.approx(view.y)


def test_the_map_is_scored_by_the_chosen_measure():
    points, sums = sum_of_six()
    view = drawn(Dataset.from_arrays(points, sums > 0), Settings(score="auc"))
    assert view.map_score().key == "auc" and view.map_score().value > 0.95


def test_y_can_be_the_date_that_orders_the_rows():
    points, sums = sum_of_six()
    data = Dataset.from_arrays(points[:, 1:], sums > 0, "bcdefgh")
    day = Column("day", "date", (20_000 + 500 * points[:, 0]).round())
    view = drawn(replace(data, columns=(day, *data.columns), by_time="day"))
    assert view.y_column.name == "day" and view.map_score().by_time == "day"
