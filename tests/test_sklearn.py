import pickle
from dataclasses import fields

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from knn_desktop import Model, Settings, read_table
from knn_desktop.sklearn import KNNClassifier, KNNRegressor

POINTS, CLASSES = make_classification(120, 5, random_state=0)


@pytest.fixture
def mixed():
    draw = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": draw.lognormal(size=60).round(2),
            "color": draw.choice(["red", "green", "blue"], 60),
            "grade": pd.Categorical(draw.choice(["c", "a", "b"], 60), ["c", "a", "b"], ordered=True),
            "day": pd.Timestamp("2031-01-01") + pd.to_timedelta(draw.integers(0, 99, 60), "D"),
        }
    )
    classes = np.where((frame["size"] > 1) ^ (draw.random(60) < 0.2), "oak", "elm")
    return frame.mask(draw.random(frame.shape) < 0.1), classes


@pytest.mark.parametrize("estimator", [KNNClassifier(), KNNRegressor()], ids=str)
def test_scikit_learns_own_checks(estimator):
    check_estimator(estimator, on_skip=None)


def test_every_setting_is_a_parameter():
    taken = {*KNNClassifier().get_params(), *KNNRegressor().get_params()}
    left = {field.name for field in fields(Settings)} - taken
    assert left == {"score", "learned_space", "dropped", "lesson"}  # `scoring`, and what `learn` gives


def test_on_plain_numbers_they_agree_with_scikit_learn():
    for ours, theirs, y in [
        (KNNClassifier(7), KNeighborsClassifier(7), np.array([10, 2])[CLASSES]),
        (KNNRegressor(weighting="inverse"), KNeighborsRegressor(weights="distance"), POINTS[:, 0] ** 2),
    ]:
        expected = make_pipeline(StandardScaler(), theirs).fit(POINTS[:80], y[:80]).predict(POINTS[80:])
        assert ours.fit(POINTS[:80], y[:80]).predict(POINTS[80:]) == pytest.approx(expected)


def test_probabilities_follow_classes_():
    y = np.array(["10", "9"])[CLASSES]  # numpy sorts these as text, and Model as numbers
    fitted = KNNClassifier().fit(POINTS, y)
    assert (fitted.classes_[fitted.predict_proba(POINTS).argmax(1)] == fitted.predict(POINTS)).all()
    assert fitted.score(POINTS, y) > 0.8


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas], ids=["pandas", "polars"])
def test_mixed_columns_and_gaps_are_as_in_a_model(mixed, form):
    frame, classes = mixed
    data = read_table(frame.assign(tree=classes), target="tree").with_logs(["size"])
    choices = {"metric": "gower", "weights": {"size": 3}, "positive": "oak", "threshold": 0.3}
    fitted = KNNClassifier(**choices, log=["size"]).fit(form(frame), classes)
    expected = Model(data, Settings(**choices)).predict(frame)
    assert (pickle.loads(pickle.dumps(fitted)).predict(form(frame)) == expected).all()


def test_lists_may_mix_numbers_and_labels():
    fitted = KNNClassifier(1).fit([[1.5, "red"], [2.5, "red"], [9.5, "blue"], [None, "blue"]], [0, 0, 1, 1])
    assert fitted.predict([[2, "red"], [None, "blue"]]).tolist() == [0, 1]


def test_a_search_over_a_frame_and_over_a_pipeline(mixed):
    search = GridSearchCV(
        KNNClassifier(), {"k": np.array([1, 7]), "metric": ["gower"]}, cv=3, error_score="raise"
    )
    assert search.fit(*mixed).best_score_ > 0.5
    search = GridSearchCV(make_pipeline(PCA(3), KNNClassifier()), {"knnclassifier__k": [3, 9]}, cv=3)
    assert search.fit(POINTS, CLASSES).best_score_ > 0.8


def test_ties_are_free_of_the_order_of_the_rows():
    draw = np.random.default_rng(1)
    points, classes, order = draw.integers(0, 3, (90, 2)), draw.integers(0, 3, 90), draw.permutation(90)
    first, second = (KNNClassifier().fit(points[rows], classes[rows]) for rows in (order, slice(None)))
    assert (first.predict(points) == second.predict(points)).all()


def test_a_run_of_numbers_is_used_and_an_id_is_named():
    frame = pd.DataFrame(
        {"step": range(20), "id": range(20), "other": np.arange(20) % 3 / 2}, index=[*"ab"] * 10
    )
    with pytest.warns(UserWarning, match="Not used.*“id”"):
        fitted = KNNRegressor().fit(frame, np.arange(20))
    assert [column.name for column in fitted.model_.data.attributes] == ["step", "other"]


def test_a_row_with_nothing_known_still_gets_an_answer():
    points, nothing = [[1.0], [2.0], [3.0]], [[np.nan]]
    assert KNNClassifier().fit(points, [*"abb"]).predict(nothing).tolist() == ["b"]
    assert KNNRegressor(log_target=True).fit(points, [1, 10, 100]).predict(nothing) == pytest.approx([10])


def test_auto_learns_with_groups_and_survives_a_pickle():
    draw = np.random.default_rng(0)
    points = draw.normal(size=(160, 8))
    values = 3 * points[:, 0]
    fitted = KNNRegressor(learn="auto").fit(points[:100], values[:100], groups=np.arange(100) // 2)
    assert fitted.model_.settings.is_auto and fitted.model_.data.group
    plain = KNNRegressor().fit(points[:100], values[:100]).score(points[100:], values[100:])
    assert pickle.loads(pickle.dumps(fitted)).score(points[100:], values[100:]) > plain + 0.1
    lower, upper = fitted.predict_interval(points[100:], 0.9).T
    assert ((lower <= values[100:]) & (values[100:] <= upper)).mean() > 0.75


def test_records_go_by_their_keys(mixed):
    fitted = KNNClassifier().fit(*mixed)
    records = [{"color": "red", "size": 3.5}, {"size": 0.2}]
    assert (fitted.predict(records) == fitted.predict(pd.DataFrame(records, columns=[*mixed[0]]))).all()
