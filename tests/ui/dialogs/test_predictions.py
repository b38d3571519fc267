"""The queries follow whatever is done to the table that predicts them."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMessageBox

from knn_desktop import Model, read_table
from knn_desktop.document.edits import classes, columns
from knn_desktop.document.edits.rereading import options_in_force, read_again
from knn_desktop.files.projects.archive import write_project
from knn_desktop.project import Project

OPEN_DATES = "when,class\n" + "".join(
    f"{day:02}/{month:02}/2031,{'early' if month <= 6 else 'late'}\n"
    for day in (1, 4, 9, 12)
    for month in (2, 3, 10, 11)
)
BIRDS = "size,isle,ring,bird\n" + "".join(
    f"{10 * place + row}.5,{isle},{row},{bird}\n"
    for place, (isle, bird) in enumerate([("north", "auk"), ("south", "gull"), ("south", "tern")])
    for row in (1, 2, 4)
)
PEOPLE = "sex,height,size\nfemale,170.5,S\nmale,171.5,L\nfemale,175.5,S\nmale,176.5,L\n"
UNSEEN = "sex,height\nF,171.4\nM,175.6\n"


def predict(clerk, table, second=None):
    clerk.drop_text(table, "table.csv")
    clerk.document.change_settings("Change k", k=1)
    return drop_second(clerk, second or table)


def drop_second(clerk, text):
    clerk.drop_text(text, "second.csv")
    clerk.reply("Predict")
    return clerk.tab("Queries")


def predictions(clerk):
    clerk.wait()
    return clerk.document.analysis.queries.predictions


def is_all_right(clerk):
    found = predictions(clerk)
    return np.array_equal(found.answers, found.truth)


def query_texts(clerk, name):
    clerk.wait()
    return clerk.document.project.queries[name].texts()


def reopen(clerk):
    write_project(clerk.document.project, clerk.folder / "kept.knn")
    clerk.document.open(Project(clerk.document.data.take(slice(0, 0)).select([])), "Other")
    clerk.drop(clerk.folder / "kept.knn")


def saved(clerk, tab):
    clerk.click_on(tab.save)
    clerk.name_file(clerk.folder / "out.csv")
    clerk.wait()
    return list(csv.reader((clerk.folder / "out.csv").read_text("utf-8-sig").splitlines()))


def match(clerk, tab, **choices):
    clerk.click_on(tab.match)
    dialog = clerk.dialog(QDialog)
    for (_, label), choice in dialog.choices.items():
        if label in choices:
            clerk.choose(choice, choices[label])
    clerk.click_on(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok))
    clerk.window.activateWindow()
    clerk.qtbot.wait(1)
    clerk.wait()


def test_a_reopened_project_reads_a_second_file_and_typed_text_as_its_table(clerk):
    clerk.drop_text('when,w,class\n25/02/2031,"1,2",a\n03/11/2031,"7,5",b\n')
    reopen(clerk)
    tab = clerk.tab("Queries")
    clerk.type_in(tab.form, 0, 1, "02/11/2031")
    clerk.type_in(tab.form, 1, 1, "1,250")
    assert clerk.column(tab.form, 1) == ["2031-11-02", "1.25"]
    clerk.type_in(clerk.tab("Table").grid, 0, 0, "04/03/2031")
    assert clerk.document.data["when"].texts()[0] == "2031-03-04"
    drop_second(clerk, 'when,w\n02/11/2031,"1,250"\n')
    assert query_texts(clerk, "when") + query_texts(clerk, "w") == ["2031-11-02", "1.25"]


def test_a_guess_about_the_second_file_alone_can_be_reversed(clerk):
    tab = predict(clerk, "when,class\n2031-02-11,a\n2031-11-02,b\n", "when\n02/11/2031\n")
    assert (clerk.column(tab.file, 0), tab.switches[0].text()) == (["a"], "Queries: Read day first")
    clerk.click_on(tab.switches[0])
    clerk.wait()
    assert clerk.column(tab.file, 0) == ["b"]


def test_reading_day_first_reads_the_queries_again_and_undo_takes_both_back(clerk):
    tab = predict(clerk, OPEN_DATES)
    clerk.click_on(clerk.bar.switches[0])
    assert (query_texts(clerk, "when")[0], is_all_right(clerk)) == ("2031-02-01", True)
    clerk.press("Ctrl+Z")
    assert (query_texts(clerk, "when")[0], is_all_right(clerk)) == ("2031-01-02", True)
    clerk.press("Ctrl+Shift+Z")
    clerk.wait()
    assert all(line[1] == line[2] for line in saved(clerk, tab)[1:])


def test_queries_that_come_back_by_undo_are_read_again_from_their_own_file(clerk):
    tab = predict(clerk, OPEN_DATES)
    clerk.click_on(tab.remove)
    clerk.press("Ctrl+Z")
    clerk.click_on(clerk.bar.switches[0])
    assert query_texts(clerk, "when")[0] == "2031-02-01"


def test_queries_that_cannot_be_read_again_are_not_left_misread(clerk):
    predict(clerk, OPEN_DATES)
    (clerk.folder / "second.csv").unlink()
    clerk.click_on(clerk.bar.switches[0])
    clerk.wait()
    assert clerk.document.project.queries is None
    assert "“second.csv” is no longer there" in clerk.message
    clerk.press("Ctrl+Z")
    assert is_all_right(clerk)


@pytest.mark.parametrize(
    ("cells", "first_kind", "kind", "second", "expected"),
    [
        (["25/02/2031", "03/11/2031"], "nominal", "date", ["02/11/2031"], ["2031-11-02"]),
        (["20310225", "20311103"], "numeric", "date", ["20311102"], ["2031-11-02"]),
        (["$5", "$7"], "nominal", "numeric", ["$7", "$6"], ["7", "6"]),
        (["38:31", "41:05"], "nominal", "duration", ["41:05", "12:30"], ["41:05", "12:30"]),
        (["38:31", "41:05"], "duration", "numeric", ["12:30"], ["750"]),
        (["yes", "no"], "binary", "numeric", ["no", "TRUE"], ["0", "1"]),
        (["0", "1"], "binary", "numeric", ["5", "1"], ["5", "1"]),
    ],
)  # fmt: skip
def test_the_queries_follow_a_change_of_kind(clerk, cells, first_kind, kind, second, expected):
    path = clerk.folder / "table.csv"
    path.write_text(f"v,x,class\n{cells[0]},1.5,a\n{cells[1]},2.5,b\n")
    clerk.open(Project(read_table(path, kinds={"v": first_kind})))
    drop_second(clerk, "v,x\n" + "".join(f"{cell},2\n" for cell in second))
    before = query_texts(clerk, "v")
    clerk.choose_in(clerk.tab("Attributes").grid, 0, 2, kind)
    assert (clerk.document.data["v"].kind, query_texts(clerk, "v")) == (kind, expected)
    clerk.document.undo()
    assert query_texts(clerk, "v") == before


def test_the_queries_targets_follow_a_renamed_class(clerk):
    tab = predict(clerk, BIRDS)
    classes.rename_class(clerk.document, 0, "razorbill")
    assert is_all_right(clerk) and clerk.line(tab.file, 0)[:2] == ["razorbill", "razorbill"]
    clerk.press("Ctrl+Z")
    assert is_all_right(clerk) and clerk.line(tab.file, 0)[:2] == ["auk", "auk"]


def test_two_classes_can_swap_names(clerk):
    predict(clerk, BIRDS)
    for level, name in ((0, "other"), (1, "auk"), (0, "gull")):
        classes.rename_class(clerk.document, level, name)
    assert is_all_right(clerk) and query_texts(clerk, "bird")[0] == "gull"


def test_a_later_file_follows_renamed_classes_and_columns_also_in_a_project(clerk):
    clerk.drop_text(BIRDS)
    clerk.document.change_settings("Change k", k=1)
    classes.rename_class(clerk.document, 0, "razorbill")
    for old, name in (("bird", "species"), ("size", "length")):
        columns.rename_column(clerk.document, old, name)
    reopen(clerk)
    drop_second(clerk, BIRDS)
    assert is_all_right(clerk) and query_texts(clerk, "species")[0] == "razorbill"


def test_a_column_can_take_a_name_that_only_the_queries_have(clerk):
    predict(clerk, PEOPLE, "sex,height,tall\nmale,171.5,yes\n")
    columns.rename_column(clerk.document, "height", "tall")
    assert query_texts(clerk, "tall") == ["171.5"]


def relabel(clerk, rows, level):
    clerk.document.select(np.array(rows))
    clerk.document.set_brush(level=level)
    clerk.canvas.setFocus()
    clerk.press("L")


def test_the_queries_follow_merged_classes_but_not_corrected_rows(clerk):
    predict(clerk, BIRDS)
    relabel(clerk, [6, 7, 8], 1)
    assert is_all_right(clerk) and "“tern” became “gull”" in clerk.message
    drop_second(clerk, BIRDS)
    assert is_all_right(clerk)
    clerk.document.undo()
    clerk.document.undo()
    assert is_all_right(clerk) and query_texts(clerk, "bird")[-1] == "tern"
    relabel(clerk, [6, 7], 1)
    assert query_texts(clerk, "bird")[-3:] == ["tern"] * 3


def test_the_queries_follow_a_level_that_is_typed_over_in_every_row(clerk):
    predict(clerk, BIRDS)
    grid = clerk.tab("Table").grid
    clerk.click_cell(grid, 0, 1)
    clerk.press("Shift+Down", "Shift+Down")
    clerk.clipboard.setText("N")
    clerk.press("Ctrl+V")
    assert query_texts(clerk, "isle") == clerk.document.data["isle"].texts() == ["N"] * 3 + ["south"] * 6


def test_the_queries_follow_another_target_and_its_renamed_class(clerk):
    predict(clerk, BIRDS)
    columns.set_target(clerk.document, "ring", as_classes=True)
    assert is_all_right(clerk)
    classes.rename_class(clerk.document, 0, "one")
    assert is_all_right(clerk) and query_texts(clerk, "ring")[:2] == ["one", "2"]


def test_unseen_values_are_named_and_matched_in_one_step_that_saving_follows(clerk):
    tab = predict(clerk, PEOPLE, UNSEEN)
    assert "“F”, “M” where the table has “female”, “male”, so “sex” does not count" in tab.notes.text()
    assert clerk.column(tab.file, 0) == ["L", "S"]
    match(clerk, tab)
    assert clerk.column(tab.file, 0) == ["S", "L"]
    assert not tab.notes.isVisible() and not tab.match.isVisible()
    assert [line[:3] for line in saved(clerk, tab)[1:]] == [["F", "171.4", "S"], ["M", "175.6", "L"]]
    clerk.document.undo()
    clerk.wait()
    assert clerk.column(tab.file, 0) == ["L", "S"] and tab.match.isVisible()


def test_a_suggested_match_can_be_changed_or_declined(clerk):
    match(clerk, predict(clerk, PEOPLE, UNSEEN), F="male", M="(leave unseen)")
    assert query_texts(clerk, "sex") == ["male", "M"]


def test_matches_outlast_reading_again_and_serve_a_later_file(clerk):
    match(clerk, predict(clerk, PEOPLE, UNSEEN))
    read_again(clerk.document, replace(options_in_force(clerk.document), decimal="."))
    assert query_texts(clerk, "sex") == ["female", "male"]
    write_project(clerk.document.project, clerk.folder / "kept.knn")
    data = read_table(clerk.folder / "kept.knn")
    queries = read_table(clerk.folder / "second.csv", like=data)
    assert Model(data, clerk.document.project.settings).predict(queries).tolist() == ["S", "L"]


def test_the_tab_says_that_the_tables_own_rows_find_themselves(clerk):
    tab = predict(clerk, BIRDS)
    assert "All 9 queries are rows of the table. They find themselves" in tab.notes.text()
    assert tab.notes.isVisible() and not tab.match.isVisible()


def test_saved_predictions_keep_the_files_spelling_after_a_rename_and_suit_excel(clerk):
    tab = predict(clerk, PEOPLE, "sex;height\nmale;171,50\n")
    columns.rename_column(clerk.document, "height", "cm")
    classes.rename_class(clerk.document, 0, "größer")
    clerk.wait()
    assert [line[:3] for line in saved(clerk, tab)] == [
        ["sex", "height", "prediction"],
        ["male", "171,50", "größer"],
    ]
    assert (clerk.folder / "out.csv").read_bytes().startswith("\ufeff".encode())


def test_predicted_times_are_saved_as_times_also_from_a_project(clerk):
    predict(clerk, "pace,x,target\n38:31,1.5,1:38:31\n41:05,7.5,25:57:18\n", "pace,x\n41:00,7\n")
    reopen(clerk)
    assert saved(clerk, clerk.tab("Queries")) == [["pace", "x", "prediction"], ["41:00", "7", "25:57:18"]]


def test_saving_predictions_over_the_second_file_asks_first(clerk):
    tab = predict(clerk, PEOPLE, UNSEEN)
    clerk.window.tables.predicting._save(clerk.folder / "second.csv")
    assert "holds the queries" in clerk.dialog(QMessageBox).text()
    clerk.reply("Cancel")
    assert (clerk.folder / "second.csv").read_text() == UNSEEN and tab.save.isEnabled()


def choose_target(clerk, name):
    clerk.choose(clerk.bar.target, name)
    clerk.wait()


def test_class_colors_outlast_another_target_also_in_a_project(clerk):
    clerk.drop_text(BIRDS)
    classes.recolor_class(clerk.document, 0, "#123456")
    styles = clerk.document.project.styles
    choose_target(clerk, "isle")
    classes.recolor_class(clerk.document, 0, "#654321")
    columns.rename_column(clerk.document, "bird", "species")
    reopen(clerk)
    choose_target(clerk, "species")
    assert clerk.document.project.styles == styles
    choose_target(clerk, "isle")
    assert clerk.document.project.styles["north"].color == "#654321"


def test_class_colors_outlast_reading_the_target_as_values(clerk):
    clerk.drop_text("x,grade\n1.5,1\n2.5,2\n3.5,1\n4.5,3\n")
    columns.set_target(clerk.document, "grade", as_classes=True)
    clerk.wait()
    classes.recolor_class(clerk.document, 0, "#123456")
    for role in ("values", "classes"):
        clerk.choose(clerk.bar.role, role)
        clerk.wait()
    assert clerk.document.project.styles["1"].color == "#123456"


@pytest.mark.parametrize("other", ["name", "ring", "isle", "note", "size", "none"])
@pytest.mark.parametrize("target", ["bird", "age"])
def test_choosing_another_target_and_back_leaves_the_table_as_it_was_read(clerk, target, other):
    from knn_desktop.files.options import ReadOptions
    from knn_desktop.reports.command_line import ReportSource, command_for, is_same_table

    lines = BIRDS.splitlines()
    text = "name,note,age," + "\n".join(
        [lines[0], *(f"n{n},a{n % 2},{n % 3 + 1},{x}" for n, x in enumerate(lines[1:]))]
    )
    (path := clerk.folder / "birds.csv").write_text(text)
    kinds = {"isle": "text", "ring": "nominal", "age": "numeric"}
    clerk.window.files.open(path, ReadOptions(target=target, ignore=("note",), kinds=kinds))
    clerk.wait()
    document = clerk.document
    choose_target(clerk, other)
    assert document.data.target == (None if other == "none" else other)
    choose_target(clerk, target)
    assert is_same_table(document.data, document.reading.data)
    assert command_for(document.project, ReportSource("birds.csv", document.reading), [], "out.html")


def test_the_report_on_a_project_does_not_call_another_target_and_back_a_change(clerk):
    clerk.drop_text("name,size,ring,bird\nAda,1.5,1,auk\nBen,2.5,2,auk\nCy,7.5,1,gull\nDi,8.5,2,gull\n")
    reopen(clerk)
    for name in ("name", "bird"):
        choose_target(clerk, name)
    clerk.window.exporting.ask_for_report()
    clerk.name_file(clerk.folder / "report.html")
    clerk.wait()
    text = (clerk.folder / "report.html").read_text()
    assert "The target is “bird”" in text and "has been changed" not in text
