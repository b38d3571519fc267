"""Groups and time in every score, held to scikit-learn's splitters."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneGroupOut, TimeSeriesSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_desktop import Dataset, InputError, Model, Settings, learn
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.evaluation.curves import k_curve
from knn_desktop.engine.evaluation.folds import fold_models
from knn_desktop.engine.evaluation.groups import find_groups
from knn_desktop.engine.evaluation.held_out_votes import misclassified_rows
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.engine.evaluation.schemes import hold_out, k_fold
from knn_desktop.engine.evaluation.scores import quick_score
from knn_desktop.engine.evaluation.tuning import trials
from knn_desktop.engine.learning.cross_validation import honest_score, learn_and_score
from knn_desktop.engine.learning.importance import importance
from knn_desktop.engine.learning.methods import METHODS
from knn_desktop.engine.projection import Axes, Projection, first_axes

PLAIN = Settings(k=5, scaling="none")


def subjects(count=40, each=5, signal=1.5, seed=0):
    """Three attributes tell the subjects apart and nothing else; `signal` tells a little of the class."""
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.arange(count).repeat(each))
    marks = rng.normal(size=(count, 3))[who] + rng.normal(0, 0.01, (len(who), 3))
    points = np.c_[marks, signal * (who % 2) + rng.normal(size=len(who))]
    data = Dataset.from_arrays(np.c_[points, who + 10], who % 2, ["a", "b", "c", "signal", "subject"])
    return replace(data, group="subject"), points, who


def drifting(rows=125, seed=0):
    rng = np.random.default_rng(seed)
    days, x = rng.permutation(rows) + 0.0, rng.normal(size=rows)
    y = days / 10 + 3 * np.sin(2 * x) + rng.normal(0, 0.1, rows)
    data = Dataset.from_arrays(np.c_[days, x, rng.normal(size=rows)], y, ["day", "x", "noise"])
    return replace(data, by_time="day")


@pytest.mark.parametrize(("count", "each"), [(40, 5), (4, 150)], ids=["small groups", "large groups"])
def test_every_score_leaves_the_group_out(count, each):
    data, points, who = subjects(count, each)
    model, classes = Model(data, PLAIN), who % 2
    expected = {
        k: cross_val_predict(KNeighborsClassifier(k), points, classes, groups=who, cv=LeaveOneGroupOut())
        for k in (1, 5)
    }
    accuracies = [np.mean(expected[k] == classes) for k in (1, 5)]
    assert [column.name for column in data.attributes] == ["a", "b", "c", "signal"]
    assert np.array_equal(left_out_predictions(model).answers, expected[5])
    assert np.array_equal(misclassified_rows(model), np.flatnonzero(expected[5] != classes))
    assert model.leave_one_out([1, 5]) == pytest.approx(accuracies)
    curve, score = k_curve(model, [1, 5]), quick_score(model)
    assert curve.left_out == pytest.approx(accuracies)
    assert (curve.training[0], curve.without_copies, curve.holds_out_copies) == (1, None, False)
    assert (score.value, score.scheme) == (pytest.approx(accuracies[1]), "with each subject left out")


def test_no_fold_parts_a_group_and_each_row_is_tested_once():
    data, _, who = subjects()
    folds = k_fold(data, 5)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(data)))
    for training, test in (*folds, *hold_out(data)):
        assert not set(who[training]) & set(who[test])


def test_a_copy_joins_two_groups_and_a_gap_stands_alone():
    data, _, who = subjects()
    first, second = (int(np.flatnonzero(who == each)[0]) for each in (0, 2))
    data = data.with_block(np.array([second]), {c.name: c.values[[first]] for c in data.attributes})
    gaps = np.flatnonzero(who == 7)
    groups = find_groups(data.with_cells("subject", gaps, np.full(5, np.nan)))
    assert len(set(groups[np.isin(who, (0, 2))])) == 1
    assert np.array_equal(groups[gaps], gaps)
    assert len(set(groups)) == 40 - 1 + 4


def test_one_group_gives_no_score():
    data = subjects()[0].with_cells("subject", np.arange(200), np.full(200, 3.0))
    assert quick_score(Model(data)) is None
    with pytest.raises(InputError, match="same “subject”"):
        Model(data).leave_one_out()


def test_the_map_and_its_first_axes_go_by_group():
    data = subjects(signal=2.5)[0]
    axes = first_axes(replace(data, group=None).select(["a", "b", "c", "signal"]), Settings())
    assert "signal" not in (axes.x, axes.y)
    axes = first_axes(data, Settings())
    assert "signal" in (axes.x, axes.y)
    assert quick_score(Projection(Model(data), Axes("a", "b")).map_model).value < 0.7
    assert Projection(Model(data), Axes()).map_model.data.group == "subject"


@pytest.mark.parametrize("method", [name for name in METHODS if name != "best-width"])
def test_no_method_learns_to_predict_noise_from_the_subject(method):
    outcome = learn_and_score(method, subjects(20, 4, signal=0)[0], Settings())
    assert max(outcome.before.value, outcome.after.value) < 0.75


@pytest.mark.parametrize("method", ["gradient", "select", "nca"])
def test_objectives_prefer_what_carries_over_to_other_subjects(method):
    data = subjects(signal=2)[0]
    weights = learn_and_score(method, data, Settings()).weights
    assert weights["signal"] == max(weights.values())


def test_tuning_and_importance_go_by_group():
    data = subjects()[0]
    assert trials(data, Settings())[0].score < 0.85
    assert next(iter(importance(data, Settings(k=15)))) == "signal"


def test_autos_folds_keep_groups_and_it_is_set_aside_if_they_part_one():
    data, _, who = subjects(signal=3)
    model = Model(data, learn(data, "auto", Settings(k=1)))
    of_row = fold_models(model).of_row
    assert all(len(set(of_row[who == each])) == 1 for each in range(40))
    assert not quick_score(model).optimistic
    regrouped = data.with_cells("subject", np.arange(200), np.arange(200) // 5 + 0.0)
    assert not Model(regrouped, model.settings).settings.is_auto
    assert "groups" in model.settings.why_set_aside(regrouped) and not model.settings.why_set_aside(data)


def test_earlier_predicts_later_as_time_series_split():
    data = drifting()
    order = data["day"].values.argsort()
    points = np.array([column.values for column in data.attributes]).T[order]
    values, errors, plain = data["target"].values[order], [], []
    for training, test in TimeSeriesSplit(5).split(points):
        fitted = make_pipeline(StandardScaler(), KNeighborsRegressor(5)).fit(
            points[training], values[training]
        )
        errors += [*(fitted.predict(points[test]) - values[test])]
        plain += [*(values[training].mean() - values[test])]
    model, rmse = Model(data), pytest.approx(np.sqrt(np.mean(np.square(errors))))
    score = quick_score(model)
    assert (score.value, score.rows, score.unscored, score.sampled) == (rmse, 100, 0, False)
    assert score.scheme == "with earlier rows predicting later ones"
    assert left_out_predictions(model).score.value == rmse
    assert honest_score(data, Settings()).value == rmse
    assert k_curve(model).left_out[4] == rmse
    assert model.leave_one_out()[0] == rmse
    assert k_curve(model, [1]).baseline == pytest.approx(np.sqrt(np.mean(np.square(plain))))


def test_rows_of_one_time_stay_together_and_undated_rows_stay_out():
    data = drifting()
    days = np.where(np.arange(125) < 5, np.nan, data["day"].values // 9)
    data = data.with_cells("day", np.arange(125), days)
    assert len(data.time_splits) == 5
    for training, test in data.time_splits:
        assert np.array_equal(training, np.flatnonzero(days < days[test].min()))


def test_by_time_a_group_is_still_held_out():
    data, _, who = subjects()
    data = replace(
        data, columns=(*data.columns, Column("day", "date", np.arange(200.0), used=False)), by_time="day"
    )
    assert sorted(np.concatenate([test for _, test in data.time_splits])) == list(range(35, 200))
    for training, test in data.time_splits:
        assert training.max() < test.min()
        assert not set(who[training]) & set(who[test])


def test_learning_by_time_is_scored_on_later_rows():
    data = drifting()
    for method in ("best-k", "tune", "gradient", "auto"):
        outcome = learn_and_score(method, data, Settings())
        assert outcome.before.value == pytest.approx(quick_score(Model(data)).value)
    assert outcome.found_something
    score = quick_score(Model(data, outcome.settings))
    assert (score.value, score.optimistic) == (pytest.approx(outcome.after.value), False)
    assert k_curve(Model(data, outcome.settings), [outcome.settings.k]).left_out[0] == pytest.approx(
        score.value
    )
    days = data["day"].values
    moved = [
        data.with_cells("day", np.array([row]), np.median(days)) for row in (days.argmin(), days.argmax())
    ]
    for changed in (replace(data, by_time=None), data.take(days < np.median(days)), *moved):
        assert not Model(changed, outcome.settings).settings.is_auto


def test_by_time_auto_outlasts_added_and_deleted_rows_and_no_fold_predicts_a_row_it_learned_from():
    full = drifting()
    order = full["day"].values.argsort()
    data = full.take(np.sort(order[:-6]))
    settings, shifted = learn(data, "auto"), 0
    learned_from = [data.ids[split.training] for split in data.time_splits]
    for kept in (order[:-5], order, order[:-7], order[:-15], order[20:], np.delete(order[:-6], 60)):
        model = Model(full.take(np.sort(kept)), settings)
        found, days = model.evaluate(), model.data["day"].values
        assert found.score.is_out_of_fold and not found.score.optimistic and model.settings.is_auto
        assert np.array_equal(found.rows, model.scored_rows) and len(found.rows) > 0.7 * len(kept)
        for seen, (rows, trained) in zip(learned_from, fold_models(model).held_out(), strict=True):
            assert not np.isin(model.data.ids[rows], seen).any()
            assert trained.data["day"].values.max() < days[rows].min()
        shifted += (model.time_split_of_rows != model.data.time_split_of_rows).any()
    assert shifted >= 2


def test_a_row_that_its_earlier_rows_cannot_answer_gets_their_mean_in_every_score():
    days = np.arange(60.0)
    early, late = np.where(days < 50, days % 7, np.nan), np.where(days < 50, np.nan, days % 5)
    columns = {"early": early, "late": late, "y": days**2}
    day = Column("day", "numeric", days, used=False)
    data = Dataset((*(Column(n, "numeric", v) for n, v in columns.items()), day), "y", by_time="day")
    found = left_out_predictions(Model(data))
    assert found.answers[-10:] == pytest.approx([np.mean(days[:50] ** 2)] * 10)
    assert quick_score(Model(data)).value == found.score.value


@pytest.mark.parametrize("digits", [0, 6])
def test_groups_of_all_sizes_are_left_out_whether_their_rows_are_scattered_or_huddled(digits):
    rng = np.random.default_rng(digits)
    who = np.repeat(np.arange(12), [1, 2, 3, 5, 6, 30, 41, 45, 60, 70, 80, 90])
    spreads = np.where(who % 2, 3, 0.3)[:, None]
    points = (rng.normal(0, 3, (12, 2))[who] + spreads * rng.normal(size=(len(who), 2))).round(digits)
    table = Dataset.from_arrays(points, rng.integers(2, size=len(who)) * 1.0)
    subject = Column("subject", "numeric", who * 1.0, used=False)
    data = replace(table, columns=(*table.columns, subject), group="subject")
    settings, expected = Settings(scaling="none", copies_together=False), np.empty(len(who))
    for each in range(12):
        expected[who == each] = Model(table.take(who != each), settings).predict(points[who == each])
    assert Model(data, settings).evaluate().answers == pytest.approx(expected)
