import numpy as np
import pytest

from knn_desktop import Model
from knn_desktop.files.projects.archive import read_project
from knn_desktop.reports.uncertainty import spell_interval


def houses(rows):
    cells = np.random.default_rng(0).uniform(10, 90, (rows, 3))
    return "\n".join(
        ["area,age,price", *(f"{a:.1f},{b:.1f},{50 * a - 9 * b + 1000 + c:.1f}" for a, b, c in cells)]
    )


@pytest.fixture
def priced(clerk):
    clerk.drop_text(houses(80))
    return clerk


def expected(clerk, query):
    project = clerk.document.project
    (lower,), (upper,) = Model(project.data, project.settings).intervals([query])
    return f"range: {spell_interval(project.data['price'], lower, upper)}"


def test_a_typed_case_gets_a_range_whose_level_undoes_and_is_saved(priced):
    tab = priced.tab("Queries")
    priced.type_in(tab.form, 0, 1, "50")
    usual = tab.assessed.range.text()
    assert usual == expected(priced, [50, np.nan]) and not tab.assessed.unlike.isVisible()
    priced.choose(tab.assessed.level, "50%")
    priced.wait()
    assert usual != tab.assessed.range.text() == expected(priced, [50, np.nan])
    priced.press("Ctrl+S")
    priced.name_file(path := priced.folder / "houses.knn")
    priced.wait()
    assert read_project(path).settings.interval == 0.5
    priced.press("Ctrl+Z")
    priced.wait()
    assert tab.assessed.range.text() == usual
    priced.type_in(tab.form, 0, 1, "500")
    assert tab.assessed.unlike.isVisible()


def test_the_probe_gets_a_range_and_is_marked_far_from_the_rows(priced):
    lines = priced.window.right.vote.assessed
    priced.point_at((50, 50))
    priced.wait()
    assert lines.range.text() == expected(priced, priced.document.project.probe)
    assert not lines.unlike.isVisible()
    priced.document.show(probe=(300, 50), pinned=True)
    priced.wait()
    assert lines.unlike.isVisible()


def test_too_few_rows_are_said_and_classes_have_no_range(clerk):
    lines = clerk.window.right.vote.assessed
    clerk.point_at((50, 50))
    clerk.wait()
    assert not lines.isVisible()
    clerk.drop_text(houses(8))
    clerk.document.show(probe=(50, 50), pinned=True)
    clerk.wait()
    assert lines.range.text() == "Too few rows for a 90% range"


def test_a_second_file_lists_and_saves_its_ranges(priced):
    priced.drop_text("area,age\n50,50\n900,50\n", "new.csv")
    priced.reply("Predict")
    tab = priced.tab("Queries")
    assert [each.column.name for each in tab.file.listed.columns] == [
        "prediction",
        "lower",
        "upper",
        "unlike",
    ]
    assert priced.column(tab.file, 3) == ["", "⚠ yes"]
    priced.click_on(tab.save)
    priced.name_file(path := priced.folder / "out.csv")
    priced.wait()
    assert path.read_text().splitlines()[0] == "area,age,prediction,lower,upper,unlike"


def test_evaluation_shows_the_coverage_and_a_click_on_a_point_selects_its_row(priced):
    priced.press(priced.window.drawer.tabs["Evaluation"].shortcut().toString())
    tab = priced.window.drawer.open("Evaluation")
    priced.wait()
    page = tab.open("Ranges")
    priced.wait()
    assert page.verdict.text().startswith("The 90% ranges held ") and "of 80 true" in page.verdict.text()
    view, found = tab.open("Predicted").view, tab.evaluation.predictions
    priced.wait()
    row = found.truth.argmax()
    priced.click_at(view, view.to_widget(found.truth[row], found.answers[row]).toPoint())
    assert priced.document.selection.tolist() == [row]
