import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from knn_desktop import Model, read_table
from knn_desktop.document.edits.columns import rename_column
from knn_desktop.engine.projection import Axes
from knn_desktop.figures.scene import Scene
from knn_desktop.files.projects.archive import read_project, write_project

TRAINING = "size,color,class\n1.5,red,a\n2.5,red,a\n3.5,blue,a\n8.5,blue,b\n9.5,blue,b\n10.5,red,b\n"
SECOND = "note;Color;size;class\n=1+1;red;2,00;a\nnew;pink;9;a\nnone;;;b\n"


def with_three_neighbors(clerk):
    clerk.drop_text(TRAINING, "training.csv")
    clerk.document.change_settings("Change k", k=3)
    clerk.wait()


def predict(clerk, text=SECOND):
    with_three_neighbors(clerk)
    path = clerk.drop_text(text, "second.csv")
    clerk.reply("Predict")
    return clerk.tab("Queries"), path


def saved(clerk, tab):
    clerk.click_on(tab.save)
    clerk.name_file(clerk.folder / "out.csv")
    clerk.wait()
    return list(csv.reader((clerk.folder / "out.csv").read_text("utf-8-sig").splitlines()))


def test_a_typed_case_is_set_beside_its_neighbors_and_its_rival(clerk):
    with_three_neighbors(clerk)
    tab = clerk.tab("Queries")
    assert "Fill in" in tab.why.text()
    clerk.type_in(tab.form, 0, 1, "2,2")
    clerk.choose_in(tab.form, 1, 1, "red")
    assert tab.verdict.text() == "3 a ⇒ a"
    assert clerk.column(tab.cases, 2) == ["2.2", "2.5", "1.5", "3.5", "8.5"]
    assert tab.case_cells.line_name(4) == "other class: row 4"
    assert tab.why.text() == "Row 2: equal in color; farthest in size."
    assert clerk.document.analysis.scene.legend[-1][0].startswith("query")
    clerk.tab("Table")
    assert len(clerk.document.analysis.scene.legend) == 2


def test_a_picked_row_is_left_out_of_its_vote_until_it_is_changed(clerk):
    with_three_neighbors(clerk)
    clerk.click_cell(clerk.tab("Table").grid, 4, 0)
    tab = clerk.tab("Queries")
    assert clerk.column(tab.form, 1) == ["9.5", "blue ▾"]
    assert clerk.column(tab.cases, 2) == ["9.5", "8.5", "10.5", "3.5"]
    clerk.type_in(tab.form, 0, 1, "9.25")
    assert clerk.column(tab.cases, 2)[:2] == ["9.25", "9.5"]
    assert not clerk.document.is_modified


def test_a_second_file_is_predicted_scored_drawn_and_saved_as_written(clerk):
    tab, _ = predict(clerk)
    assert clerk.document.name == "training.csv"
    assert clerk.column(tab.file, 1) == ["a", "b", ""]
    assert clerk.column(tab.file, 0) == ["=1+1", "new", "none"]
    assert tab.summary.text().startswith("3 queries; accuracy 50.0%")
    marks = clerk.document.analysis.scene.over[0]
    assert marks.x[:4].tolist() == [2, 2, 9, 9]
    core, rim = (marks.symbols[place] for place in marks.which[2:4])
    assert (core.color, rim.filled) == (clerk.document.project.styles["b"].color, False)
    clerk.click_cell(tab.file, 1, 0)
    assert clerk.line(tab.cases, 0)[2:] == ["9", "pink"]
    assert saved(clerk, tab)[:2] == [
        ["note", "Color", "size", "class", "prediction", "p(a)", "p(b)"],
        ["'=1+1", "red", "2,00", "a", "a", "1", "0"],
    ]


def test_predictions_follow_edits_and_can_be_removed(clerk):
    tab, _ = predict(clerk)
    clerk.type_in(clerk.tab("Attributes").grid, 0, 1, "length")
    clerk.type_in(clerk.tab("Table").grid, 3, 2, "a")
    clerk.type("a")
    assert clerk.column(clerk.tab("Queries").file, 1) == ["a", "a", ""]
    assert [line[4] for line in saved(clerk, tab)] == ["prediction", "a", "a", ""]
    clerk.click_on(tab.remove)
    clerk.wait()
    assert clerk.document.project.queries is None
    assert not clerk.document.analysis.scene.over


def test_what_is_saved_is_what_was_shown_even_if_the_file_has_changed(clerk):
    tab, path = predict(clerk)
    path.write_text("size,color\n100,red\n")
    assert [line[2::2] for line in saved(clerk, tab)[1:]] == [["2", "a", "0"], ["9", "b", "1"], ["", "", ""]]


def test_queries_are_kept_in_a_project_and_its_figure(clerk):
    predict(clerk)
    write_project(clerk.document.project, clerk.folder / "kept.knn")
    scene = Scene.of(read_project(clerk.folder / "kept.knn"))
    assert np.array_equal(scene.over[0].which, clerk.document.analysis.scene.over[0].which)


def test_the_offer_can_be_declined_and_is_not_made_for_other_tables(clerk):
    with_three_neighbors(clerk)
    clerk.drop_text(SECOND, "second.csv")
    clerk.reply("Open")
    assert clerk.document.name == "second.csv"
    for name, text in (
        ("narrow.csv", "1.5,2.5,a\n3.5,4.5,b\n"),
        ("wide.csv", "1.5,2.5,7.5,a\n3.5,4.5,1.5,b\n"),
    ):
        clerk.drop_text(text, name)
        assert clerk.document.name == name
    assert not [box for box in clerk.window.findChildren(QMessageBox) if box.isVisible()]


def test_the_menu_names_a_missing_column(clerk):
    with_three_neighbors(clerk)
    (clerk.folder / "short.csv").write_text("size,shade\n1,red\n")
    clerk.press("Ctrl+Shift+P")
    clerk.name_file(clerk.folder / "short.csv")
    clerk.wait()
    assert "lack the column “color”" in clerk.message


def test_titanic_train_predicts_titanic_test(clerk, real):
    clerk.drop(real / "titanic-train.csv")
    clerk.drop(real / "titanic-test.csv")
    clerk.reply("Predict")
    header, *lines = saved(clerk, clerk.tab("Queries"))
    written = list(csv.reader((real / "titanic-test.csv").read_text().splitlines()))
    assert [line[:11] for line in [header, *lines]] == written
    training = read_table(real / "titanic-train.csv")
    expected = Model(training).predict(read_table(real / "titanic-test.csv", like=training))
    assert [line[11] for line in lines] == expected.tolist()
    women_survive = np.mean([(line[3] == "female") == (line[11] == "1") for line in lines])
    assert women_survive > 0.75


def test_fit_brings_far_queries_into_view(clerk):
    predict(clerk, "size,color\n-40.5,red\n90.5,blue\n")
    clerk.canvas.setFocus()
    clerk.press("F")
    low, high = clerk.document.project.view.x
    assert low < -40.5 and high > 90.5


def test_a_row_is_not_called_equal_in_an_attribute_that_gower_skipped(clerk):
    with_three_neighbors(clerk)
    clerk.choose(clerk.window.right.settings.fields["metric"], "Gower")
    tab = clerk.tab("Queries")
    clerk.type_in(tab.form, 0, 1, "2.5")
    assert tab.why.text() == "Row 2: equal in all, by the 1 attribute given."


GAPS = "wide,size,tall,class\n90.5,1.5,7.5,a\n50.5,2.5,3.5,b\n50.5,8.5,4.5,b\n10.5,9.5,4.5,c\n"


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "mahalanobis", "gower"])
def test_no_reason_cites_an_attribute_that_the_typed_case_lacks(clerk, metric):
    clerk.drop_text(GAPS)
    clerk.document.change_settings("Change settings", k=1, metric=metric)
    tab = clerk.tab("Queries")
    clerk.type_in(tab.form, 1, 1, "1.6")
    clerk.type_in(tab.form, 2, 1, "7")
    data, cells = clerk.document.data, tab.case_cells
    alone = Model(data.select(["size", "tall"]), clerk.document.project.settings).explain([1.6, 7])
    assert cells.cases.breakdown.distances[0] == pytest.approx(alone.distances[0])
    assert [cells.heading(place) for place in (2, 3, 4)] == ["size", "tall", "wide"]
    for line in range(1, cells.shape[0]):
        assert "wide" not in cells.why(line) and "by the 2 attributes given" in cells.why(line)
        assert "not counted" in cells.tip(line, 4) and cells.background(line, 4) is None


def test_a_query_that_lacks_both_axes_is_predicted_but_not_drawn(clerk):
    clerk.drop_text(GAPS)
    clerk.document.change_settings("Change k", k=1)
    clerk.document.show(axes=Axes("wide", "tall"))
    clerk.drop_text("wide,size,tall\n,9.4,\n90,1.5,7\n", "second.csv")
    clerk.reply("Predict")
    tab, queries = clerk.tab("Queries"), clerk.document.analysis.queries
    assert clerk.column(tab.file, 0) == ["c", "a"]
    assert tab.why.text() == "Row 4: differs in size, by the 1 attribute given."
    assert {*queries.marks[0].x} == {90} and [marks.x.tolist() for marks in queries.case_marks] == [[10.5]]


def test_a_typed_case_undoes_outlasts_a_picked_row_and_is_kept_with_the_project(clerk):
    with_three_neighbors(clerk)
    tab, document = clerk.tab("Queries"), clerk.document
    clerk.type_in(tab.form, 0, 1, "9")
    clerk.choose_in(tab.form, 1, 1, "red")
    document.undo()
    for ids, shown in (([0], "1.5"), ([], "9")):
        document.select(np.array(ids))
        clerk.wait()
        assert clerk.column(tab.form, 1)[0] == shown
    rename_column(document, "size", "width")
    write_project(document.project, clerk.folder / "case.knn")
    clerk.click_on(tab.clear)
    assert document.project.case == {}
    clerk.open(read_project(clerk.folder / "case.knn"))
    assert document.project.case == {"width": "9"} and tab.verdict.text().startswith("3 b ⇒ b")


def test_enter_goes_on_to_the_next_attribute_and_a_short_form_leaves_its_room_to_the_neighbors(clerk):
    clerk.window.resize(1280, 720)
    with_three_neighbors(clerk)
    tab = clerk.tab("Queries")
    clerk.type_in(tab.form, 0, 1, "2")
    assert tab.form.currentIndex().row() == 1
    assert clerk.window.drawer.is_beside and tab.cases.height() > 2 * tab.form.height()
    assert not tab.form.verticalScrollBar().isVisible()


def test_typing_a_category_picks_it_by_all_its_letters(clerk):
    clerk.drop_text("town,size,class\n" + "Nome,1.5,a\nNorth,2.5,a\nOld,8.5,b\nRye,9.5,b\n" * 3)
    tab = clerk.tab("Queries")
    tab.form.setFocus()
    tab.form.go_to(0, 1)
    for key in ("N", "o", "r", Qt.Key.Key_Return):
        QTest.keyClick(QApplication.focusWidget(), key)
        clerk.qtbot.wait(1)
    assert clerk.document.project.case == {"town": "North"}


def test_a_wide_case_is_typed_by_finding_its_attributes(clerk):
    cells = np.random.default_rng(0).normal(size=(30, 14)).round(2)
    header = [*(f"part {letter}" for letter in "abcdefghijklmn"), "Roof", "kind"]
    rows = [[*map(str, row), ("tin", "tile")[n % 3 > 0], "ab"[n % 2]] for n, row in enumerate(cells)]
    clerk.drop_text("\n".join(map(",".join, [header, *rows])))
    clerk.window.tables.case.trigger()
    form = clerk.tab("Queries").form
    clerk.type("part m, part c")
    assert [line for line in range(15) if not form.isRowHidden(line)] == [2, 12]
    clerk.type("1.5")
    clerk.type("2.5")
    assert clerk.document.project.case == {"part c": "1.5", "part m": "2.5"} and form.search.hasFocus()
    clerk.type("roof")
    clerk.choose_in(form, 14, 1, "tin")
    assert clerk.document.project.case["Roof"] == "tin"
    form.setFocus()
    clerk.press("Ctrl+F", "Delete")
    assert not any(map(form.isRowHidden, range(15)))


def test_choosing_a_category_moves_on_as_typing_a_number_does(trees):
    form = trees.tab("Queries").form
    assert not form.search.isVisible()
    bark = trees.column(form, 0).index("bark")
    trees.choose_in(form, bark, 1, "rough")
    assert form.currentIndex().row() == bark + 1


def test_the_answer_of_earlier_settings_is_dimmed_until_the_new_one_comes(trees):
    tab = trees.tab("Queries")
    trees.type_in(tab.form, 0, 1, "20")
    trees.document.change_settings("Change k", k=1)
    assert tab.verdict.accessibleDescription() == "Out of date"
    trees.wait()
    assert not tab.verdict.accessibleDescription()
