from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Model, Settings
from knn_desktop.engine.data.synthetic_recipe import Recipe
from knn_desktop.engine.evaluation.curves import k_curve, whole_k_curve, width_curve
from knn_desktop.engine.experiments import samples
from knn_desktop.engine.experiments.samples import with_truth
from knn_desktop.engine.synthetic.tables import generate
from knn_desktop.figures.charts import curve_chart
from knn_desktop.project import COLORS


def test_k_goes_on_to_every_other_row_and_the_best_is_still_that_of_the_button():
    model = Model(generate(Recipe.usual("mixture", 120)))
    curve = whole_k_curve(model)
    assert curve.values[-1] == 119 and curve.best == k_curve(model).best
    assert curve.left_out == pytest.approx(model.leave_one_out(curve.values.tolist()))


@pytest.mark.parametrize("shape", ["blobs", "moons", "curve"])
def test_the_true_error_is_that_of_each_setting_on_fresh_rows(shape):
    model = Model(generate(Recipe.usual(shape, 40)), Settings(weighting="gaussian"))
    fresh = samples.TestRows.fresh(model)
    for curve in (with_truth(k_curve(model, [1, 4, 30]), model), with_truth(width_curve(model), model)):
        errors = 1 - curve.true if curve.is_accuracy else curve.true
        for index in (0, 1, -1):
            each = model.with_settings(replace(model.settings, **{curve.setting: curve.values[index].item()}))
            assert errors[index] == pytest.approx(fresh.error(each))
        assert (curve.bayes is None) == (shape == "moons")


def test_the_chart_has_the_bayes_error_and_none_of_the_classes_colors():
    recipe = Recipe.usual("mixture", 60)
    model = Model(generate(recipe))
    lines = dict(curve_chart(with_truth(whole_k_curve(model), model), 5).legend)
    assert lines[f"Bayes {recipe.bayes_error:.0%}"].points[0, 1] == pytest.approx(100 * recipe.bayes_error)
    assert np.all(lines["true error"].points[:, 1] >= 100 * recipe.bayes_error - 1e-9)
    assert not {line.color for line in lines.values()} & set(COLORS)


def test_the_certain_errors_near_the_largest_k_do_not_flatten_a_small_tables_curve():
    curve = whole_k_curve(Model(generate(Recipe.usual("moons", 40))))
    assert curve.left_out[-1] == 0 and curve_chart(curve, 5).view.y[1] < 60
