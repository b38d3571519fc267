import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.reports.test_report import Page

KIND, PREDICTION, SURPRISE, REMOTENESS, WIDTH = range(5)


@pytest.fixture
def table(clerk):
    """Row 8 has the wrong kind, row 21 a width without its point, and row 3 a gap."""
    random = np.random.default_rng(0)
    cells = [[*(f"{2 + 5 * (n % 2) + v:.2f}" for v in random.random(2)), "ab"[n % 2]] for n in range(60)]
    cells[7][2], cells[20][0], cells[2][1] = "a", "25", ""
    clerk.drop_text("\n".join(map(",".join, [["width", "height", "kind"], *cells])))
    return clerk.tab("Table")


def test_checking_sorts_a_wrong_label_and_a_typing_error_to_the_top(clerk, table):
    grid = table.grid
    assert not table.save.isVisible()
    clerk.click_on(table.check)
    clerk.wait()
    assert grid.cells.table.names[:WIDTH] == ["kind", "prediction", "surprise", "remoteness"]
    assert grid.cells.line_name(0) == "8" and clerk.line(grid, 0)[:2] == ["a", "b"]
    clerk.click_header(grid.horizontalHeader(), REMOTENESS)
    clerk.click_cell(grid, 0, REMOTENESS)
    assert grid.cells.line_name(0) == "21" and "Row 21 differs most in width: 25," in table.status.text()
    clerk.click_on(table.check)
    clerk.wait()
    assert grid.cells.table is clerk.document.data and grid.cells.line_name(0) == "1"


def test_a_corrected_row_stays_in_place_and_computed_cells_cannot_be_changed(clerk, table):
    clerk.click_on(table.check)
    clerk.wait()
    clerk.type_in(table.grid, 0, KIND, "b")
    assert table.grid.cells.line_name(0) == "8" and float(clerk.line(table.grid, 0)[SURPRISE]) < 0.1
    data = clerk.document.data
    clerk.click_cell(table.grid, 0, SURPRISE)
    clerk.clipboard.setText("5")
    clerk.press("Delete", "Ctrl+V")
    assert clerk.document.data is data and "computed" in clerk.message
    clerk.click_cell(table.grid, 0, WIDTH)
    clerk.clipboard.setText("5\n6")
    clerk.press("Ctrl+V")
    clerk.wait()
    assert clerk.document.data["width"].values[7] == 5


def test_checked_rows_are_saved_in_the_order_of_the_table(clerk, table):
    clerk.click_on(table.check)
    clerk.wait()
    clerk.click_on(table.save)
    clerk.name_file(path := clerk.folder / "checked.csv")
    clerk.wait()
    lines = path.read_text().splitlines()
    assert lines[0] == "width,height,kind,prediction,surprise,remoteness" and ",a,b," in lines[8]


def test_filling_gaps_is_one_step_and_is_offered_only_while_there_are_any(clerk, table):
    data = clerk.document.data
    clerk.click_on(table.fill)
    clerk.wait()
    assert 2 < clerk.document.data["height"].values[2] < 3 and not table.fill.isVisible()
    assert "Filled 1 gap" in clerk.message
    clerk.press("Ctrl+Z")
    clerk.wait()
    assert clerk.document.data is data and table.fill.isVisible()


def test_the_menu_hands_the_keyboard_to_the_checked_rows(clerk, table):
    clerk.window.drawer.fold()
    clerk.press("Alt+D")
    QTest.keyClick(QApplication.activePopupWidget(), "k")
    clerk.wait()
    assert table.status.text().startswith("The likeliest mistakes come first")
    clerk.press("Down")
    assert table.grid.hasFocus() and len(clerk.document.selection) == 1 and not clerk.document.project.pinned


def test_a_report_lists_the_rows_that_were_checked(clerk, table):
    clerk.click_on(table.check)
    clerk.window.exporting.ask_for_report()
    clerk.name_file(clerk.folder / "report.html")
    clerk.wait()
    text = Page(clerk.folder / "report.html").text
    assert "“kind” is not what" in text and "Surprise 8 a b " in text and "width = 25" in text


def test_by_keyboard_the_first_step_down_explains_the_top_row(clerk, table):
    clerk.window.tables.check.trigger()
    clerk.wait()
    clerk.press("Down")
    clerk.wait()
    assert table.status.text().startswith("Row 8 ")
