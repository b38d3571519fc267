"""At 1280 × 720, nothing that explains is cut off, and the parts of the window agree with each other."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel

from knn_desktop import Dataset, Settings
from knn_desktop.engine.projection import Axes
from knn_desktop.project import Project, View
from tests.ui.panels.test_table_bar import TRANSPOSED
from tests.ui.teaching.test_teaching import guide_of, pick
from tests.ui.test_last_choices import predict
from tests.ui.test_lost_work import OPEN_DATES

PEOPLE = "sex,height,size\n" + "".join(
    f"{('female', 'male')[row % 2]},{160.5 + row},{'SL'[row % 2]}\n" for row in range(12)
)
RACES = "age,km,finish\n" + "".join(f"{20.5 + n},{n * 7 % 10}.5,{2 + n % 4}:{n}5:00\n" for n in range(6))
HARVESTS = "sun,rain,ripe\n" + "".join(f"{20.5 + n},{n * 7 % 10}.5,2031-08-2{n}\n" for n in range(5))


@pytest.mark.parametrize("text", [OPEN_DATES, TRANSPOSED])
def test_the_reason_for_a_button_stands_whole_beside_it(clerk, text):
    clerk.drop_text(text)
    note, button = clerk.document.reading.switches[0].note, clerk.bar.switches[0]
    label = button.parent().findChild(QLabel)
    needed = label.fontMetrics().boundingRect(label.rect(), Qt.TextFlag.TextWordWrap, note)
    assert label.text() == note and label.isVisible() and label.rect().contains(needed)
    assert note not in clerk.bar.notes.text() and clerk.window.size().toTuple() == (1280, 720)


@pytest.mark.parametrize(
    ("query", "x", "y"), [("F,162.5", 2, 162.5), (",162.5", 2, 162.5), ("male,250", 1, 250)]
)
def test_queries_beyond_the_rows_are_brought_into_view(clerk, query, x, y):
    clerk.drop_text(PEOPLE)
    predict(clerk, f"sex,height\n{query}\n")
    view, lanes = clerk.canvas.frame.view, clerk.document.analysis.scene.x_axis.lanes
    assert view.x[0] < x < view.x[1] and view.y[0] < y < view.y[1]
    assert lanes[x] == ("(unknown)" if x == 2 else "male")


def test_queries_among_the_rows_leave_a_zoomed_view_alone(clerk):
    clerk.drop_text(PEOPLE)
    clerk.scroll((0.5, 165), 2)
    view = clerk.document.project.view
    predict(clerk, "sex,height\nmale,163\n")
    assert clerk.document.project.view == view


def test_an_unseen_value_is_no_reason_for_a_neighbor(clerk):
    clerk.drop_text(PEOPLE)
    predict(clerk, "sex,height\nF,162.5\n")
    tab = clerk.tab("Queries")
    assert tab.why.text() == "Row 3: equal in all, by the 1 attribute that counts."
    cells = tab.case_cells
    assert cells.heading(3) == "sex" and cells.background(2, 3) is None and "no row has" in cells.tip(2, 3)


def test_the_word_counts_show_their_whole_matrix(clerk):
    pick(clerk, "Examples", "12. ")
    for _ in range(2):
        clerk.click_on(guide_of(clerk).next)
        clerk.wait()
    grid = clerk.tab("Distances").grid
    assert grid.cells.shape == (4, 4) and grid.horizontalHeader().length() <= grid.viewport().width()


@pytest.mark.parametrize(
    ("text", "target", "first", "typed"),
    [(RACES, "finish", "3:40:00", "4:05:30"), (HARVESTS, "ripe", "2031-08-22", "2031-09-01 08:00:00")],
)
def test_new_points_get_a_time_as_the_table_spells_it(clerk, text, target, first, typed):
    clerk.drop_text(text)
    clerk.choose(clerk.bar.target, target)
    clerk.wait()
    clerk.document.set_brush(tool="add")
    box = clerk.window.legend.values.value
    assert box.text() == first
    for entry in (typed, "1:99"):
        clerk.click_at(box, box.rect().center())
        box.selectAll()
        clerk.type(entry)
        assert box.text() == typed
    clerk.click((22, 3))
    assert clerk.document.data[target].texts()[-1] == typed


def test_the_errors_of_a_duration_are_spelled_as_its_axes_are(clerk):
    clerk.drop_text(RACES)
    clerk.press(clerk.window.drawer.tabs["Evaluation"].shortcut().toString())
    clerk.wait()
    tab = clerk.window.drawer.open("Evaluation")
    assert tab.summary.text().startswith("RMSE 1:") and " s" not in tab.summary.text()
    assert tab.pages["Curve"].view.chart.y_axis.kind == "duration"


@pytest.fixture
def blackboard(user):
    """Eight points on a grid. The probe's vote is a tie, and so is its last place."""
    points = [(50, 70), (60, 40), (70, 60), (40, 30), (110, 70), (100, 40), (120, 30), (90, 80)]
    data, view = Dataset.from_arrays(points, list("AAAABBBB"), ["x", "y"]), View((0, 160), (0, 100), 1)
    settings = Settings(k=5, scaling="none")
    user.open(Project(data, settings, Axes("x", "y"), view=view, probe=(80, 50), pinned=True))
    return user


def test_the_verdict_covers_no_neighbor_and_the_remark_stands_whole(blackboard):
    frame, remark = blackboard.canvas.frame, blackboard.window.right.vote.remark
    assert not blackboard.canvas.callouts["verdict"].box(frame).contains(QPointF(*frame.to_screen(70, 60)))
    assert "A tie" in remark.text() and "last place" in remark.text()
    assert remark.height() >= remark.heightForWidth(remark.width())
    assert not blackboard.window.right.verticalScrollBar().isVisible()


def test_a_few_points_are_compared_side_by_side_at_a_k_that_they_can_fill(blackboard):
    blackboard.press("C")
    blackboard.wait()
    left, right = blackboard.window.panels.canvases
    assert left.y() == right.y() and blackboard.document.project.settings.k == 1


def test_an_unscaled_panel_has_equal_units_beside_a_scaled_one(user):
    user.document.change_settings("Scale", scaling="zscore")
    user.press("C")
    user.document.change_settings("Unscale", scaling="none")
    for keys in ((), ("N",), ("F",)):
        user.wait()
        user.press(*keys)
        user.wait()
        across, up = user.window.panels.canvases[1].frame.unit
        assert across == pytest.approx(up)


def test_every_menu_fits_under_the_menu_bar(window):
    assert max(menu.sizeHint().height() for menu in window.menus.values()) < 650


def test_the_methods_show_whole_sentences_or_none(window):
    methods = window.drawer.open("Learn").methods
    for width, is_hidden in ((900, False), (250, True)):
        methods.setFixedWidth(width)
        assert methods.isColumnHidden(1) == is_hidden


def test_a_tab_and_a_run_together_leave_the_window_its_size(user, window):
    window.resize(1280, 600)
    window.drawer.open("Evaluation")
    user.press(".")
    user.wait()
    assert window.minimumSizeHint().height() <= window.height() == 600


def test_a_lesson_of_tables_has_larger_type_in_a_large_window(clerk):
    clerk.window.resize(1920, 1080)
    pick(clerk, "Examples", "12. ")
    clerk.wait()
    grid, usual = clerk.window.drawer.pages.currentWidget().grid, clerk.window.font().pointSizeF()
    assert grid.font().pointSizeF() > 1.4 * usual
    clerk.click_on(guide_of(clerk).close_button)
    assert grid.font().pointSizeF() == usual
