import multiprocessing

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from knn_desktop import Dataset, Model
from knn_desktop.document.derived import learning
from knn_desktop.document.edits.columns import rename_column
from knn_desktop.engine.evaluation.curves import k_curve
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.engine.evaluation.schemes import k_fold
from knn_desktop.engine.learning.cross_validation import cross_validate, honest_score
from knn_desktop.engine.learning.methods import learn
from knn_desktop.engine.projection import Axes
from knn_desktop.figures.layers.rows import GHOST_OPACITY, MISTAKE
from knn_desktop.project import Project
from knn_desktop.ui.tabs.learn import OFFERED
from knn_desktop.ui.widgets.labels import scaled_font

LEFT = Qt.MouseButton.LeftButton
RNG = np.random.default_rng(0)
CLASSES = np.arange(80) % 2
POINTS = RNG.normal(size=(80, 5)) + np.outer(CLASSES, [0, 0, 0, 2, 2])


@pytest.fixture
def in_a_thread(monkeypatch):
    """Most tests need not wait for a process to start."""
    monkeypatch.setattr(
        learning, "in_subprocess", lambda work, *given, progress, **_: work(*given, progress=progress)
    )
    monkeypatch.setattr(learning.Learning, "stand_by", lambda *_: None)


def model_of(user):
    return Model(user.document.data, user.document.project.settings)


def open_table(user, targets, **chosen):
    user.document.open(Project(Dataset.from_arrays(POINTS, targets, list("abcde")), **chosen), "table")
    user.wait()


def open_tab(user, title):
    user.press(user.window.drawer.tabs[title].shortcut())
    user.wait()
    assert user.window.drawer.tabs[title].isChecked()
    return user.window.drawer.open(title)


def click_cell(view, row, column=0):
    index = view.model().index(row, column)
    view.scrollTo(index)
    QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())


def run(user, tab, method):
    click_cell(tab.methods, OFFERED.index(method))
    user.click_on(tab.run)
    user.wait()


def test_a_drag_along_the_curve_sets_k_in_one_step(user):
    tab = open_tab(user, "Evaluation")
    user.drag(
        *(
            tab.pages["Curve"].view.mapTo(
                user.window, tab.pages["Curve"].view.to_widget(np.log10(k), 5).toPoint()
            )
            for k in (12, 17, 23)
        )
    )
    assert user.document.project.settings.k == 23
    user.press("Ctrl+Z")
    assert user.document.project.settings.k == 5


def test_the_curve_and_the_scores_follow_an_edit_but_rest_while_hidden(user):
    tab = open_tab(user, "Evaluation")
    user.click((30, 80))
    user.wait()
    user.qtbot.waitUntil(lambda: tab.evaluation.is_current)
    assert (tab.evaluation.curve.left_out[:50] == k_curve(model_of(user)).left_out).all()
    assert f"{model_of(user).leave_one_out()[0]:.1%}" in tab.summary.text()
    open_tab(user, "Learn")
    user.click((70, 90))
    user.wait()
    assert tab.evaluation.curve.rows == 61
    assert open_tab(user, "Evaluation").evaluation.curve.rows == 62


def test_a_click_in_the_confusion_matrix_selects_its_rows_and_the_table_copies(user):
    table = open_tab(user, "Evaluation").pages["Confusion"].table
    found = left_out_predictions(model_of(user))
    click_cell(table, 1, 1)
    assert user.document.selection.tolist() == found.rows_in_cell(2, 1).tolist() != []
    table.setFocus()
    user.press("Ctrl+C")
    lines = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert lines[0][1:] == ["salmon", "sea bass", "eel"] == list(user.document.data.class_names)
    in_that_order = found.confusion[[1, 2, 0]][:, [1, 2, 0]]
    assert [[int(count) for count in line[1:]] for line in lines[1:]] == in_that_order.tolist()


def test_folds_are_seeded(user):
    tab = open_tab(user, "Evaluation")
    user.choose(tab.scheme, "5-fold")
    QTest.keyClick(tab.seed, Qt.Key.Key_Up)
    user.qtbot.waitUntil(lambda: tab.evaluation.is_current, timeout=30_000)
    data = user.document.data
    expected = cross_validate(data, user.document.project.settings, k_fold(data, 5, seed=1))
    assert (tab.evaluation.predictions.positive_shares == expected.positive_shares).all()


def test_the_details_suit_the_target(user):
    tab = open_tab(user, "Evaluation")
    details = tab.results

    def titles():
        return [details.tabText(place) for place in range(details.count()) if details.isTabVisible(place)]

    open_table(user, CLASSES)
    assert titles() == ["Confusion", "Classes", "Scores", "Rivals"]
    open_table(user, POINTS[:, 0] + 0.5)
    assert titles() == ["Predicted", "Ranges", "Scores", "Rivals"]
    assert details.currentWidget() is tab.pages["Predicted"]
    assert "R²" in tab.summary.text()
    open_table(user, None)
    assert (tab.pages["Curve"].view.chart, tab.pages["Predicted"].view.chart) == (None, None)
    assert "no target" in tab.summary.text()


def test_a_kernel_has_a_curve_and_a_best_button_for_its_width(user):
    tab, panel = open_tab(user, "Evaluation"), user.window.right.settings
    user.choose(panel.fields["weighting"], "Gaussian")
    user.wait()
    user.click_on(panel.best_width)
    user.wait()
    assert (tab.evaluation.curve.setting, tab.evaluation.curve.best) == (
        "width",
        model_of(user).settings.width,
    )
    user.choose(tab.pages["Curve"].against, "By k")
    user.wait()
    assert tab.evaluation.curve.setting == "k"


def test_best_picks_k_and_the_status_bar_then_offers_the_honest_score(user, in_a_thread):
    status, best = user.window.status, k_curve(model_of(user)).best
    assert not status.honest.isVisible()
    user.click_on(user.window.right.settings.best_k)
    user.wait()
    assert user.document.project.settings.k == best != 5
    assert "(optimistic)" in status.summary.text()
    user.click_on(status.honest)
    user.wait()
    assert (
        status.summary.text()
        .split(" · ")[1]
        .endswith(honest_score(user.document.data, user.document.project.settings).text)
    )
    assert not status.honest.isVisible()
    user.click((30, 80))
    user.wait()
    assert status.honest.isVisible()
    assert "honest" not in status.summary.text()


def test_the_honest_score_button_stands_right_after_the_whole_score_in_any_type(user, in_a_thread):
    summary, button = user.window.status.summary, user.window.status.honest

    def gap():
        return button.x() - summary.x() - summary.fontMetrics().horizontalAdvance(summary.text())

    user.click_on(user.window.right.settings.best_k)
    for scale in (1.3, 1):
        user.window.status.setFont(scaled_font(scale))
        user.wait()
        user.qtbot.waitUntil(lambda: button.isVisible() and 0 < gap() < 20)


def test_a_report_leads_with_the_honest_score(user, in_a_thread, tmp_path):
    user.click_on(user.window.right.settings.best_k)
    user.wait()
    user.press("Ctrl+Shift+E")
    user.name_file(tmp_path / "report.html")
    user.wait()
    honest = honest_score(user.document.data, user.document.project.settings)
    assert f"guessing: accuracy {honest.value:.1%} against" in (tmp_path / "report.html").read_text("utf-8")


def test_balance_is_a_step_in_the_history(user):
    QTest.keyClick(user.window.right.settings.fields["balance"], Qt.Key.Key_Space)
    assert user.document.project.settings.balance
    user.press("Ctrl+Z")
    assert not user.window.right.settings.fields["balance"].isChecked()


def test_the_misclassified_layer_marks_exactly_those_rows(user):
    def marked():
        parts = user.document.analysis.scene.over
        return [x for part in parts if getattr(part, "symbols", ()) == (MISTAKE,) for x in part.x]

    assert marked() == []
    user.press(user.window.canvas_actions.layers["mistakes"].shortcut())
    for k in (5, 1):
        user.document.change_settings("Change k", k=k)
        user.wait()
        found = left_out_predictions(model_of(user))
        wrong = found.rows[found.answers != found.truth]
        assert marked() == user.document.data["lightness"].values[wrong].tolist() != []


def test_condensing_in_a_process_ghosts_the_dropped_rows_until_it_is_undone(user):
    tab, start = open_tab(user, "Learn"), user.document.project.settings
    run(user, tab, "condense")
    assert user.document.project.settings == start
    assert "Before:" in tab.result.text()
    user.click_on(tab.apply)
    user.wait()
    ghosts, kept = user.document.analysis.scene.rows[:2]
    assert {symbol.opacity for symbol in ghosts.symbols} == {GHOST_OPACITY}
    assert len(kept.x) == len(model_of(user).voting_rows) == 60 - len(ghosts.x)
    assert all(word in user.window.status.summary.text() for word in ("(biased)", "honest"))
    user.press("Ctrl+Z")
    user.wait()
    assert user.document.project.settings == start
    assert len(user.document.analysis.scene.rows[0].x) == 60


def test_cancel_ends_the_process_and_none_outlasts_the_tab(user):
    tab = open_tab(user, "Learn")
    (ready,) = multiprocessing.active_children()
    user.click_on(tab.run)
    assert (tab.run.text(), tab.progress.isVisible()) == ("Cancel", True)
    user.qtbot.wait(100)
    user.click_on(tab.run)
    user.wait()
    assert (tab.run.text(), user.document.learning.runs, ready.is_alive()) == ("Learn", {}, False)
    open_tab(user, "Evaluation")
    assert multiprocessing.active_children() == []


def test_a_click_on_a_trial_applies_it_and_a_stale_result_cannot_be_applied(user, in_a_thread):
    tab = open_tab(user, "Learn")
    run(user, tab, "tune")
    trials = user.document.learning.runs["tune"].outcome.trials
    for row in (4, 20):
        click_cell(tab.table, row)
        assert user.document.project.settings == trials[row].settings
    user.click((30, 80))
    assert not tab.apply.isEnabled()
    assert "Learn again" in tab.result.text()


def test_selection_moves_the_map_off_attributes_that_it_dropped(user, in_a_thread):
    open_table(user, CLASSES, axes=Axes("a", "b"))
    tab = open_tab(user, "Learn")
    run(user, tab, "select")
    user.click_on(tab.apply)
    project = user.document.project
    assert project.settings.weights[project.axes.x] == project.settings.weights[project.axes.y] == 1
    user.wait()
    user.click_on(tab.in_force.forget)
    assert user.document.project.settings.weights is None


def test_a_learned_space_can_be_viewed_and_follows_a_renamed_column(user, in_a_thread):
    tab, document = open_tab(user, "Learn"), user.document
    run(user, tab, "nca")
    user.click_on(tab.apply)
    user.wait()
    user.click_on(tab.in_force.show_space)
    user.wait()
    assert document.analysis.scene.x_axis.title.startswith("principal component")
    before = honest_score(document.data, document.project.settings)
    rename_column(document, "length", "size")
    assert model_of(user).settings.has_learned_space
    assert honest_score(document.data, document.project.settings) == before
    document.change_settings("Change weight", weights={"size": 3})
    user.wait()
    assert "set aside" in tab.in_force.words.text()


def test_one_class_gets_a_message(user):
    open_table(user, ["a"] * 80)
    run(user, open_tab(user, "Learn"), "gradient")
    assert "two different classes" in user.message


def test_a_new_row_never_takes_the_id_of_a_dropped_one(user):
    data = user.document.data
    settings = learn("condense", data, user.document.project.settings)
    user.document.open(Project(data.take(slice(30)), settings), "saved after deleting rows")
    assert user.document.new_ids(1)[0] > settings.dropped.ids.max() > 30
