import threading
from contextlib import contextmanager

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.document.derived import analysis, evaluation
from knn_desktop.document.edits.settings import add_panel
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.project import Project
from knn_desktop.ui.teaching.compare_panels import ComparePanels
from knn_desktop.ui.widgets.labels import DimOverlay
from tests.engine.evaluation.test_balanced import lopsided
from tests.engine.evaluation.test_duplicates import oversampled
from tests.ui.tabs.test_evaluation_and_learning import open_tab


def is_dimmed(widget):
    return any(veil.isVisible() for veil in widget.findChildren(DimOverlay))


def score_of(user):
    return left_out_predictions(Model(user.document.data, user.document.project.settings)).score


def headers(user):
    shown = [header.result for header in user.window.findChild(ComparePanels).headers]
    user.qtbot.waitUntil(lambda: all(each.text() and not is_dimmed(each) for each in shown), timeout=30_000)
    return shown


@contextmanager
def slowed(monkeypatch, *functions):
    """These (module, name) do not return until the block ends, as on a slow table."""
    gate = threading.Event()

    def waiting(function):
        return lambda *given, **named: gate.wait() and function(*given, **named)

    for module, name in functions:
        monkeypatch.setattr(module, name, waiting(getattr(module, name)))
    try:
        yield
    finally:
        gate.set()


def test_with_balance_the_status_bar_evaluation_and_best_go_by_balanced_accuracy(user):
    user.open(Project.of(lopsided()))
    tab, panel = open_tab(user, "Evaluation"), user.window.right.settings
    user.click_on(panel.fields["balance"])
    user.click_on(panel.best_k)
    user.wait()
    score = score_of(user)
    assert user.document.project.settings.k > 10
    assert f"{score.value:.0%} balanced accuracy" in user.window.statusBar().summary.text()
    assert tab.summary.text().startswith(f"Balanced accuracy {score.value:.1%}")
    assert tab.pages["Curve"].view.chart.y_axis.title == "balanced error (%)"


def test_compared_panels_share_one_score_when_one_balances_the_classes(user):
    user.open(Project.of(lopsided()))
    plain = score_of(user).as_balanced(True)
    add_panel(user.document)
    user.click_on(user.window.right.settings.fields["balance"])
    user.wait()
    expected = [f"balanced accuracy {score.value:.0%}" for score in (plain, score_of(user))]
    assert [each.text() for each in headers(user)] == expected


def test_one_click_scores_copies_as_separate_rows_and_undo_takes_it_back(user):
    box, status = user.window.right.settings.fields["copies_together"], user.window.statusBar().summary
    assert not box.isVisible()
    user.open(Project.of(oversampled(), Settings(1)))
    tab = open_tab(user, "Evaluation")

    def shown():
        user.wait()
        whole = user.document.analysis.scores.whole
        return [whole.value, tab.evaluation.predictions.score.value, tab.evaluation.curve.left_out[0]]

    assert max(shown()) < 0.6 and "160 copies held out together" in status.text()
    user.click_on(box)
    assert min(shown()) > 0.9 and "flattered by 160 copies" in status.text()
    user.press("Ctrl+Z")
    assert max(shown()) < 0.6 and box.isChecked()


def test_the_status_bar_counts_rows_that_are_neither_drawn_nor_scored(user):
    user.open(Project.of(Dataset.from_arrays([[2, 3], [3, 4], [8, 9], [9, 7], [np.nan] * 2], list("aabbb"))))
    text = user.window.statusBar().summary.text()
    assert text.startswith("5 rows, 1 not drawn") and text.endswith("1 row not scored")


@pytest.mark.parametrize("slow", ["fit", "scores"])
@pytest.mark.parametrize("change", ["settings", "table"])
def test_an_old_score_is_dimmed_until_the_new_one_comes(user, monkeypatch, change, slow):
    add_panel(user.document)
    tab = open_tab(user, "Evaluation")
    other, own = headers(user)
    following = [user.window.statusBar().summary, tab.summary, tab.results, tab.curves, own]
    assert not any(map(is_dimmed, following))
    scores = [(analysis, "projection_scores")]
    scores += [(evaluation, "whole_k_curve"), (evaluation, "left_out_predictions")]
    with slowed(monkeypatch, *([(analysis, "FittedProject")] if slow == "fit" else scores)):
        if change == "settings":
            user.choose(user.window.right.settings.fields["metric"], "Manhattan")
        else:
            user.click((30, 80))
        user.qtbot.wait(2 * analysis.SCORE_DELAY_MS)
        assert all(map(is_dimmed, following))
        assert is_dimmed(other) == (change == "table")
        assert not tab.pictures()
    user.wait()
    headers(user)
    assert not any(map(is_dimmed, following))


def test_a_new_k_leaves_the_curve_bright_and_a_drag_on_a_small_table_does_not_flicker(user, monkeypatch):
    tab = open_tab(user, "Evaluation")
    spots = [
        tab.pages["Curve"].view.mapTo(user.window, tab.pages["Curve"].view.to_widget(k, 95).toPoint())
        for k in (12, 17)
    ]
    status = user.window.statusBar().summary
    with slowed(monkeypatch, (analysis, "projection_scores")):
        user.drag(*spots, release=False)
        user.look()
        assert not (is_dimmed(status) or is_dimmed(tab.curves))
        user.release(spots[-1])
        assert not is_dimmed(tab.curves)
    user.wait()
