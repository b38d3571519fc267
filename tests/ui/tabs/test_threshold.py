"""The rare class in the window: the score, the positive class, the threshold, and a second file."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from knn_desktop import Dataset, Model, Settings, learn
from knn_desktop.document.edits.classes import remove_class, rename_class
from knn_desktop.document.edits.columns import set_target
from knn_desktop.document.edits.second_file import load_queries, remove_queries
from knn_desktop.document.edits.settings import add_panel
from knn_desktop.engine.evaluation.curves import k_curve
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.engine.learning.cross_validation import honest_predictions
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.projects.archive import write_project
from knn_desktop.files.tables.read import read
from knn_desktop.project import Project

RARE = np.arange(200) % 8 == 0
POINTS = np.random.default_rng(0).normal(size=(200, 2)) + 1.2 * RARE[:, None]
DATA = Dataset.from_arrays(POINTS, np.where(RARE, "fraud", "honest"), ["x", "y"])


def settle(user, tab):
    user.wait()
    user.qtbot.waitUntil(lambda: tab.evaluation.is_current)
    user.wait()


def open_page(user, **settings):
    user.open(Project.of(DATA, Settings(**settings)))
    tab = user.window.drawer.open("Evaluation")
    settle(user, tab)
    return tab, tab.open("Threshold")


def model_of(user):
    return Model(user.document.data, user.document.project.settings)


def fitted_recall(user):
    return left_out_predictions(user.document.analysis.fitted.projection.model).caught.recall


def type_into(box, text):
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)


@pytest.mark.parametrize("kind", ["ROC", "Precision"])
def test_a_drag_on_either_curve_moves_the_map_the_vote_and_the_confusion_matrix_in_one_step(user, kind):
    tab, page = open_page(user, k=10)
    user.choose(page.kind, kind)
    roc = tab.evaluation.predictions.roc
    points = [roc.point_of(0.4), roc.point_of(0.1)]
    axes = (
        (roc.false_positive_rates, roc.true_positive_rates)
        if kind == "ROC"
        else (roc.true_positive_rates, roc.precisions)
    )
    spots = [page.view.to_widget(axes[0][at], axes[1][at]).toPoint() for at in points]
    user.drag(*(page.view.mapTo(user.window, spot) for spot in spots))
    settle(user, tab)
    model = model_of(user)
    assert (model.settings.positive, model.settings.threshold, page.threshold.value()) == ("fraud", 0.1, 0.1)
    (hits, misses), (alarms, _) = model.evaluate().confusion
    assert tab.pages["Confusion"].table.lines.rows[1][1:] == (str(hits), str(misses))
    assert (
        f"Catches {hits} of 25 “fraud”" in page.cost.text() and f"{alarms} false alarms" in page.cost.text()
    )
    assert user.document.analysis.fitted.projection.map_model.decision.threshold == 0.1
    user.point_at(tuple(POINTS[model.probabilities(POINTS)[:, 0] == 0.2][0]))
    user.wait()
    assert "“fraud” has 20%, and wins from 10%." in user.window.right.vote.remark.text()
    user.press("Ctrl+Z")
    assert user.document.project.settings == Settings(10)


def test_a_typed_threshold_is_cleared_by_its_button_and_by_another_positive_class(user):
    tab, page = open_page(user)
    for clear in (lambda: user.click_on(page.clear), lambda: user.choose(tab.choices.positive, "honest")):
        type_into(page.threshold, "0.25")
        settle(user, tab)
        assert user.document.project.settings.threshold == 0.25
        clear()
        settle(user, tab)
        assert user.document.project.settings.threshold is None and page.threshold.text() == "none"
    assert "of 175 “honest”" in page.cost.text()


def test_catch_offers_a_larger_k_and_then_states_the_cost_on_held_out_rows(user, tmp_path):
    tab, page = open_page(user, k=3)
    user.click_on(page.catch)
    settle(user, tab)
    k = learn(DATA, "threshold", Settings(3)).k
    assert user.document.project.settings == Settings(3)
    assert page.cost.text().startswith("At k = 3, at most") and page.offer.text() == f"Use k = {k}"
    user.click_on(page.offer)
    settle(user, tab)
    settings = user.document.project.settings
    assert settings.k == k and not page.offer.isVisible() and fitted_recall(user) >= 0.9
    caught = honest_predictions(DATA, settings).caught
    assert f"Catches {caught.hits:.0f} of 25" in page.cost.text() and "Counted in folds" in page.cost.text()
    assert f"{caught.false_alarms:.0f} false alarms" in page.cost.text()
    assert tab.evaluation.predictions.caught == caught and tab.scheme.currentText() == "Threshold's folds"
    write_project(user.document.project, tmp_path / "saved.knn")
    assert read(tmp_path / "saved.knn").project.settings == settings

    type_into(page.recall, "50")
    settle(user, tab)
    assert user.document.project.settings.k == k and 0.5 <= fitted_recall(user) < 0.9
    type_into(page.threshold, "0.3")
    settle(user, tab)
    assert user.document.project.settings.lesson is None and "folds" not in page.cost.text()


def test_the_status_bar_the_curve_best_and_every_panel_follow_the_score(user):
    tab, _ = open_page(user)
    tab.open("Curve")
    assert not tab.choices.positive.isVisible()
    add_panel(user.document)
    user.choose(tab.choices.score, "AUC")
    settle(user, tab)
    model = model_of(user)
    assert {settings.score for settings in user.document.project.panels} == {"auc"}
    assert f"AUC {model.evaluate().roc.area:.3g}" in user.window.status.summary.text()
    assert tab.evaluation.curve.name == "AUC" and tab.choices.positive.isVisible()
    user.click_on(user.window.right.settings.best_k)
    settle(user, tab)
    assert user.document.project.settings.k == k_curve(model).best != k_curve(Model(DATA)).best


def test_balanced_probabilities_are_labeled(user):
    tab, _ = open_page(user, balance=True)
    assert tab.open("Calibration").view.chart.x_axis.title == "balanced probability"
    user.point_at((0.5, 0.5))
    user.wait()
    assert "balanced" in user.window.right.vote.remark.text()


def test_the_threshold_follows_a_renamed_class_and_goes_with_its_class_or_target(user):
    document, start = user.document, Settings(score="f1", positive="fraud", threshold=0.2)
    user.open(Project.of(DATA, start))
    level = DATA.class_names.index("fraud")
    rename_class(document, level, "theft")
    assert document.project.settings == replace(start, positive="theft")
    remove_class(document, level)
    assert document.project.settings == Settings(score="f1")
    user.press("Ctrl+Z", "Ctrl+Z")
    assert document.project.settings == start
    set_target(document, "x")
    user.wait()
    assert document.project.settings == Settings()


def second_file(user, tmp_path):
    lines = [
        f"case-{n},{x},{y},{'fraud' if rare else 'honest'}"
        for n, ((x, y), rare) in enumerate(zip(POINTS + 0.3, RARE, strict=True))
    ]
    (tmp_path / "later.csv").write_text("\n".join(["id,x,y,target", *lines[:48]]))
    user.open(Project.of(DATA, Settings(15)))
    load_queries(user.document, tmp_path / "later.csv", ReadOptions(), lambda: None)
    user.wait()
    return model_of(user), user.document.project.queries


def test_a_second_files_list_has_ids_and_probabilities_and_sorts(user, tmp_path):
    model, queries = second_file(user, tmp_path)
    tab = user.window.drawer.open("Queries")
    user.choose(tab.source, "Second file")
    grid = tab.file
    listed, header = grid.listed, grid.horizontalHeader()
    assert [*map(listed.heading, range(5))] == ["id", "prediction", "actual", "P(fraud)", "P(honest)"]
    shares = model.probabilities(queries)[:, 0]
    for order in (np.argsort(-shares, kind="stable"), np.argsort(shares, kind="stable"), range(48)):
        grid.scrollTo(listed.index(0, 3))
        QTest.mouseClick(
            header.viewport(),
            Qt.MouseButton.LeftButton,
            pos=QPoint(header.sectionViewportPosition(3) + 15, 8),
        )
        assert [listed.text(line, 0) for line in range(48)] == [f"case-{row}" for row in order]
        assert listed.text(0, 3) == f"{shares[order[0]]:.1%}" and grid.current_query == order[0]


def test_a_second_file_with_targets_gets_the_whole_evaluation(user, tmp_path):
    model, queries = second_file(user, tmp_path)
    tab = user.window.drawer.open("Evaluation")
    settle(user, tab)
    user.choose(tab.scheme, "Second file")
    settle(user, tab)
    expected = model.evaluate(queries)
    assert (
        tab.evaluation.predictions.confusion == expected.confusion
    ).all() and "48 rows" in tab.summary.text()
    page = tab.open("Threshold")
    type_into(page.threshold, "0.1")
    settle(user, tab)
    assert f"Catches {model_of(user).evaluate(queries).caught.hits:.0f} of 6" in page.cost.text()
    assert tab.pictures()["ROC curve"].facts.startswith("second file")
    remove_queries(user.document)
    settle(user, tab)
    assert "48 rows" not in tab.summary.text() and tab.evaluation.predictions.score.rows == 200
    assert tab.scheme.findText("Second file") < 0
