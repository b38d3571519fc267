from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings, learn
from knn_desktop.engine.evaluation import held_out_votes
from knn_desktop.engine.evaluation.schemes import honest_splits
from knn_desktop.engine.learning.cross_validation import honest_predictions, learn_and_score
from knn_desktop.engine.learning.threshold import is_fitted

RARE = np.arange(400) % 10 == 0
DATA = Dataset.from_arrays(np.random.default_rng(0).normal(size=(400, 2)) + 1.2 * RARE[:, None], RARE)


def recall_of(settings, data=DATA):
    return Model(data, settings).evaluate().caught.recall


@pytest.mark.parametrize("recall", [0.3, 0.75, 0.9])
@pytest.mark.parametrize("start", [Settings(40), Settings(60, weighting="inverse", balance=True)])
def test_it_is_the_highest_threshold_that_catches_the_share(start, recall):
    fitted = learn(DATA, "threshold", replace(start, recall=recall))
    assert fitted.k == start.k and recall_of(fitted) >= recall
    shares = Model(DATA, fitted).evaluate().positive_shares
    least_called = shares[shares >= fitted.threshold * (1 - 1e-9)].min()
    assert recall_of(replace(fitted, threshold=least_called * 1.000001)) < recall
    assert is_fitted(fitted) and not is_fitted(replace(fitted, threshold=0.777))
    assert Model(DATA, fitted).evaluate().score.optimistic


def test_k_rises_to_reach_the_recall_with_about_the_fewest_false_alarms():
    outcome = learn_and_score("threshold", DATA, Settings(3))
    k = outcome.settings.k
    rates = [
        Model(DATA, learn(DATA, "threshold", Settings(each))).evaluate().caught.false_positive_rate
        for each in (30, 60, 100, 150, 250)
    ]
    caught = Model(DATA, outcome.settings).evaluate().caught
    assert caught.recall >= 0.9 and caught.false_positive_rate <= 1.1 * min(rates)
    most = recall_of(Settings(3, threshold=1e-6))
    assert f"At k = 3, at most {most:.1%}" in outcome.notes[0] and f"raised to {k}," in outcome.notes[1]


def test_a_recall_that_no_k_reaches_is_reported():
    outcome = learn_and_score("threshold", DATA, Settings(weighting="gaussian", width=0.01))
    assert outcome.settings.k == 5 and "No k up to" in outcome.notes[0]


def test_held_out_rows_are_judged_by_a_threshold_that_never_saw_them():
    start = Settings(40, weighting="inverse", recall=0.8)
    fitted, expected, thresholds = learn(DATA, "threshold", start), np.empty(400), set()
    for training, test in honest_splits(DATA, start, 0):
        own = learn(DATA.take(training), "threshold", start)
        expected[test] = Model(DATA.take(training), own).predict(DATA.take(test))
        thresholds.add(own.threshold)
    found = honest_predictions(DATA, fitted)
    assert len(thresholds) > 1 and (found.answers == expected).all()
    assert learn_and_score("threshold", DATA, start).caught == found.caught


def test_after_auto_it_is_fitted_to_the_out_of_fold_probabilities():
    auto = learn(DATA, "auto", Settings(1, score="auc"))
    before, fitted = Model(DATA, auto).evaluate(), learn(DATA, "threshold", auto)
    found = Model(DATA, fitted).evaluate()
    assert auto.is_auto and found.score.is_out_of_fold and found.caught.recall >= 0.9
    assert found.positive_shares == pytest.approx(before.positive_shares)
    assert ((found.answers == 1) == (found.positive_shares >= fitted.threshold)).all()


def test_auto_fits_a_fitted_threshold_again_and_keeps_one_that_was_typed():
    noise = np.random.default_rng(1).normal(size=(400, 8))
    data = Dataset.from_arrays(np.c_[noise[:, :1] + 2 * RARE[:, None], noise[:, 1:]], RARE)
    start = Settings(score="balanced", recall=0.8)
    fitted = learn(data, "threshold", start)
    outcome = learn_and_score("auto", data, fitted)
    improved = outcome.settings
    assert improved.is_auto and is_fitted(improved) and improved.threshold != fitted.threshold
    assert improved.threshold == learn(data, "threshold", learn(data, "auto", start)).threshold
    assert 0.8 <= recall_of(improved, data) < 0.85
    assert outcome.after.value == pytest.approx(Model(data, improved).evaluate().score.value, abs=0.03)
    assert improved.unlearned() == fitted.unlearned()
    typed = learn(data, "auto", replace(start, threshold=0.1))
    assert typed.is_auto and typed.threshold == 0.1


@pytest.mark.parametrize("start", [Settings(6), Settings(9, weighting="inverse", balance=True)])
def test_every_threshold_is_scored_by_one_search_as_if_each_row_were_predicted_afresh(start, monkeypatch):
    rng = np.random.default_rng(2)
    points, classes = rng.integers(8, size=(45, 3)) * 1.0, np.arange(45) % 3
    data, searches, visit = Dataset.from_arrays(points, classes), [], held_out_votes.visit_rows
    monkeypatch.setattr(held_out_votes, "visit_rows", lambda *given: searches.append(visit(*given)))
    model = Model(data, replace(start, scaling="none", positive="1", copies_together=False))
    for threshold in (0.5, 1 / 3, 0.01, 1):
        model = model.with_settings(replace(model.settings, threshold=threshold))
        expected = [
            model.explain_point(model.points_of(np.array([row])), row).prediction for row in range(45)
        ]
        assert model.evaluate().answers.tolist() == expected
    assert len(searches) == 1
