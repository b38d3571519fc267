import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment

from knn_desktop import Dataset, Model
from knn_desktop.document.edits.columns import set_log
from knn_desktop.document.edits.rereading import options_in_force, read_again
from knn_desktop.files.options import ReadOptions
from knn_desktop.project import Project
from knn_desktop.ui.tabs.attribute_rows import KIND, LOG, MISSING, NAME, USE, VALUES, WEIGHT


def test_renaming_keeps_the_weight_and_refuses_a_twin(trees):
    grid = trees.tab("Attributes").grid
    trees.type_in(grid, 1, WEIGHT, "2.5")
    trees.type_in(grid, 1, NAME, "<b>tall")
    assert trees.document.project.settings.weights == {"<b>tall": 2.5}
    assert trees.line(grid, 1)[NAME : WEIGHT + 1] == ["<b>tall", "numeric ▾", "2.5"]
    trees.type_in(grid, 1, NAME, "Girth")
    assert "already a column" in trees.message


@pytest.mark.parametrize("text", ["-1", "heavy"])
def test_a_weight_is_a_number_of_at_least_0(trees, text):
    trees.type_in(trees.tab("Attributes").grid, 1, WEIGHT, text)
    assert "at least 0" in trees.message
    assert trees.document.project.settings.weights is None


def test_attributes_are_ignored_but_never_the_last(clerk):
    grid = clerk.tab("Attributes").grid
    clerk.click_cell(grid, 0, USE)
    clerk.click_cell(grid, 1, USE)
    assert [column.name for column in clerk.document.data.attributes] == ["length"]
    assert "no attribute" in clerk.message
    clerk.press("Ctrl+Z")
    assert len(clerk.document.data.attributes) == 2


def test_date_text_becomes_dates_and_an_id_numbers_again(clerk):
    rows = [f"{n},{n}/{13 - n}/2031,{n * n / 7},{'ab'[n % 2]}" for n in range(1, 13)]
    path = clerk.drop_text("\n".join(["id,when,size,class", "13,25/12/2031,1,a", *rows]))
    clerk.window.files.open(path, ReadOptions(kinds={"when": "nominal"}))
    grid, before = clerk.tab("Attributes").grid, clerk.document.data
    assert (before.columns[0].kind, before.columns[1].kind) == ("id", "nominal")
    clerk.choose_in(grid, 0, KIND, "numeric")
    clerk.choose_in(grid, 1, KIND, "date")
    number, when = clerk.document.data.attributes[:2]
    assert number.values[:2].tolist() == [13, 1]
    assert when.texts()[:2] == ["2031-12-25", "2031-12-01"]


def test_a_kind_that_does_not_fit_is_refused(trees):
    trees.choose_in(trees.tab("Attributes").grid, 3, KIND, "numeric")
    assert "“smooth” is not a number" in trees.message
    assert trees.document.data["bark"].kind == "nominal"


def test_levels_are_reordered_and_states_swapped(trees):
    tab, before = trees.tab("Attributes"), trees.document.data
    trees.choose_in(tab.grid, 3, KIND, "ordinal")
    trees.click_on(tab.levels.down)
    trees.click_cell(tab.grid, 4, NAME)
    trees.click_on(tab.levels.swap)
    data = trees.document.data
    assert (data["bark"].levels, data["evergreen"].levels) == (("smooth", "rough"), ("yes", "no"))
    assert [column.texts() for column in data.columns] == [column.texts() for column in before.columns]
    assert tab.levels.levels.item(1).text() == "present: no"


def test_each_column_has_its_range_gaps_and_histogram(trees):
    tab = trees.tab("Attributes")
    line = trees.line(tab.grid, 1)
    assert (line[MISSING], line[VALUES]) == ("1", "9.5 to 30.5")
    counts = tab.cells.histogram(1).counts
    assert (counts[:8].sum(0).tolist(), counts[8:].sum(0).tolist()) == ([2, 0, 0], [0, 3, 0])


@pytest.fixture
def wide(clerk):
    rng = np.random.default_rng(0)
    names = [f"{word} {n}" for word in ("year", "area", "rooms") for n in range(5)]
    clerk.open(Project.of(Dataset.from_arrays(rng.random((30, 15)), rng.random(30) > 0.5, names)))
    return clerk


def in_use(clerk):
    return [column.name for column in clerk.document.data.attributes]


def test_columns_picked_across_searches_are_kept_in_one_step(wide):
    tab = wide.tab("Attributes")
    wide.press("Ctrl+F")
    wide.type("area")
    wide.click_cell(tab.grid, 1, VALUES)
    wide.click_cell(tab.grid, 2, VALUES, Qt.KeyboardModifier.ShiftModifier)
    tab.search.setText("year 3, rooms")
    assert len(wide.column(tab.grid, NAME)) == 6
    wide.click_cell(tab.grid, 0, VALUES, Qt.KeyboardModifier.ControlModifier)
    assert tab.summary.text().endswith("3 selected: year 3, area 1, area 2")
    wide.click_on(tab.keep)
    assert in_use(wide) == ["year 3", "area 1", "area 2"]
    assert wide.document.history.count() == 1
    wide.document.undo()
    assert len(in_use(wide)) == 15


def test_without_a_selection_the_listed_are_meant_and_the_last_attribute_stays(wide):
    tab = wide.tab("Attributes")
    tab.search.setText("year, rooms")
    wide.click_on(tab.ignore)
    assert in_use(wide) == [f"area {n}" for n in range(5)]
    tab.search.clear()
    wide.click_cell(tab.grid, 0, VALUES)
    wide.press("Ctrl+A")
    wide.click_on(tab.ignore)
    assert "no attribute" in wide.message
    wide.click_on(tab.use)
    assert len(in_use(wide)) == 15


def test_a_heading_sorts_reverses_and_restores_and_the_selection_follows(trees):
    grid = trees.tab("Attributes").grid
    names, orders = trees.column(grid, NAME), []
    trees.click_cell(grid, 1, VALUES)
    for _ in range(3):
        trees.click_header(grid.horizontalHeader(), NAME)
        orders.append(trees.column(grid, NAME))
        assert [orders[-1][index.row()] for index in grid.selectionModel().selectedRows()] == ["height"]
    assert orders == [sorted(names), sorted(names, reverse=True), names]


@pytest.fixture
def incomes(clerk):
    rng = np.random.default_rng(0)
    income = np.append(0, (10 ** rng.normal(3, 0.6, 59)).round())
    clerk.drop_text("income,spent\n" + "\n".join(f"{x},{(x + 5) * rng.uniform(1, 2):.2f}" for x in income))
    return clerk


def test_skewed_columns_suggest_a_logarithm_and_state_the_rule_for_0(incomes):
    tab = incomes.tab("Attributes")
    assert incomes.column(tab.grid, LOG) == ["skewed", "skewed"]
    incomes.click_on(tab.take_logs)
    incomes.wait()
    assert incomes.document.data.logs == ["income", "spent"] and tab.take_logs.isHidden()
    assert "“income” has 1 value of 0, so its logarithmic scale is linear from 0 to " in incomes.message
    incomes.click_cell(tab.grid, 1, LOG)
    assert incomes.document.data.logs == ["income"]
    incomes.document.undo()
    read_again(incomes.document, options_in_force(incomes.document))
    incomes.wait()
    assert incomes.document.data.logs == ["income", "spent"]


def test_a_skewed_column_s_name_stays_text_in_the_tooltip(incomes):
    tab = incomes.tab("Attributes")
    incomes.type_in(tab.grid, 0, NAME, "<h1>pay")
    assert "It suits spent, <h1>pay" in QTextDocumentFragment.fromHtml(tab.take_logs.toolTip()).toPlainText()


def test_the_canvas_draws_adds_and_moves_on_the_logarithmic_scale(incomes):
    document = incomes.document
    set_log(document, ["income", "spent"], True)
    incomes.wait()
    assert incomes.canvas.picture.x_axis.title == "income (log scale)"
    assert document.project.view.x[1] < 6
    incomes.press("A")
    incomes.click((2, 4))
    incomes.wait()
    assert document.data.cells([-1])[0] == pytest.approx([100, 10_000], rel=0.03)
    incomes.drag((2, 4), (2.5, 3.8), (4, 2))
    incomes.wait()
    moved = document.data.cells([-1])[0]
    assert moved == pytest.approx([10_000, 100], rel=0.05) and moved[0] % 10 == 0
    vote = document.analysis.fitted.projection.explain(3, 0)
    assert vote.prediction == pytest.approx(Model(document.data).predict([[1000]])[0])
