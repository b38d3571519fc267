"""Every score, the curves over the threshold and the calibration plot, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from knn_desktop import Dataset, Model, Settings, learn
from knn_desktop.engine.evaluation.curves import k_curve, width_curve
from knn_desktop.engine.evaluation.predictions import UNSEEN, left_out_predictions
from knn_desktop.engine.evaluation.scores import measured, quick_score
from knn_desktop.engine.evaluation.tuning import trials
from knn_desktop.engine.learning.cross_validation import learn_and_score
from knn_desktop.engine.learning.rivals import score_rivals
from knn_desktop.engine.runtime.errors import InputError

RNG = np.random.default_rng(0)
RARE = (np.arange(120) % 6 == 0).astype(int)
POINTS = RNG.normal(size=(120, 2)) + RARE[:, None] * 1.3
VALUES = POINTS[:, 0] + RNG.standard_t(2, 120)
DATA, RAW = Dataset.from_arrays(POINTS, RARE), Settings(7, scaling="none")
BY_SHARES = {
    "accuracy": lambda truth, shares: metrics.accuracy_score(truth, shares > 0.5),
    "balanced": lambda truth, shares: metrics.balanced_accuracy_score(truth, shares > 0.5),
    "f1": lambda truth, shares: metrics.f1_score(truth, shares > 0.5),
    "auc": metrics.roc_auc_score,
    "brier": metrics.brier_score_loss,
}


def shares_at(k):
    neighbors = KNeighborsClassifier(k).fit(POINTS, RARE).kneighbors(return_distance=False)
    return RARE[neighbors].mean(1)


@pytest.mark.parametrize("key", BY_SHARES)
def test_the_score_the_curve_and_best_follow_the_chosen_measure(key):
    model, ks = Model(DATA, replace(RAW, score=key)), [1, 3, 7, 15, 31]
    expected = [BY_SHARES[key](RARE, shares_at(k)) for k in ks]
    curve = k_curve(model, ks)
    assert curve.left_out == pytest.approx(expected) and model.leave_one_out(ks) == pytest.approx(expected)
    assert curve.left_out[ks.index(curve.best)] == pytest.approx((min if key == "brier" else max)(expected))
    for score in (quick_score(model), model.evaluate().score, Model(DATA, RAW).evaluate().scored_by(key)):
        assert (score.key, score.value) == (key, pytest.approx(expected[2]))
        assert score.interval[0] < score.value < score.interval[1]
        assert score.baseline == curve.baseline
    assert learn(DATA, "best-k", model.settings).k == k_curve(model).best


@pytest.mark.parametrize("key", BY_SHARES)
def test_a_baseline_is_the_score_of_the_best_constant(key):
    prior = DummyClassifier().fit(POINTS, RARE).predict_proba(POINTS)[:, 1]
    expected = BY_SHARES[key](RARE, np.ones(120) if key == "f1" else prior)
    assert quick_score(Model(DATA, Settings(score=key))).baseline == pytest.approx(expected)


def test_mae_is_a_score_of_values_with_the_median_for_its_baseline():
    model = Model(Dataset.from_arrays(POINTS, VALUES), replace(RAW, score="mae"))
    answers = cross_val_predict(KNeighborsRegressor(7), POINTS, VALUES, cv=LeaveOneOut())
    found = model.evaluate()
    assert found.score.value == pytest.approx(metrics.mean_absolute_error(VALUES, answers))
    assert k_curve(model, [3, 5, 7]).left_out[2] == pytest.approx(found.score.value)
    assert found.score.baseline == pytest.approx(np.abs(VALUES - np.median(VALUES)).mean())
    assert found.r2 == pytest.approx(metrics.r2_score(VALUES, answers))


def test_the_curves_over_the_threshold_and_the_calibration_are_scikit_learns():
    found, shares = Model(DATA, replace(RAW, k=20)).evaluate(), shares_at(20)
    false, true, thresholds = metrics.roc_curve(RARE, shares, drop_intermediate=False)
    precisions, recalls, _ = metrics.precision_recall_curve(RARE, shares)
    roc = found.roc
    assert np.array([roc.false_positive_rates, roc.true_positive_rates]) == pytest.approx(
        np.array([false, true])
    )
    assert roc.shares == pytest.approx(thresholds)
    assert roc.precisions == pytest.approx(precisions[::-1]) and true == pytest.approx(recalls[::-1])
    assert roc.average_precision == pytest.approx(metrics.average_precision_score(RARE, shares))
    # Just under each edge, where scikit-learn's rounding cannot move a row to the next bin.
    observed, predicted = calibration_curve(RARE, shares * (1 - 1e-12), n_bins=10)
    assert np.array(found.calibration[:2]) == pytest.approx(np.array([predicted, observed]))


@pytest.mark.parametrize("settings", [RAW, replace(RAW, k=12, weighting="inverse", balance=True)])
def test_each_point_of_the_roc_curve_is_the_model_at_that_threshold(settings):
    roc = Model(DATA, settings).evaluate().roc
    for point in range(1, roc.last_point + 1):
        caught = Model(DATA, replace(settings, threshold=roc.threshold_of(point))).evaluate().caught
        expected = roc.true_positive_rates[point], roc.false_positive_rates[point], roc.precisions[point]
        assert (caught.recall, caught.false_positive_rate, caught.precision) == pytest.approx(expected)


@pytest.mark.parametrize("classes", [3, 40])
@pytest.mark.parametrize("key", ["f1", "auc", "brier"])
def test_of_many_classes_the_positive_one_stands_against_the_rest(classes, key):
    labels = np.where(RARE, 1, np.random.default_rng(1).integers(2, classes + 1, 120))
    settings = Settings(9, weighting="gaussian", score=key, positive=1, threshold=0.3)
    model = Model(Dataset.from_arrays(POINTS, labels), settings)
    found = model.evaluate()
    shares = (found.answers == model.positive) * 1.0 if key == "f1" else found.positive_shares
    assert found.score.value == pytest.approx(BY_SHARES[key](RARE, shares))
    assert k_curve(model, [2, 5, 9]).left_out[2] == pytest.approx(found.score.value)
    curve = width_curve(model)
    assert curve.left_out[-5] == pytest.approx(
        quick_score(model.with_settings(replace(settings, width=curve.values[-5]))).value
    )


@pytest.mark.parametrize("key", ["f1", "auc", "brier"])
def test_the_intervals_cover_about_95_percent(key):
    rng = np.random.default_rng(0)

    def score(rows):
        truth = rng.random(rows) < 0.15
        shares = 1 / (1 + np.exp(1.5 - 2 * truth - rng.normal(size=rows)))
        return measured(
            key, (shares > 0.5) * 1.0 if key == "f1" else shares, truth * 1.0, 1, np.ones(rows), None
        )

    true, intervals = score(200_000).value, [score(400).interval for _ in range(400)]
    assert 0.92 < np.mean([low <= true <= high for low, high in intervals]) < 0.98


def test_one_positive_row_says_next_to_nothing_about_the_auc():
    low, high = measured(
        "auc", np.arange(50) / 50, (np.arange(50) == 25) * 1.0, 1, np.ones(50), None
    ).interval
    assert low < 0.1 and high > 0.9


def test_a_sample_that_favors_the_rare_class_still_estimates_every_score():
    rng = np.random.default_rng(0)
    rare = np.arange(8000) % 20 == 0
    model = Model(
        Dataset.from_arrays(rng.normal(size=(8000, 2)) + 2 * rare[:, None], rare), Settings(score="f1")
    )
    whole, sample = left_out_predictions(model), left_out_predictions(model, most_rows=2000)
    assert sample.sampled and sample.truth.mean() > 0.15
    for exact, estimate in zip(whole.scores, sample.scores, strict=True):
        assert (
            estimate.interval[0] < exact.value < estimate.interval[1] and estimate.baseline == exact.baseline
        )


@pytest.mark.parametrize("key", ["auc", "brier"])
def test_tune_auto_and_the_rivals_go_by_the_chosen_score(key):
    settings = Settings(1, score=key)
    found = trials(DATA, settings)
    assert [each.score for each in found] == pytest.approx(
        sorted((each.score for each in found), reverse=key == "auc")
    )
    assert found[0].score == pytest.approx(quick_score(Model(DATA, found[0].settings)).value)
    outcome = learn_and_score("auto", DATA, settings)
    assert outcome.after.beats(outcome.before) and (outcome.after.value > outcome.before.value) == (
        key == "auc"
    )
    assert quick_score(Model(DATA, outcome.settings)).value == pytest.approx(outcome.after.value)
    assert min(outcome.importance.values()) > 0
    assert score_rivals(Model(DATA, settings)).rivals["linear"].standing == 1


def test_the_positive_class_is_the_rarest_and_stays_so_in_every_fold():
    assert Model(Dataset.from_arrays(POINTS, np.where(RARE, "a", "b"))).evaluate().positive_name == "a"
    even = Dataset.from_arrays(POINTS, ["no", "yes"] * 60)
    assert Model(even, Settings(threshold=0.3)).settings.positive == "yes"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"positive": "maybe"}, "no class “maybe”. Choose from 0, 1"),
        ({"score": "mae"}, "Choose from accuracy, balanced, f1, auc, brier"),
        ({"score": "luck"}, "no score “luck”"),
        *(({"threshold": bad}, "threshold must be") for bad in (0, 1.1, float("nan"), "half")),
        ({"recall": 90}, "recall must be"),
    ],
)
def test_bad_choices_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        Model(DATA, Settings(**given))


def test_a_second_table_gets_the_whole_evaluation_even_with_a_class_of_its_own():
    names = np.where(RARE, "yes", "no").astype(object)
    model = Model(Dataset.from_arrays(POINTS[:80], names[:80]), replace(RAW, score="auc"))
    names[-1], names[-2] = "maybe", None
    found, known = (
        model.evaluate(Dataset.from_arrays(POINTS[80:], names[80:])),
        np.delete(np.arange(80, 120), -2),
    )
    peer = KNeighborsClassifier(7).fit(POINTS[:80], names[:80])
    assert found.class_names == ("no", "yes", UNSEEN) and found.rows.tolist() == (known - 80).tolist()
    expected = metrics.confusion_matrix(
        names[known], peer.predict(POINTS[known]), labels=["no", "yes", "maybe"]
    )
    assert (found.confusion == expected).all()
    assert found.score.value == pytest.approx(
        metrics.roc_auc_score(RARE[known], peer.predict_proba(POINTS[known])[:, 1])
    )
    assert found.baselines["accuracy"] == pytest.approx(np.mean(names[known] == "no"))
    with pytest.raises(InputError, match="No query has both"):
        model.evaluate(Dataset.from_arrays(POINTS[80:]))
    with pytest.raises(InputError, match="like=data"):
        model.evaluate(POINTS[80:])
