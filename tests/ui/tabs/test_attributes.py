import pytest

from knn_desktop.files.options import ReadOptions
from knn_desktop.ui.tabs.attributes import KIND, MISSING, NAME, USE, VALUES, WEIGHT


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
