import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QObject

from knn_desktop import Dataset, Model, Settings
from knn_desktop.document.derived import analysis
from knn_desktop.document.derived.evaluation import Evaluation
from knn_desktop.document.edits import rows
from knn_desktop.document.edits.settings import add_panel, choose_panel, remove_panel, stop_comparing
from knn_desktop.engine.projection import Axes
from knn_desktop.project import Project


@pytest.fixture
def patient(monkeypatch):
    """An event waits for its jobs however busy the machine is."""
    monkeypatch.setattr(analysis, "WAIT", 30)


@pytest.fixture
def slow_fit(monkeypatch, document, settle):
    """No fit ends until this gate is set."""
    settle()
    gate, fit = threading.Event(), analysis.FittedProject
    monkeypatch.setattr(analysis, "FittedProject", lambda *given: gate.wait(30) and fit(*given))
    yield gate
    gate.set()


def three_attributes(**chosen):
    points = np.random.default_rng(0).normal(size=(40, 3)) * (1, 10, 100)
    return Project(Dataset.from_arrays(points, np.arange(40) % 2, list("abc")), **chosen)


def test_one_edit_to_a_small_table_makes_one_scene_within_its_event(document, settle, patient):
    settle()
    scenes = []
    document.analysis.scene_changed.connect(lambda: scenes.append(document.analysis.scene))
    rows.delete_rows(document, np.array([0]))
    assert [len(scene.projection.x) for scene in scenes] == [59]


def test_moving_the_probe_or_the_view_fits_and_scores_nothing_again(document, settle):
    settle()
    each = document.analysis
    fitted, scores = each.fitted, each.scores
    document.show(probe=(20, 90))
    settle()
    vote = each.vote
    assert vote.rows.tolist() == fitted.projection.explain(20, 90).rows.tolist()
    document.show(view=replace(document.project.view, x=(0, 1)))
    settle()
    assert each.fitted is fitted and each.scores is scores and each.vote is vote
    assert each.scene.view.x == (0, 1)


def test_results_trail_a_slow_fit_and_say_so(document, settle, slow_fit):
    each = document.analysis
    rows.delete_rows(document, np.array([0]))
    assert (each.is_behind, each.scores_are_stale, len(each.fitted_data)) == (True, True, 60)
    slow_fit.set()
    settle()
    assert (each.is_behind, each.scores_are_stale, len(each.fitted_data)) == (False, False, 59)
    assert each.scores.whole.value == Model(document.data, document.project.settings).leave_one_out()[0]


def test_nothing_of_the_last_document_stands_in_for_a_new_one(document, settle, slow_fit):
    document.open(three_attributes(), "Other")
    each = document.analysis
    assert (each.fitted, each.scene, each.vote, each.scores) == (None, None, None, None)


def test_a_refused_fit_leaves_only_its_reason_until_undo(document, settle):
    document.change_settings("Change weights", weights={"lightness": 0, "length": 0})
    settle()
    each = document.analysis
    assert "weight" in each.problem and (each.scene, each.vote, each.scores) == (None, None, None)
    document.undo()
    settle()
    assert not each.problem and len(each.vote) == 5 and each.scene.view == document.project.view


def test_other_axes_get_a_new_view_and_no_probe_but_an_edit_keeps_both(document, settle):
    settle()
    view = document.project.view
    rows.add_rows(document, {"lightness": np.array([900.0]), "length": np.array([900.0])})
    settle()
    assert (document.project.view, document.project.probe) == (view, (54, 60))
    document.show(axes=Axes("length", "lightness"))
    settle()
    assert document.project.view.x[1] > 900 and document.project.probe is None


def test_one_selected_row_gets_its_vote_by_all_the_attributes(document, settle):
    document.open(three_attributes(axes=Axes("a", "b")), "Three")
    document.select(np.array([7]))
    settle()
    assert document.analysis.case.vote.rows.tolist() == Model(document.data).explain_row(7).rows.tolist()
    document.select(np.array([7, 8]))
    settle()
    assert document.analysis.case is None


class TestComparedPanels:
    def test_each_has_the_vote_and_the_score_of_its_own_settings(self, document, settle):
        add_panel(document)
        add_panel(document)
        choose_panel(document, 1)
        rows.delete_rows(document, np.arange(9))
        settle()
        assert [len(each.vote) for each in document.analyses] == [5, 15, 1]
        assert document.analyses[1] is document.analysis
        expected = [Model(document.data, each).leave_one_out()[0] for each in document.project.panels]
        assert [each.scores.whole.value for each in document.analyses] == expected

    def test_a_closed_one_keeps_nothing(self, document, settle):
        add_panel(document)
        add_panel(document)
        remove_panel(document, 0)
        settle()
        assert [len(each.vote) for each in document.analyses] == [15, 1]
        stop_comparing(document)
        settle()
        assert [(each.fitted, each.scene) for each in document.compared] == [(None, None)] * 3

    def test_a_change_of_settings_fits_only_the_chosen_one_again(self, document, settle):
        add_panel(document)
        settle()
        fitted = document.compared[0].fitted
        document.change_settings("Change k", k=3)
        settle()
        assert document.compared[0].fitted is fitted

    def test_one_on_other_components_has_a_view_of_its_own_and_no_probe(self, document, settle):
        document.open(three_attributes(compared=(Settings(scaling="none"), Settings(k=1))), "Three")
        settle()
        document.show(probe=(0, 0))
        settle()
        own, unscaled, alike = document.analyses
        assert [each.is_linked for each in document.analyses] == [True, False, True]
        assert unscaled.vote is None and unscaled.scene.view != own.scene.view == alike.scene.view


class TestEvaluation:
    @pytest.fixture
    def evaluation(self, document, settle, qtbot):
        view = QObject()
        view.setProperty("visible", True)
        made = Evaluation(document.analysis, view)
        settle()
        yield made

    def test_a_new_k_renews_the_predictions_but_not_the_curve(self, document, settle, evaluation):
        curve = evaluation.curve
        document.change_settings("Change k", k=1)
        settle()
        assert evaluation.curve is curve and not evaluation.predictions_are_stale
        assert evaluation.predictions.score.value == curve.left_out[0]

    def test_old_predictions_never_pass_for_those_of_folds(self, document, evaluation, qtbot):
        evaluation.scheme = "10-fold"
        evaluation.follow()
        assert (evaluation.predictions, evaluation.problem) == (None, "Not scored yet.")
        qtbot.waitUntil(lambda: evaluation.is_current, timeout=60_000)
        assert evaluation.predictions.confusion.sum() == 60 and not evaluation.problem
