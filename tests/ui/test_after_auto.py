"""The window with Auto in force."""

from functools import cache

import numpy as np
import pytest

from knn_desktop import Dataset, Settings, learn
from knn_desktop.document.derived.learning import Learning
from knn_desktop.document.edits import columns, rows
from knn_desktop.document.edits.settings import add_panel, forget_learning
from knn_desktop.engine.distance_terms import majority_size
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.export import render_figure
from knn_desktop.files.projects.archive import write_project
from knn_desktop.project import Project
from knn_desktop.reports.method import method_paragraph
from knn_desktop.ui.tabs.learn import HEADINGS, OFFERED
from tests.ui.tabs.test_evaluation_and_learning import open_tab

POINTS = np.random.default_rng(0).normal(size=(150, 6))
DATA = Dataset.from_arrays(POINTS, np.where(POINTS[:, 3] + POINTS[:, 1] / 2 > 0.6, "yes", "no"), "abcdef")


@cache
def auto():
    return learn(DATA, "auto")


@pytest.fixture
def improved(clerk):
    clerk.open(Project(DATA, auto()))
    assert clerk.document.project.settings.is_auto
    return clerk


def test_most_of_the_vote_is_more_than_half():
    assert [majority_size(np.array(shares)) for shares in ([0.1, 0.6, 0.3], [0.25] * 4, [1.0])] == [1, 3, 1]


@pytest.mark.parametrize("balance", [False, True])
def test_the_cases_come_heaviest_first_with_the_trends_share(improved, qtbot, balance):
    document = improved.document
    document.change_settings("Balance", balance=balance, k=30)
    row = int(np.abs(POINTS[:, 3] + POINTS[:, 1] / 2 - 0.6).argmin())
    document.select(DATA.ids[[row]])
    improved.wait()
    improved.click_on(improved.window.right.vote.why)
    assert improved.window.drawer.tabs["Queries"].isChecked()
    tab = improved.window.drawer.open("Queries")
    qtbot.waitUntil(lambda: "most of the vote" in tab.remark.text())
    cells, cases = tab.case_cells, tab.case_cells.cases
    assert [cells.heading(col) for col in range(1, 6)] == ["distance", "vote", "trend", "d", "b"]
    assert (np.diff(cases.weights) <= 0).all() and cases.weights.sum() == pytest.approx(1)
    winner = cases.vote.prediction
    of_winner = np.array(DATA.class_names)[DATA.target_column.values[cases.rows].astype(int)] == winner
    assert cases.weights[of_winner].sum() == pytest.approx(
        cases.vote.totals[winner] / sum(cases.vote.totals.values())
    )
    assert float(cells.text(1, 4)) == pytest.approx(POINTS[cases.rows[0], 3], rel=1e-3)
    assert "near by d" in tab.why.text() and "the trend is" in tab.why.text()
    assert cases.breakdown.shares.sum(0) == pytest.approx(1)


@pytest.mark.parametrize("is_auto", [False, True])
def test_what_mattered_is_a_chart_for_any_model_and_exports(user, qtbot, is_auto):
    user.open(Project(DATA, auto() if is_auto else Settings()))
    tab = open_tab(user, "Evaluation")
    page = tab.open("What mattered")
    qtbot.waitUntil(lambda: page.view.chart is not None, timeout=30_000)
    assert tab.scheme.currentText() == ("Auto's folds" if is_auto else "Leave-one-out")
    chart = page.view.chart
    assert chart.y_axis.lanes[-2:] == ("b", "d") and chart.x_axis.title.startswith("accuracy lost")
    assert chart.drawing[-2].points[:, 0].max() == pytest.approx(100 * page.result.value["d"])
    assert b"<svg" in render_figure(tab.pictures()["What mattered"], "svg", FigureOptions()).content


def test_the_learn_tab_leads_with_auto_and_files_every_other_method(improved, monkeypatch):
    monkeypatch.setattr(Learning, "stand_by", lambda *_: None)
    tab = open_tab(improved, "Learn")
    assert tab.methods.method == "auto" and tab.in_force.words.text() == "In the model: Auto"
    improved.click_cell(tab.methods, OFFERED.index("weights"), 0)
    assert tab.methods.method == "auto"
    tab.methods.setFocus()
    improved.press("Down")
    assert tab.methods.method == "tune" and OFFERED[1] in HEADINGS


def test_the_map_keeps_the_score_and_two_attributes_can_still_be_chosen(improved):
    analysis, axes = improved.document.analysis, improved.window.axes
    assert analysis.scene.x_axis.title.startswith("trend") and analysis.scene.y_axis.title == "d"
    assert (
        analysis.scores.whole.is_out_of_fold
        and analysis.scores.map.value > analysis.scores.whole.value - 0.05
    )
    improved.choose(axes.x_choice, "c")
    improved.wait()
    assert analysis.scene.x_axis.title == "c"
    improved.choose(axes.x_choice, "Auto's axes")
    improved.wait()
    assert analysis.fitted.projection.shows_auto


def test_edits_keep_auto_or_set_it_aside_and_undo_brings_it_back(improved):
    document, button = improved.document, improved.window.status.improve
    score = document.analysis.scores.text
    edits = [
        (lambda: rows.delete_rows(document, DATA.ids[:20]), True),
        (lambda: rows.add_empty_row(document), True),
        (lambda: columns.rename_column(document, "d", "depth"), True),
        (lambda: add_panel(document), True),
        (lambda: columns.use_column(document, "a", False), False),
        (lambda: columns.set_target(document, "a"), False),
        (lambda: forget_learning(document), False),
    ]
    for edit, keeps in edits:
        edit()
        improved.wait()
        scores = document.analysis.scores
        assert (scores.whole.is_out_of_fold, scores.projection.shows_auto) == (keeps, keeps)
        assert button.isVisible() != keeps and not improved.window.message.is_failure
        assert ("is set aside" in improved.message) == (document.project.settings.is_auto and not keeps)
        improved.window.message.hide()
        improved.press("Ctrl+Z")
        improved.wait()
        assert document.analysis.scores.text == score


def test_a_saved_project_opens_with_the_same_map_and_scores(improved, tmp_path):
    analysis = improved.document.analysis
    score, x = analysis.scores.text, analysis.fitted.projection.x
    write_project(improved.document.project, tmp_path / "auto.knn")
    improved.open(Project(DATA))
    improved.drop(tmp_path / "auto.knn")
    assert analysis.scores.text == score and analysis.fitted.projection.x.tolist() == x.tolist()
    method = method_paragraph(analysis.fitted.projection.model)
    assert "the trend" in method and "leave-one-out" not in method
