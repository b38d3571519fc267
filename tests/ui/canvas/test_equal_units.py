"""An unscaled Euclidean ball is a circle, whatever the shape of the data."""

import numpy as np
import pytest

from knn_desktop import Dataset, Settings
from knn_desktop.engine.projection import Axes
from knn_desktop.figures.key import NOT_TO_SCALE, TO_SCALE
from knn_desktop.figures.scene import Comparison
from knn_desktop.project import Project
from tests.ui.user import RIGHT

UNSCALED = Settings(scaling="none")


def cloud(spreads, settings=UNSCALED, **fields):
    points = np.random.default_rng(0).normal(size=(30, 2)) * spreads + 0.5
    data = Dataset.from_arrays(points, list("AB") * 15, ["x", "y"])
    return Project(data, settings, Axes("x", "y"), probe=(0.1, 0.1), pinned=True, **fields)


def has_equal_units(canvas):
    across, up = canvas.frame.unit
    return across == pytest.approx(up)


@pytest.mark.parametrize("spreads", [(1, 300), (300, 1), (50, 0), (0, 50)])
def test_long_data_keep_equal_units_in_a_plot_of_usable_size(user, spreads):
    user.open(cloud(spreads))
    assert has_equal_units(user.canvas) and min(user.canvas.frame.width, user.canvas.frame.height) > 110


def test_the_user_can_stretch_them_and_the_key_says_so(user):
    user.open(cloud((1, 300)))
    for key, is_stretched in (("Shift+F", True), ("F", False)):
        user.press(key)
        user.wait()
        assert has_equal_units(user.canvas) != is_stretched
        assert (NOT_TO_SCALE in user.window.panels.key.entries) == is_stretched
        assert (TO_SCALE in user.window.panels.key.entries) != is_stretched


@pytest.mark.parametrize("weight", [0, 0.1, 1e4])
def test_units_are_equal_again_when_the_weights_are(user, weight):
    user.open(cloud((1, 1), Settings(scaling="none", weights={"x": weight})))
    user.document.change_settings("Weights", weights=None)
    user.wait()
    assert has_equal_units(user.canvas)


@pytest.mark.parametrize("weight", [0, 0.1, 1e4])
def test_an_unscaled_panel_keeps_them_beside_a_weighted_one(user, weight):
    user.open(cloud((1, 1), Settings(scaling="none", weights={"x": weight}), compared=(UNSCALED,)))
    assert has_equal_units(user.window.panels.canvases[1])
    assert Comparison.of(user.document.project).scenes[1].view.aspect == 1


@pytest.mark.parametrize("key", ["", "N"])
def test_a_scaled_panel_is_not_flattened_by_its_unscaled_neighbor_even_after_a_pan(user, key):
    user.open(cloud((1, 300), compared=(Settings(scaling="zscore"),)))
    width = np.ptp(user.document.project.view.x)
    user.drag((0, 500), (0, 300), (0, 200), button=RIGHT)
    user.press(*key)
    user.wait()
    unscaled, scaled = user.window.panels.canvases
    assert has_equal_units(unscaled) and np.ptp(scaled.frame.view.x) == pytest.approx(width, rel=0.01)
    assert Comparison.of(user.document.project).scenes[1].view.shape == pytest.approx(1, abs=0.5)
