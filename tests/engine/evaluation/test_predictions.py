import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_desktop import Dataset, InputError, Model, Settings
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.engine.evaluation.schemes import Split, hold_out, k_fold, strata
from knn_desktop.engine.learning.cross_validation import cross_validate
from knn_desktop.engine.projection import Axes, Projection, first_axes
from knn_desktop.figures.captions import projection_scores

RNG = np.random.default_rng(0)
CLASSES = (RNG.random(80) < 0.3).astype(int)
POINTS = RNG.normal(size=(80, 3)) + CLASSES[:, None]
DATA = Dataset.from_arrays(POINTS, CLASSES)


def test_class_scores_and_the_roc_curve_match_scikit_learn():
    found = left_out_predictions(Model(DATA, Settings(scaling="none")))
    shares = cross_val_predict(
        KNeighborsClassifier(5), POINTS, CLASSES, cv=LeaveOneOut(), method="predict_proba"
    )
    answers = shares.argmax(1)
    assert (found.confusion == metrics.confusion_matrix(CLASSES, answers)).all()
    expected = metrics.precision_recall_fscore_support(CLASSES, answers)[:3]
    assert np.array([found.precision, found.recall, found.f1]) == pytest.approx(np.array(expected))
    assert found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(CLASSES, answers))
    curve = metrics.roc_curve(CLASSES, shares[:, 1], drop_intermediate=False)
    assert np.array(found.roc[:2]) == pytest.approx(np.array(curve[:2]))
    assert found.roc.area == pytest.approx(metrics.roc_auc_score(CLASSES, shares[:, 1]))
    assert (found.rows_in_cell(1, 0) == np.flatnonzero((CLASSES == 1) & (answers == 0))).all()


def test_value_scores_match_scikit_learn():
    values = POINTS @ [1.0, 2, 0]
    found = left_out_predictions(Model(Dataset.from_arrays(POINTS, values), Settings(scaling="none")))
    answers = cross_val_predict(KNeighborsRegressor(5), POINTS, values, cv=LeaveOneOut())
    scores = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    assert [found.score.value, found.mae, found.r2] == pytest.approx([f(values, answers) for f in scores])
    assert 0 < found.score.interval[0] < found.score.value < found.score.interval[1]


def test_balancing_finds_more_of_the_small_class():
    plain, balanced = (left_out_predictions(Model(DATA, Settings(25, balance=b))) for b in (False, True))
    assert balanced.recall[1] > plain.recall[1] + 0.1


def test_k_fold_fits_the_scales_on_the_training_rows():
    splits = k_fold(DATA, 4, seed=3)
    expected = cross_val_predict(
        make_pipeline(StandardScaler(), KNeighborsClassifier(5)), POINTS, CLASSES, cv=splits
    )
    assert (cross_validate(DATA, Settings(), splits).answers == expected).all()


def test_splits_are_stratified_and_seeded():
    tests = [split.test for split in k_fold(DATA, 5, seed=1)]
    assert sorted(np.concatenate(tests)) == list(range(80))
    assert np.ptp([CLASSES[test].sum() for test in tests]) <= 1
    assert list(k_fold(DATA, 5, seed=1)[0].test) == list(tests[0]) != list(k_fold(DATA, 5, seed=2)[0].test)
    ((training, test),) = hold_out(DATA, 0.25)
    assert (len(training), len(test)) == (60, 20)
    assert CLASSES[test].sum() == pytest.approx(CLASSES.sum() / 4, abs=1)


def test_copies_stay_on_one_side_of_a_split():
    data = Dataset.from_arrays(np.tile(RNG.normal(size=(30, 4)), (2, 1)), [0, 1] * 30)
    for training, test in k_fold(data, 5) + hold_out(data):
        assert not set(training % 30) & set(test % 30)


@pytest.mark.parametrize("labels", ["ab", "aab", "abc", "aaaa", "aaaaaaaaaaab"])
def test_tiny_and_lopsided_tables_still_split(labels):
    data = Dataset.from_arrays(np.arange(len(labels)) + 2.0, list(labels))
    assert cross_validate(data, Settings(), k_fold(data, 10)).score.rows == len(labels)
    assert 0 < cross_validate(data, Settings(), hold_out(data)).score.rows < len(labels)


@pytest.mark.parametrize(("targets", "expected"), [(list("abbbaa"), 1), ([1.5, 2.5, 3.5, 4.5, 0.5, 0.5], 3)])
def test_a_held_out_row_that_its_fold_cannot_place_gets_the_baselines_answer(targets, expected):
    points = [[2, np.nan], [3, np.nan], [4, np.nan], [5, np.nan], [np.nan, 7], [np.nan, 8]]
    split = Split(np.arange(4), np.arange(4, 6))
    found = cross_validate(Dataset.from_arrays(points, targets), Settings(1), [split])
    assert found.answers.tolist() == [expected] * 2


def test_rows_with_no_known_attribute_are_counted_but_not_scored():
    data = Dataset.from_arrays(np.vstack([POINTS, np.full((2, 3), np.nan)]), np.append(CLASSES, [0, 1]))
    for found in (left_out_predictions(Model(data)), cross_validate(data, Settings(), k_fold(data))):
        assert (found.score.rows, found.score.unscored, found.sampled) == (80, 2, False)
    assert projection_scores(Projection(Model(data), Axes("column 1", "column 2"))).text.endswith(
        "2 rows not scored"
    )


def test_rows_that_share_no_attribute_get_a_refusal_for_a_score():
    model = Model(Dataset.from_arrays([[2.5, np.nan], [np.nan, 3.5]], ["a", "b"]))
    for score in (left_out_predictions, Model.leave_one_out):
        with pytest.raises(InputError, match="shares a known attribute"):
            score(model)


def test_components_that_have_no_map_get_no_score_and_are_not_chosen_for_one():
    classes = np.arange(200) % 2
    data = Dataset.from_arrays(
        np.random.default_rng(0).normal(size=(200, 40)) + classes[:, None] / 2, classes
    )
    assert first_axes(data, Settings()).are_components
    assert not first_axes(data, Settings(metric="cosine")).are_components
    assert projection_scores(Projection(Model(data, Settings(metric="cosine")), Axes())).map is None


def test_a_frequent_value_gets_its_own_bin():
    values = np.append(np.linspace(0, 1, 10), np.full(90, 5.0))
    assert len(set(strata(Dataset.from_arrays(np.arange(100.0), values), np.arange(100)))) == 2


@pytest.mark.parametrize(
    "split", [lambda: k_fold(DATA, 1), lambda: hold_out(DATA, 1), lambda: k_fold(DATA, 5, -1)]
)
def test_impossible_splits_are_refused(split):
    with pytest.raises(InputError):
        split()
