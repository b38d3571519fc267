from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import NeighborhoodComponentsAnalysis

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.data.samples import stratified_sample
from knn_desktop.engine.evaluation.curves import k_curve
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.engine.evaluation.schemes import k_fold
from knn_desktop.engine.evaluation.scores import quick_score, score_answers
from knn_desktop.engine.learning.cross_validation import cross_validate, learn_and_score
from knn_desktop.engine.learning.methods import METHODS, learn
from knn_desktop.engine.learning.spaces import NCA_STEPS, nca_matrix
from knn_desktop.engine.projection import first_axes
from knn_desktop.figures.charts import curve_chart
from knn_desktop.figures.layers.queries import QueryPredictions
from knn_desktop.reports.text_tables import summary_rows
from tests.engine import brute_force_scores as reference

BALANCED = Settings(balance=True)


def lopsided(common=570, rare=30, seed=0):
    classes = np.repeat([0, 1], [common, rare])
    points = np.random.default_rng(seed).normal(size=(len(classes), 2)) + 1.4 * classes[:, None]
    return Dataset.from_arrays(points, classes)


def two_common_and_one_rare(common, rare):
    """a and b tell the common classes apart, and only c tells the rare one."""
    classes = np.repeat([0, 1, 2], [common, common, rare])
    shifts = np.array([[0, 0, 0], [2, 2, 0], [1, 1, 4]])[classes]
    return Dataset.from_arrays(
        np.random.default_rng(0).normal(size=shifts.shape) + shifts, classes, list("abc")
    )


@pytest.mark.parametrize("weighting", ["uniform", "inverse_square"])
def test_balanced_scores_equal_brute_force_and_the_textbooks_stays_plain(weighting):
    rng = np.random.default_rng(0)
    data = Dataset.from_arrays(rng.integers(2, 8, size=(60, 2)), rng.choice(3, 60, p=[0.7, 0.2, 0.1]))
    settings = replace(BALANCED, weighting=weighting)
    for k, by_curve in zip([1, 3, 8], k_curve(Model(data, settings), [1, 3, 8]).left_out, strict=True):
        model = Model(data, replace(settings, k=k))
        found = reference.left_out(data, model.settings)
        assert [by_curve, quick_score(model).value] == pytest.approx(
            [reference.balanced_accuracy(*found)] * 2
        )
        assert model.leave_one_out()[0] == pytest.approx(reference.accuracy(*found))


def test_balanced_accuracy_matches_scikit_learn_by_every_scheme():
    data, queries = lopsided(), lopsided(seed=1)
    model = Model(data, BALANCED)
    for found in (left_out_predictions(model), cross_validate(data, BALANCED, k_fold(data))):
        assert found.score.value == pytest.approx(balanced_accuracy_score(found.truth, found.answers))
        assert found.score.as_balanced(False).value == pytest.approx(np.mean(found.truth == found.answers))
    expected = balanced_accuracy_score(queries["target"].values, model.predict(queries))
    assert f"balanced accuracy {expected:.1%}" in QueryPredictions.of(model, queries).summary


def test_the_interval_of_balanced_accuracy_covers_the_truth_95_times_in_100():
    rng, model, truth = np.random.default_rng(0), Model(lopsided(), BALANCED), np.repeat([0, 1], [950, 50])
    draws = (np.where(rng.random(1000) < np.where(truth, 0.6, 0.95), truth, 1 - truth) for _ in range(400))
    intervals = [score_answers(model, answers, truth).interval for answers in draws]
    assert 0.93 < np.mean([low < 0.775 < high for low, high in intervals]) < 0.99


@pytest.mark.parametrize("name", ["best-k", "tune"])
def test_best_and_tune_do_not_undo_balance(name):
    data = lopsided()
    assert left_out_predictions(Model(data, learn(name, data, BALANCED))).recall[1] > 0.75


def test_the_best_width_does_not_undo_balance():
    data, settings = lopsided(), replace(BALANCED, k=None, weighting="gaussian")
    assert left_out_predictions(Model(data, learn("best-width", data, settings))).recall[1] > 0.75


@pytest.mark.parametrize("name", METHODS)
def test_every_method_is_judged_by_balanced_accuracy(name):
    data, settings = lopsided(90, 10), replace(BALANCED, weighting="gaussian")
    outcome, found = learn_and_score(name, data, settings), cross_validate(data, settings, k_fold(data, 5))
    assert outcome.after.name == "balanced accuracy"
    assert outcome.before.value == pytest.approx(balanced_accuracy_score(found.truth, found.answers))


@pytest.mark.parametrize("name", ["info-gain", "gradient", "simplex", "genetic", "select", "select-backward"])
def test_learned_weights_heed_a_class_too_rare_for_a_plain_sample(name):
    weights = learn(name, two_common_and_one_rare(5000, 20), BALANCED).weights
    assert weights["c"] >= 0.5 * max(weights.values())


@pytest.mark.parametrize("name", ["nca", "neural-outputs"])
def test_a_learned_space_heeds_the_rare_class(name):
    data, queries = lopsided(290, 10), lopsided(500, 500, seed=1)
    spaces = (learn(name, data, Settings(balance=balance)).learned_space for balance in (False, True))
    plain, balanced = (Model(data, Settings(40, balance=True, learned_space=space)) for space in spaces)
    assert plain.settings != balanced.settings
    assert QueryPredictions.of(balanced, queries).score.value > 0.75


def test_nca_with_equal_weights_is_scikit_learns():
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=90)
    points, start = rng.normal(size=(90, 4)) + np.outer(classes, [1, 0, 0, 0]), np.eye(4)[:2] / 2
    expected = NeighborhoodComponentsAnalysis(init=start, max_iter=NCA_STEPS).fit(points, classes).components_
    assert nca_matrix(points, classes, np.ones(90), start) == pytest.approx(expected, rel=1e-4)


def test_the_first_axes_show_the_rare_class():
    data = two_common_and_one_rare(3000, 25)
    plain, balanced = (first_axes(data, Settings(balance=balance)) for balance in (False, True))
    assert (plain.x, plain.y, balanced.y) == ("a", "b", "c")


@pytest.mark.parametrize("balance", [False, True])
def test_a_sample_keeps_the_rare_class_and_still_estimates_the_whole(balance):
    model = Model(lopsided(9960, 40), Settings(25, balance=balance))
    whole, sample = left_out_predictions(model), left_out_predictions(model, most_rows=1000)
    assert sample.confusion.sum(1).tolist() == [960, 40]
    for score in (sample.score.as_balanced(False), sample.score.as_balanced(True)):
        assert score.value == pytest.approx(whole.score.as_balanced(score.is_balanced).value, abs=0.01)
    assert sample.precision[0] == pytest.approx(whole.precision[0], abs=0.001)
    assert k_curve(model, [25], most_rows=1000).left_out[0] == pytest.approx(sample.score.value)


def test_a_sample_has_its_size_and_is_even_only_on_request():
    classes, rows = np.repeat([0, 1, 3], [7000, 2990, 10]), np.arange(10_000)
    even, plain = (
        np.bincount(classes[stratified_sample(rows, classes, 1000, even)]) for even in (True, False)
    )
    assert even.tolist() == [495, 495, 0, 10]
    assert (plain.sum(), plain[3], plain[0]) == (1000, 10, pytest.approx(700, abs=40))
    assert len(set(stratified_sample(rows, rows % 1000, 600, True) % 1000)) == 600


@pytest.mark.parametrize(("balance", "label"), [(False, "baseline 5%"), (True, "baseline 50%")])
def test_the_chart_holds_its_curves_and_gives_the_baseline_in_the_unit_of_the_score(balance, label):
    model = Model(lopsided(), Settings(balance=balance))
    chart, score = curve_chart(k_curve(model), 5), quick_score(model)
    (low, high), lines = chart.view.y, dict(chart.legend)
    assert all(low < y < high for line in lines.values() for y in line.points[:, 1])
    assert (list(lines)[-1], chart.y_axis.title) == (label, "balanced error (%)" if balance else "error (%)")
    assert lines["leave-one-out"].points[4].tolist() == pytest.approx([np.log10(5), 100 * (1 - score.value)])


def test_errors_in_times_have_their_unit():
    data = Dataset.from_arrays(np.arange(5.0, 10), np.arange(5.0, 10) * 300)
    model = Model(data.with_column("target", replace(data["target"], kind="duration")), Settings(1))
    rows = {name: cells for name, *cells in summary_rows(left_out_predictions(model))}
    assert (rows["MAE"][0], rows["RMSE"][2]) == ("0:02:00", "0:07:04")
    assert curve_chart(k_curve(model), 1).y_axis.ticks(0, 400, 4)[1] == (120, "2:00")


def test_scores_of_values_are_the_same_in_any_unit():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(80, 3))
    values = points[:, 2] + rng.normal(0, 0.5, 80)

    def facts(unit):
        data = Dataset.from_arrays(points, values * unit)
        found, curve = left_out_predictions(Model(data)), k_curve(Model(data))
        in_units = (
            np.array([found.score.value, *found.score.interval, curve.baseline, *curve.left_out]) / unit
        )
        weights = learn("select", data, Settings()).weights.values()
        return [*in_units, found.r2, curve.best, *weights, first_axes(data, Settings()).y]

    assert facts(1e-180) == pytest.approx(facts(1))
