"""After Auto every score is out of fold, and Auto is applied only where it helps."""

import json
from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings, learn
from knn_desktop.cli import main
from knn_desktop.engine.evaluation.curves import k_curve
from knn_desktop.engine.evaluation.folds import kept_predictions
from knn_desktop.engine.evaluation.held_out_votes import left_out_answers
from knn_desktop.engine.evaluation.scores import quick_score
from knn_desktop.engine.learning import methods
from knn_desktop.engine.learning.cross_validation import NO_BETTER, learn_and_score
from knn_desktop.files.projects.archive import read_project, write_project
from knn_desktop.project import Project
from tests.engine.learning.test_auto import houses


def noise(seed):
    rng = np.random.default_rng(seed)
    return Dataset.from_arrays(rng.normal(size=(100, 200)), rng.permutation(100) % 2)


@pytest.fixture(scope="module")
def model():
    data = houses(300, has_classes=True)
    return Model(data, learn(data, "auto"))


def test_pure_noise_scores_chance_everywhere():
    outcomes = [(data, learn_and_score("auto", data, Settings())) for data in map(noise, range(4))]
    assert np.mean([outcome.after.value for _, outcome in outcomes]) == pytest.approx(0.5, abs=0.07)
    applied = [(Model(data, each.settings), each) for data, each in outcomes if each.found_something]
    assert applied
    for model, outcome in applied:
        assert quick_score(model).value == pytest.approx(outcome.after.value)
        assert model.leave_one_out() == pytest.approx([outcome.after.value])
        assert k_curve(model).left_out.max() < 0.7


def test_settings_that_it_does_not_beat_come_back_as_given():
    points = np.random.default_rng(0).normal(size=(60, 3)) + 20 * (np.arange(60) % 2)[:, None]
    data, settings = Dataset.from_arrays(points, np.arange(60) % 2), Settings(k=3)
    outcome = learn_and_score("auto", data, settings)
    assert (outcome.found_something, outcome.notes) == (False, (NO_BETTER,))
    assert learn(data, "auto", settings) is settings


def test_each_kept_prediction_is_that_of_auto_learned_without_its_fold(model):
    data, folds = model.data, model.settings.folds
    test = folds.of_row == 2
    training = data.take(~test)
    alone = Model(training, methods.learn("auto", training, Settings()))
    assert folds.probabilities[test] == pytest.approx(alone.probabilities(data.take(test)), abs=1e-4)


def test_a_project_keeps_the_predictions_and_an_edit_is_scored_afresh(model, tmp_path):
    rows, path = np.arange(300), tmp_path / "a.knn"
    write_project(Project(model.data, model.settings), path)
    opened = read_project(path)
    answers, _ = kept_predictions(Model(opened.data, opened.settings), rows)
    assert (answers == model.settings.folds.answers).all()
    edited = Model(opened.data.with_cells("area", rows[:1], np.array([9.0])), opened.settings)
    assert kept_predictions(edited, rows) is None
    fresh = left_out_answers(edited, rows)
    assert edited.class_names[int(fresh[0])] == "grand"
    assert np.mean(fresh == answers) > 0.97


def test_damaged_predictions_are_refused(model, tmp_path):
    record = model.settings.lesson
    broken = replace(record, folds=replace(record.folds, of_row=record.folds.of_row + 1))
    with pytest.raises(InputError, match="held-out predictions"):
        write_project(Project(model.data, replace(model.settings, lesson=broken)), tmp_path / "a.knn")


def test_the_command_learns_it_and_then_scores_it_as_it_promised(tmp_path, capsys):
    def knn(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    write_project(Project(houses(300)), tmp_path / "a.knn")
    learned = knn("learn", tmp_path / "a.knn", "--method", "auto", "-o", tmp_path / "b.knn")
    scored = knn("evaluate", tmp_path / "b.knn")
    assert learned["changed"] and learned["after"] < learned["before"] / 2
    assert list(learned["importance"])[:2] == ["area", "town"]
    assert (scored["scheme"], scored["optimistic"]) == ("held-out", False)
    assert scored["rmse"] == pytest.approx(learned["after"])
