import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from knn_desktop import read_table

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
NAME, HEIGHT, GIRTH, BARK, EVERGREEN, PLANTED, RINGS, KIND = range(8)


def test_the_four_tabs_come_first_and_fold_again(clerk):
    assert list(clerk.window.drawer.tabs)[:4] == ["Table", "Attributes", "Distances", "Queries"]
    tab = clerk.tab("Table")
    clerk.press("Ctrl+1")
    assert not tab.isVisible()


def test_typing_edits_the_cell_and_fires_no_shortcut(trees):
    grid, data, tool = trees.tab("Table").grid, trees.document.data, trees.document.tool
    trees.type_in(grid, 0, HEIGHT, "-12,25")
    trees.type("2")
    trees.type_in(grid, 0, NAME, "eves")
    assert trees.document.data["height"].values[:2].tolist() == [-12.25, 2]
    assert trees.column(grid, NAME)[0] == "eves"
    assert (trees.document.tool, trees.document.current_class) == (tool, 0)
    trees.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert [c.texts() for c in trees.document.data.columns] == [c.texts() for c in data.columns]
    assert trees.column(grid, HEIGHT)[0] == "21.5"


def test_saving_takes_a_cell_that_is_still_being_typed(trees):
    grid, path = trees.tab("Table").grid, trees.folder / "trees.knn"
    trees.press("Ctrl+S")
    trees.name_file(path)
    trees.wait()
    trees.click_cell(grid, 0, HEIGHT)
    trees.press("5", "5", "Ctrl+S")
    trees.wait()
    assert read_table(path)["height"].values[0] == 55 and not trees.document.is_modified


@pytest.mark.parametrize("key", ["Ctrl+N", "Ctrl+Q"])
def test_leaving_asks_about_a_cell_that_is_still_being_typed(trees, key):
    trees.click_cell(trees.tab("Table").grid, 0, HEIGHT)
    trees.press("5", "5", key)
    trees.answer(QMessageBox.StandardButton.Cancel)
    assert trees.document.data["height"].values[0] == 55


def test_a_key_after_opening_a_file_goes_to_the_canvas_and_not_into_a_cell(trees):
    trees.click_cell(trees.tab("Table").grid, 0, HEIGHT)
    trees.drop_text("a,b,class\n1,2,p\n3,5,q\n2,0,p\n4,5,q\n")
    trees.press("2")
    assert trees.canvas.hasFocus() and trees.document.current_class == 1


def test_an_open_table_grows_with_the_type_of_a_presentation_and_shrinks_back(trees):
    grid = trees.tab("Table").grid
    width, height = grid.columnWidth(KIND), grid.rowHeight(0)
    trees.press("F5")
    trees.qtbot.waitUntil(lambda: grid.columnWidth(KIND) > 1.25 * width and grid.rowHeight(0) > height)
    trees.press("F5")
    trees.qtbot.waitUntil(lambda: (grid.columnWidth(KIND), grid.rowHeight(0)) == (width, height))


def test_row_numbers_that_widened_while_the_tab_was_folded_do_not_cover_the_first_column(trees):
    grid = trees.tab("Table").grid
    trees.tab("Attributes")
    trees.press("F5")
    trees.tab("Table")
    assert grid.viewport().x() > grid.verticalHeader().geometry().right()
    trees.press("F5")


def test_a_word_in_a_number_column_is_refused(trees):
    trees.type_in(trees.tab("Table").grid, 0, HEIGHT, "tall")
    assert "“tall” is not a number" in trees.message
    assert not trees.document.is_modified


def test_categories_classes_and_dates_can_be_typed(trees):
    grid = trees.tab("Table").grid
    for place, text in ((BARK, "ROUGH"), (PLANTED, "3/4/2031"), (EVERGREEN, "partly"), (KIND, "yew")):
        trees.type_in(grid, 0, place, text)
    assert trees.line(grid, 0)[BARK:] == ["rough", "partly", "2031-04-03", "3", "yew"]
    assert trees.document.data.class_names == ("fir", "oak", "yew")
    assert trees.document.data["evergreen"].kind == "nominal"
    assert "new class" in trees.message


def test_a_third_number_makes_a_column_of_0_and_1_numeric(clerk):
    clerk.drop_text("a,b,class\n0,2.5,p\n1,3.5,q\n1,4.5,q\n")
    clerk.type_in(clerk.tab("Table").grid, 1, 0, "0.5")
    column = clerk.document.data["a"]
    assert (column.kind, column.values.tolist()) == ("numeric", [0, 0.5, 1])


def test_sorting_puts_gaps_last_and_edits_reach_the_right_row(trees):
    grid = trees.tab("Table").grid
    trees.click_header(grid.horizontalHeader(), HEIGHT)
    assert trees.column(grid, NAME) == ["Flo", "Ben", "Ada", "Ed", "Cy", "Di"]
    trees.click_header(grid.horizontalHeader(), HEIGHT)
    assert trees.column(grid, NAME) == ["Cy", "Ed", "Ada", "Ben", "Flo", "Di"]
    trees.type_in(grid, 0, HEIGHT, "1")
    assert trees.document.data["height"].values[2] == 1
    trees.click_header(grid.verticalHeader(), 1)
    trees.press("Del")
    assert trees.column(grid, NAME) == ["Cy", "Ada", "Ben", "Flo", "Di"]
    trees.press("Ctrl+Z")
    assert trees.column(grid, NAME) == ["Cy", "Ed", "Ada", "Ben", "Flo", "Di"]
    trees.click_on(trees.tab("Table").sort)
    assert trees.column(grid, NAME) == ["Ada", "Ben", "Cy", "Di", "Ed", "Flo"]


def test_the_selection_is_linked_both_ways(clerk):
    tab, document = clerk.tab("Table"), clerk.document
    clerk.click_cell(tab.grid, 1, 0)
    clerk.click_cell(tab.grid, 3, 0, SHIFT)
    clerk.click_cell(tab.grid, 5, 0, CONTROL)
    clerk.click_cell(tab.grid, 2, 0, CONTROL)
    assert document.selection.tolist() == [1, 3, 5]
    clerk.press("Down", "Shift+Down")
    assert document.selection.tolist() == [3, 4]

    clerk.canvas.setFocus()
    clerk.press("Esc", clerk.window.canvas_actions.tools["select"].shortcut().toString())
    projection = document.analysis.fitted.projection
    row = 40 + int(projection.x[40:].argmax())
    clerk.click((projection.x[row], projection.y[row]))
    clerk.wait()
    index = tab.grid.currentIndex()
    assert index.row() == row
    assert tab.grid.viewport().rect().intersects(tab.grid.visualRect(index))
    assert index.data(Qt.ItemDataRole.BackgroundRole) is not None


def test_the_neighbors_of_the_probe_are_marked_and_can_be_listed_alone(clerk):
    tab = clerk.tab("Table")
    voters = sorted(clerk.document.analysis.vote.rows + 1)
    names = [tab.grid.cells.line_name(line) for line in range(len(clerk.document.data))]
    assert [name for name in names if "✛" in name] == [f"✛ {row}" for row in voters]
    clerk.choose(tab.listing, "Neighbors")
    assert sorted(clerk.column(tab.grid, 2)) == ["eel", "salmon", "sea bass", "sea bass", "sea bass"]


def test_rows_are_added_and_deleted(trees):
    tab = trees.tab("Table")
    trees.click_on(tab.add)
    trees.type("Gus")
    assert trees.line(tab.grid, 6) == ["Gus", *[""] * 7]
    trees.click_on(tab.delete)
    assert len(trees.document.data) == tab.grid.model().rowCount() == 6


def test_cells_are_copied_pasted_and_cleared(trees):
    grid = trees.tab("Table").grid
    trees.type_in(grid, 0, NAME, "=1+1")
    trees.click_cell(grid, 0, NAME)
    trees.click_cell(grid, 1, HEIGHT, SHIFT)
    trees.press("Ctrl+C")
    trees.wait()
    assert trees.clipboard.text() == "'=1+1\t21.5\nBen\t12.5\n"
    trees.click_header(grid.verticalHeader(), 2)
    trees.press("Ctrl+C")
    trees.wait()
    assert [line.split("\t")[0] for line in trees.clipboard.text().splitlines()] == ["name", "Cy"]

    trees.clipboard.setText("7\n")
    trees.click_cell(grid, 0, GIRTH)
    trees.press("Shift+Down", "Ctrl+V")
    assert trees.column(grid, GIRTH)[:3] == ["7", "7", "2.5"]
    trees.press("Del")
    assert np.isnan(trees.document.data["girth"].values).tolist() == [True] * 2 + [False] * 4


def test_a_hidden_tab_does_no_work_and_catches_up(trees):
    tab = trees.tab("Table")
    trees.tab("Attributes")
    trees.press("Ctrl+Shift+Del")
    trees.wait()
    assert tab.grid.model().rowCount() == 6
    assert trees.tab("Table").grid.model().rowCount() == 0


@pytest.mark.parametrize("title", ["Table", "Attributes", "Distances", "Queries"])
def test_a_tab_waits_while_a_point_is_dragged_and_then_catches_up(clerk, title, monkeypatch):
    tab, projection, refreshes = clerk.tab(title), clerk.document.analysis.fitted.projection, []
    tab.rest.setInterval(60_000)
    monkeypatch.setattr(tab, "refresh", lambda: refreshes.append(clerk.document.in_gesture))
    path = [(projection.x[0] + step, projection.y[0]) for step in range(0, 12, 2)]
    clerk.drag(*path, release=False)
    assert clerk.document.data is not projection.model.data
    assert True not in refreshes
    clerk.release(path[-1])
    assert tab.rest.isActive()
    tab.rest.start(0)
    clerk.wait()
    assert refreshes[-1] is False


def paste(clerk, text):
    clerk.clipboard.setText(text)
    clerk.press("Ctrl+V")
    clerk.wait()


def test_a_pasted_block_fills_the_cells_as_listed_and_adds_rows_in_one_step(trees):
    grid, data = trees.tab("Table").grid, trees.document.data
    trees.click_header(grid.horizontalHeader(), HEIGHT)
    trees.click_cell(grid, 4, GIRTH)
    paste(trees, "7\tROUGH\r\n\tflaky\r\n9\tFlaky\r\n8\r\n")
    assert [trees.line(grid, line)[:4] for line in range(4, 8)] == [
        ["Cy", "30.5", "7", "rough"],
        ["Di", "", "", "flaky"],
        ["", "", "9", "flaky"],
        ["", "", "8", ""],
    ]
    assert "“bark”" in trees.message
    trees.press("Ctrl+Z")
    assert [(c.levels, c.texts()) for c in trees.document.data.columns] == [
        (c.levels, c.texts()) for c in data.columns
    ]


def test_copied_rows_paste_over_others_without_their_header(trees):
    grid = trees.tab("Table").grid
    trees.type_in(grid, 0, NAME, "=1+1")
    trees.click_header(grid.verticalHeader(), 0)
    trees.press("Ctrl+C")
    trees.wait()
    trees.click_header(grid.verticalHeader(), 3)
    paste(trees, trees.clipboard.text())
    assert (trees.line(grid, 3), len(trees.document.data)) == (trees.line(grid, 0), 6)


@pytest.mark.parametrize(
    ("place", "text", "cause"),
    [(HEIGHT, "1\t2\n3\ttall", "“tall” is not a number"), (KIND, "a\tb", "2 columns")],
)
def test_a_block_that_does_not_fit_changes_nothing(trees, place, text, cause):
    trees.click_cell(trees.tab("Table").grid, 0, place)
    paste(trees, text)
    assert cause in trees.message
    assert not trees.document.is_modified


def test_shift_space_selects_whole_rows(trees):
    grid = trees.tab("Table").grid
    trees.click_cell(grid, 1, HEIGHT)
    trees.press("Shift+Down", "Shift+Space", "Del")
    assert trees.column(grid, NAME) == ["Ada", "Di", "Ed", "Flo"]


def test_a_selected_row_without_a_target_shows_its_prediction_by_name(clerk):
    clerk.drop_text("name,a,b,kind\nAda,1.5,2.5,p\nBen,1.6,2.1,p\nCy,7.5,8.5,q\nDi,1.2,2.2,\n")
    clerk.click_cell(clerk.tab("Table").grid, 3, 0)
    case = clerk.document.analysis.case
    assert (case.title, case.vote.prediction) == ("Di", "p")


def test_a_category_is_completed_as_it_is_typed_unless_delete_says_otherwise(trees):
    grid, kind = trees.tab("Table").grid, trees.document.data.index_of("kind")
    trees.type_in(grid, 0, kind, "f")
    assert trees.column(grid, kind)[0] == "fir" and len(trees.document.data.class_names) == 2
    QTest.keyClick(trees.window.windowHandle(), "o")
    trees.press("Delete", "Return")
    trees.wait()
    assert trees.column(grid, kind)[1] == "o"
