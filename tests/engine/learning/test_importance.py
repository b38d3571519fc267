from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Settings, learn
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.learning.importance import MOST_ATTRIBUTES, importance


def test_the_attribute_that_decides_the_class_costs_about_half_the_accuracy():
    points = np.random.default_rng(0).normal(size=(400, 3))
    found = importance(Dataset.from_arrays(points, points[:, 1] > 0, "abc"), Settings())
    assert next(iter(found)) == "b" and found["b"] == pytest.approx(0.45, abs=0.08)
    assert abs(found["a"]) < 0.03 and abs(found["c"]) < 0.03


@pytest.mark.parametrize("unit", [1e-170, 1000])
def test_importance_for_values_is_in_the_unit_of_the_target(unit):
    points = np.random.default_rng(0).normal(size=(200, 2))
    plain, scaled = (
        importance(Dataset.from_arrays(points, points[:, 0] * each, "ab"), Settings()) for each in (1, unit)
    )
    assert 1 < plain["a"] < 1.5 and scaled["a"] / unit == pytest.approx(plain["a"])


def test_categories_and_gaps_are_shuffled_and_an_unused_attribute_has_none():
    rng = np.random.default_rng(0)
    points, codes = rng.normal(size=(300, 2)), rng.integers(0, 3, 300)
    points[::5, 0] = np.nan
    data = Dataset.from_arrays(points, codes, "ab")
    data = replace(data, columns=(Column("kind", "nominal", codes + 0.0, ("x", "y", "z")), *data.columns))
    found = importance(data, Settings(weights={"b": 0}))
    assert found["kind"] > 0.5 and abs(found["a"]) < 0.05 and found["b"] == 0


def test_weights_learned_on_noise_make_no_attribute_important():
    rng = np.random.default_rng(0)
    data = Dataset.from_arrays(rng.normal(size=(100, 40)), rng.integers(0, 2, 100))
    assert max(importance(data, learn(data, "select")).values()) < 0.08


def test_of_very_many_attributes_the_promising_ones_are_measured():
    points = np.random.default_rng(0).normal(size=(120, 1000))
    points[:, 777] *= 100
    found = importance(Dataset.from_arrays(points, points[:, 777] > 0), Settings(scaling="none"))
    assert len(found) <= MOST_ATTRIBUTES and found["column 778"] > 0.3
