"""Plots and tables use the room that they have, in tabs and in lessons, and nothing scrolls sideways."""

import numpy as np
import pytest

from knn_desktop import Dataset, Settings
from knn_desktop.document.edits.columns import rename_column
from knn_desktop.project import Project
from knn_desktop.ui.dialogs.export import PRESET_LABELS, ExportDialog
from knn_desktop.ui.widgets.table_view import TableView
from tests.ui.teaching.test_teaching import guide_of, pick

NAMES = ["bill length in mm", "bill depth in mm", "body mass in g"]


@pytest.fixture
def birds(clerk):
    points = np.random.default_rng(0).normal((40, 17, 4000), (5, 2, 800), (40, 3)).round(3)
    clerk.open(Project.of(Dataset.from_arrays(points, list("AB") * 20, NAMES), Settings(scaling="zscore")))
    return clerk


def shows_whole(table):
    return not (table.horizontalScrollBar().isVisible() or table.verticalScrollBar().isVisible())


def test_the_settings_move_under_a_lessons_text_while_a_tab_shares_the_room(clerk):
    window = clerk.window
    pick(clerk, "Examples", "1. ")
    guide, width = guide_of(clerk), window.right.width()
    clerk.press("Ctrl+5")
    clerk.qtbot.waitUntil(lambda: guide.isAncestorOf(window.right) and clerk.canvas.frame.width > 340)
    assert not guide.text.verticalScrollBar().isVisible()
    assert not window.right.settings.k.slider.visibleRegion().isEmpty()
    clerk.click_on(guide.close_button)
    clerk.qtbot.waitUntil(lambda: window.right.isVisible() and window.right.width() == width)


@pytest.mark.parametrize("lesson", ["12. ", "13. ", "14. "])
def test_a_lessons_tables_show_whole_in_type_twice_the_usual_size_in_a_large_window(clerk, lesson):
    clerk.window.resize(1920, 1080)
    pick(clerk, "Examples", lesson)
    drawer = clerk.window.drawer

    def are_large():
        tables = [each for each in drawer.findChildren(TableView) if each.isVisible()]
        least = 2 * clerk.window.font().pointSizeF()
        return len(tables) > 1 and all(shows_whole(t) and t.font().pointSizeF() >= least for t in tables)

    clerk.qtbot.waitUntil(are_large)


def test_a_narrow_attributes_tab_does_not_scroll_sideways(birds):
    grid = birds.tab("Attributes").grid
    for width in (480, 380):
        grid.setFixedWidth(width)
        birds.qtbot.waitUntil(lambda: shows_whole(grid))


def test_a_narrow_working_shows_the_terms_or_the_scaling(birds):
    breakdown = birds.tab("Distances").breakdown
    birds.document.select(birds.document.data.ids[:2])
    birds.qtbot.waitUntil(breakdown.scaling.isVisible)

    def headings():
        columns = range(breakdown.cells.shape[1])
        return {breakdown.cells.heading(col) for col in columns if not breakdown.grid.isColumnHidden(col)}

    assert "share" in headings() and "z 1" not in headings()
    birds.click_on(breakdown.scaling)
    assert {"mean", "deviation", "z 1", "z 2"} < headings() and "share" not in headings()
    birds.qtbot.waitUntil(lambda: shows_whole(breakdown.grid))


def test_an_empty_queries_tab_offers_a_row_to_start_from(birds):
    tab = birds.tab("Queries")
    birds.qtbot.waitUntil(tab.example.isVisible)
    birds.click_on(tab.example)
    birds.qtbot.waitUntil(tab.cases.isVisible)
    assert tab.form_cells.row == 0 and not tab.example.isVisible()


def test_the_learn_tabs_invitation_takes_its_width(birds):
    tab = birds.window.drawer.open("Learn")
    birds.qtbot.waitUntil(lambda: tab.result.width() >= tab.about.width() - 10)


def test_the_evaluations_pages_stay_put_when_the_positive_class_appears(birds):
    tab = birds.window.drawer.open("Evaluation")
    birds.qtbot.waitUntil(lambda: tab.evaluation.predictions is not None)
    birds.qtbot.wait(20)
    before = tab.curves.pos()
    assert not tab.choices.positive.isVisible()
    tab.open("Threshold")
    birds.qtbot.wait(20)
    assert tab.choices.positive.isVisible() and tab.curves.pos() == before


def test_a_long_axis_title_is_centered_and_cut_to_its_plot(birds):
    birds.tab("Queries")
    rename_column(birds.document, birds.canvas.picture.x_axis.title, "a very long name " * 8)
    birds.wait()
    ruler = birds.canvas.x_ruler
    box = ruler.label.sceneBoundingRect()
    assert ruler.labelText.endswith("…") and box.right() <= birds.canvas.width()
    assert box.center().x() == pytest.approx(ruler.geometry().center().x(), abs=2)


def test_the_error_curve_of_the_fish_shows_its_rise_toward_the_largest_k(user):
    view = user.window.drawer.open("Evaluation").pages["Curve"].view
    user.qtbot.waitUntil(lambda: view.chart is not None)
    user.wait()
    errors = dict(view.chart.legend)["leave-one-out"].points[:, 1]
    assert errors[errors <= view.chart.view.y[1]].max() > 2 * errors.min()


def test_the_export_dialog_shows_the_resolution_that_a_gif_gets(clerk):
    clerk.document.playback.open("k")
    clerk.wait()
    clerk.click_on(clerk.window.steps.export)
    dialog = clerk.dialog(ExportDialog)
    clerk.choose(dialog.choices.preset, PRESET_LABELS["page"])
    for label, dpi in (("GIF", 200), ("One PNG for each frame", 300)):
        clerk.choose(dialog.kind, label)
        assert dialog.choices.numbers["dpi"].value() == dpi
    dialog.close()


@pytest.mark.parametrize(("lesson", "turns"), [("8. ", 0), ("9. ", 2), ("10. ", 1)])
def test_a_text_over_the_settings_and_a_table_beside_the_plot_show_whole(clerk, lesson, turns):
    pick(clerk, "Examples", lesson)
    guide = guide_of(clerk)
    for _ in range(turns):
        clerk.click_on(guide.next)
        clerk.wait()
    clerk.qtbot.waitUntil(lambda: guide.is_current and guide.isAncestorOf(clerk.window.right))
    clerk.qtbot.wait(30)
    tables = [each for each in clerk.window.drawer.findChildren(TableView) if each.isVisible()]
    clerk.qtbot.waitUntil(lambda: all(map(shows_whole, [guide.text, *tables])))


def test_a_message_shows_over_a_tab_that_fills_the_window(birds):
    birds.press("Ctrl+1", "Ctrl+M")
    birds.document.refuse("No.")
    assert birds.message == "No."


def test_panels_that_compare_something_else_keep_their_k(birds):
    birds.press("Ctrl+D")
    birds.document.change_settings("Metric", metric="manhattan")
    birds.press("C")
    assert [each.k for each in birds.document.project.panels] == [5, 5, 5]


def test_the_vote_does_not_point_to_a_canvas_that_is_covered(birds):
    birds.press("Ctrl+1", "Ctrl+M")
    assert not birds.window.right.vote.isVisible()
    birds.document.select(birds.document.data.ids[:1])
    birds.qtbot.waitUntil(birds.window.right.vote.isVisible)


def test_the_evaluation_under_a_lessons_curve_leaves_the_plot_its_height(clerk):
    pick(clerk, "Examples", "8. ")
    for _ in range(2):
        clerk.click_on(guide_of(clerk).next)
        clerk.wait()
    clerk.press("Ctrl+5")
    clerk.qtbot.waitUntil(lambda: guide_of(clerk).isAncestorOf(clerk.window.right))
    clerk.qtbot.wait(30)
    assert clerk.canvas.frame.height > 200
