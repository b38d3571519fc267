import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_rel
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knn_desktop import Dataset, Model, Settings, learn
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.evaluation.schemes import Split, k_fold
from knn_desktop.engine.evaluation.scores import quick_score
from knn_desktop.engine.learning import rivals
from knn_desktop.engine.learning.cross_validation import cross_validate
from knn_desktop.engine.learning.rivals import design_matrices, score_rivals
from knn_desktop.reports.text_tables import rival_verdict


@pytest.fixture(autouse=True)
def small_forest(monkeypatch):
    monkeypatch.setattr(rivals, "TREES", 12)


def one_of_many(rows=200, seed=0):
    points = np.random.default_rng(seed).normal(size=(rows, 12))
    return points, (points[:, 0] > 0) * 1


def test_the_rivals_are_scikit_learns_on_the_same_folds(monkeypatch):
    monkeypatch.setattr(rivals, "TREE_CELLS", 1600)  # so that the forest grows in parts
    X, y = one_of_many()
    y[::7] = 1 - y[::7]
    data = Dataset.from_arrays(X, y)
    found, splits = score_rivals(Model(data), seed=3), k_fold(data, 5, 3)
    assert found.own.score == cross_validate(data, Settings(), splits).score
    for key, peer in (
        ("linear", LogisticRegression()),
        ("forest", RandomForestClassifier(12, random_state=3)),
    ):
        expected = cross_val_predict(make_pipeline(StandardScaler(), peer), X, y, cv=splits)
        assert found.rivals[key].predictions.answers.tolist() == expected.tolist()


def test_the_interval_is_a_paired_t_tests_but_a_little_wider():
    found = score_rivals(Model(Dataset.from_arrays(*one_of_many())))
    linear = found.rivals["linear"]
    hits = [(each.answers == each.truth) * 1.0 for each in (linear.predictions, found.own)]
    low, high = ttest_rel(*hits).confidence_interval()
    assert low - 0.003 < linear.interval[0] < low and high < linear.interval[1] < high + 0.003
    assert linear.standing == 1 and "beat kNN, by" in rival_verdict(found)


@pytest.mark.parametrize("unit", [1, 1e-170])
def test_for_values_the_interval_agrees_with_a_bootstrap_and_less_is_better(unit):
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, (300, 1))
    found = score_rivals(Model(Dataset.from_arrays(x, (x[:, 0] ** 2 + rng.normal(size=300)) * unit)))
    linear, draws = found.rivals["linear"], rng.integers(300, size=(2000, 300))
    errors = [((each.answers - each.truth) / unit)[draws] for each in (linear.predictions, found.own)]
    differences = np.subtract(*(np.sqrt((each**2).mean(1)) for each in errors))
    assert np.divide(linear.interval, unit) == pytest.approx(
        np.quantile(differences, [0.025, 0.975]), abs=0.03
    )
    assert linear.standing == -1 and "kNN beats the linear model" in rival_verdict(found)


def test_balance_applies_to_the_rivals_too():
    rng = np.random.default_rng(0)
    y = (np.arange(400) < 30) * 1
    data = Dataset.from_arrays(rng.normal(size=(400, 2)) + y[:, None] * 0.8, y)
    plain, balanced = (score_rivals(Model(data, Settings(balance=each))) for each in (False, True))
    assert balanced.rivals["linear"].predictions.score.is_balanced
    assert (
        plain.rivals["linear"].predictions.recall[1]
        < 0.3
        < 0.6
        < balanced.rivals["linear"].predictions.recall[1]
    )


def test_copies_give_the_forest_nothing_away():
    rng = np.random.default_rng(0)
    data = Dataset.from_arrays(rng.normal(size=(80, 4)).repeat(4, 0), rng.integers(0, 2, 80).repeat(4))
    together, apart = (score_rivals(Model(data, Settings(copies_together=each))) for each in (True, False))
    assert together.rivals["forest"].predictions.score.value < 0.65
    assert apart.rivals["forest"].predictions.score.value > 0.9


def test_after_auto_the_folds_are_those_of_its_own_score():
    data = Dataset.from_arrays(*one_of_many())
    model = Model(data, learn(data, "auto", seed=5))
    found = score_rivals(model)
    assert model.settings.is_auto and found.own.score.value == quick_score(model).value
    expected = score_rivals(Model(data), seed=5).rivals["linear"].predictions.answers
    assert found.rivals["linear"].predictions.answers.tolist() == expected.tolist()


def test_scales_and_states_come_from_the_training_rows_alone():
    number = Column("n", "numeric", np.array([1, 3, np.nan, 100]))
    label = Column("c", "nominal", np.array([0, 1, 1, 2.0]), ("a", "b", "c"))
    training, test = design_matrices([number, label], Split(np.arange(3), np.array([3])))
    assert training.tolist() == [[-1, 0, 0, 1], [1, 0, 1, 0], [0, 1, 1, 0]]
    assert test.tolist() == [[98, 0, 0, 0]]


def test_a_class_of_one_row_and_an_empty_column_are_taken():
    X, y = one_of_many(20)
    y[0] = 2
    data = Dataset.from_arrays(X[:, :1], y)
    data = replace(data, columns=(Column("empty", "numeric", np.full(20, np.nan)), *data.columns))
    assert score_rivals(Model(data)).rivals["linear"].predictions.score.value > 0.7


def test_by_time_the_interval_counts_blocks_and_not_rows():
    walks = np.random.default_rng(0).normal(size=(300, 3)).cumsum(0)
    data = Dataset.from_arrays(walks[:, 1:], walks[:, 0])
    data = replace(data, columns=(Column("day", "date", np.arange(300.0)), *data.columns), by_time="day")
    found = score_rivals(Model(data))
    linear = found.rivals["linear"]
    by_rows = rivals._margin(found.own, linear.predictions, found.own.rows)
    assert found.own.rows.min() >= 50 and linear.interval[1] - linear.difference > 2 * by_rows


def test_a_rivals_warnings_stay_unseen_even_when_it_resets_the_filters(monkeypatch, recwarn):
    def noisy(X, y, queries, *_):
        warnings.resetwarnings()
        warnings.warn("from a tree", stacklevel=1)
        return np.full((len(queries), 2), 0.5)

    monkeypatch.setitem(rivals.RIVALS, "forest", rivals.RivalMethod("Random forest", noisy))
    filters = [*warnings.filters]
    score_rivals(Model(Dataset.from_arrays(*one_of_many(40))))
    assert not [each for each in recwarn if "tree" in str(each.message)] and {*filters} <= {*warnings.filters}
