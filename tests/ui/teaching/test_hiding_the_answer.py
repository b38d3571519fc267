"""Hide the Answer leaves the question in view, and nothing that answers it."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from tests.ui.teaching.test_teaching import guide_of, pick

POINTS = "name,a,b,class\nx1,1,2,p\nx2,3,5,q\nx3,2,0,p\nx4,4,5,q\n"
HIDDEN = "The answer is hidden"


def toggle(clerk):
    clerk.canvas.setFocus()
    clerk.press("H")
    clerk.wait()


def told(grid):
    """What every cell gives to the eye, to a tooltip and to a copy."""
    roles = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.EditRole
    model = grid.model()
    cells = [model.index(i, j) for i in range(model.rowCount()) for j in range(model.columnCount())]
    return " ".join(str(cell.data(role)) for cell in cells for role in roles)


def test_the_matrix_and_the_working_are_left_to_fill_in(clerk):
    clerk.drop_text(POINTS)
    clerk.choose(clerk.window.right.settings.fields["scaling"], "None")
    tab = clerk.tab("Distances")
    clerk.click_cell(tab.grid, 1, 0)
    toggle(clerk)
    assert clerk.line(tab.grid, 3) == ["?"] * 4 and "4.24" not in told(tab.grid)
    assert clerk.line(tab.breakdown.grid, 1) == ["b", "5", "2", "?", "?", "?"]
    assert tab.breakdown.grid.model().index(1, 5).data(Qt.ItemDataRole.BackgroundRole) is None
    clerk.click_cell(tab.grid, 2, 0)
    assert (tab.breakdown.title.text(), tab.breakdown.formula.text()) == ("x3 and x1", "d = ?")
    toggle(clerk)
    assert clerk.line(tab.grid, 3) == ["4.24", "1.00", "5.39", "0.00"]
    assert tab.breakdown.formula.text() == "d = √(1 + 4) = 2.236"


def test_the_matrix_is_not_copied_saved_or_exported(clerk):
    clerk.drop_text(POINTS)
    toggle(clerk)
    tab = clerk.tab("Distances")
    clerk.clipboard.setText("before")
    clerk.click_cell(tab.grid, 1, 0)
    clerk.press("Ctrl+C")
    clerk.wait()
    assert clerk.clipboard.text() == "before" and HIDDEN in clerk.message
    assert not (tab.copy.isEnabled() or tab.save.isEnabled() or tab.pictures())


def test_the_heat_map_is_hidden_even_if_its_tab_was_folded(clerk):
    tab = clerk.tab("Distances")
    clerk.window.drawer.fold()
    toggle(clerk)
    clerk.tab("Distances")
    assert not (tab.view.isVisible() or tab.bar.isVisible()) and set(clerk.line(tab.grid, 0)) == {"?"}
    toggle(clerk)
    assert tab.view.isVisible() and not tab.grid.isVisible()


def test_a_text_hides_distances_and_the_working_its_counts(clerk):
    pick(clerk, "Examples", "12. ")
    tab = clerk.tab("Distances")
    clerk.click_cell(tab.grid, 1, 0)
    assert "0.33" in guide_of(clerk).text.text() and tab.breakdown.counts.isVisible()
    toggle(clerk)
    assert not any(distance in guide_of(clerk).text.text() for distance in ("0.33", "0.67", "0.75"))
    assert not tab.breakdown.counts.isVisible() and tab.breakdown.similarity.text().endswith("= ?")


def test_the_table_does_not_mark_the_neighbors(clerk):
    tab = clerk.tab("Table")
    clerk.choose(tab.listing, "Neighbors")
    clerk.wait()
    assert tab.grid.model().rowCount() == 5
    toggle(clerk)
    assert tab.grid.model().rowCount() == 0 and HIDDEN in tab.status.text()
    clerk.choose(tab.listing, "All rows")
    clerk.wait()
    assert not any("✛" in tab.grid.cells.line_name(line) for line in range(len(clerk.document.data)))


def test_a_case_has_no_verdict_and_no_neighbors(clerk):
    tab = clerk.tab("Queries")
    clerk.type_in(tab.form, 0, 1, "54")
    assert "⇒" in tab.verdict.text()
    toggle(clerk)
    assert (tab.verdict.text(), told(tab.cases)) == ("", "") and HIDDEN in tab.why.text()
    assert clerk.line(tab.form, 0)[1] == "54"
    toggle(clerk)
    assert "⇒" in tab.verdict.text()


@pytest.fixture
def predicted(clerk):
    clerk.drop_text(POINTS.replace(",p", ",pike").replace(",q", ",quay"))
    clerk.drop_text("name,a,b,class\ny1,1,1,pike\ny2,4,4,pike\n", "second.csv")
    clerk.reply("Predict")
    return clerk


def test_a_second_file_has_no_predictions(predicted):
    tab = predicted.tab("Queries")
    assert "pike" in told(tab.file) and "%" in tab.summary.text()
    toggle(predicted)
    assert "pike" not in told(tab.file) and "quay" not in told(tab.file) and "%" not in tab.summary.text()
    assert [name for name, _ in predicted.canvas.picture.legend] == ["pike", "quay"]


@pytest.mark.parametrize("entry", ["Save Predictions", "Export Report"])
def test_no_file_with_the_answer_is_written(predicted, entry):
    toggle(predicted)
    pick(predicted, "Data" if entry == "Save Predictions" else "File", entry)
    assert HIDDEN in predicted.message and not predicted.window.findChildren(QFileDialog)


def test_the_properties_of_a_metric_are_left_to_check(clerk):
    tab = clerk.window.drawer.open("Experiments")
    clerk.choose(tab.choice, "Metric properties")
    clerk.qtbot.waitUntil(tab.table.isVisible)
    toggle(clerk)
    assert not tab.table.isVisible()
    clerk.qtbot.waitUntil(lambda: HIDDEN in tab.note.text())
    toggle(clerk)
    clerk.qtbot.waitUntil(tab.table.isVisible)
