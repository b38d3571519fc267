"""The modified mark is cleared only if a file gives the work back, and no file is destroyed unasked."""

import threading
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from knn_desktop import Settings, read_table
from knn_desktop.document.edits import classes, columns
from knn_desktop.document.recovery import recovery_folder
from knn_desktop.files.projects import archive
from knn_desktop.files.tables.read import read
from knn_desktop.ui.dialogs.import_preview import ImportPreviewDialog
from knn_desktop.ui.teaching.data_dialogs import Button, NoiseDialog
from tests.ui.teaching.test_teaching import pick

OPEN_DATES = "when,size,class\n01/02/2031,1.5,a\n03/04/2031,2.5,b\n05/06/2031,4.5,a\n07/08/2031,3.5,b\n"
PLAIN = "x,y,rank,class\n1.5,2.5,3,a\n3.5,1.5,1,b\n5.5,4.5,2,b\n2.5,0.5,3,a\n4.5,3.5,1,a\n0.5,5.5,2,b\n"
WITH_UNITS = "# weighed in May\nweight,height,class\n" + "".join(
    f"{weight},{150.5 + row},{'ab'[row % 2]}\n"
    for row, weight in enumerate(["torn", *(f"{50 + 3 * n} kg" for n in range(24))])
)


def save_as(clerk, name):
    clerk.press("Ctrl+Shift+S")
    clerk.name_file(clerk.folder / name)
    clerk.wait()
    return clerk.folder / name


def pick_existing(clerk, path):
    """Names a file that exists, as if the dialog's own "Replace it?" had been answered with Yes."""
    clerk.dialog(QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
    clerk.name_file(path)
    clerk.wait()


def offered_name(clerk):
    return Path(clerk.dialog(QFileDialog).selectedFiles()[0]).name


def is_asking(clerk):
    return any(box.isVisible() for box in clerk.window.findChildren(QMessageBox))


def read_day_first(clerk):
    clerk.click_on(next(button for button in clerk.bar.switches if "day first" in button.text()))
    clerk.wait()


def edit(clerk):
    clerk.type_in(clerk.tab("Table").grid, 0, 1, "9.5")


@pytest.mark.parametrize("name", ["saved.knn", "saved.csv"])
def test_reading_a_saved_table_again_is_a_change(clerk, name):
    clerk.drop_text(OPEN_DATES)
    path = save_as(clerk, name)
    read_day_first(clerk)
    assert clerk.window.isWindowModified()
    clerk.qtbot.waitUntil(lambda: any(recovery_folder().glob("*/project.knn")), timeout=20_000)
    clerk.press("Ctrl+Q")
    clerk.reply("Cancel")
    clerk.press("Ctrl+Z")
    assert not clerk.window.isWindowModified()
    clerk.press("Ctrl+Shift+Z", "Ctrl+S")
    clerk.wait()
    assert read_table(path)["when"].texts()[0] == "2031-02-01" and not clerk.window.isWindowModified()


def test_in_a_project_taking_the_target_as_values_is_a_change(clerk):
    clerk.drop_text(PLAIN)
    clerk.choose(clerk.bar.target, "rank")
    clerk.wait()
    save_as(clerk, "saved.knn")
    clerk.choose(clerk.bar.role, "values")
    clerk.wait()
    assert clerk.window.isWindowModified()


def test_a_color_chosen_under_another_target_is_a_change(clerk):
    clerk.drop_text(PLAIN)
    clerk.choose(clerk.bar.target, "rank")
    clerk.wait()
    assert not clerk.window.isWindowModified()
    classes.recolor_class(clerk.document, 0, "#123456")
    assert clerk.window.isWindowModified()


CHOICES = {
    "ignored": lambda document: columns.use_column(document, "y", False),
    "kinds": lambda document: columns.set_kind(document, "rank", "nominal"),
    "target": lambda document: columns.set_target(document, None),
    "empty classes": classes.add_class,
}


@pytest.mark.parametrize("lost", CHOICES)
def test_save_asks_for_a_project_once_the_csv_cannot_keep_a_choice(clerk, lost):
    clerk.drop_text(PLAIN)
    save_as(clerk, "saved.csv")
    CHOICES[lost](clerk.document)
    clerk.wait()
    clerk.press("Ctrl+S")
    clerk.wait()
    assert offered_name(clerk) == "saved.knn" and clerk.window.isWindowModified() and lost in clerk.message
    clerk.name_file(clerk.folder / "saved.knn")
    clerk.wait()
    assert clerk.window.windowTitle() == "saved.knn — kNN Desktop"


def test_a_csv_that_cannot_keep_a_choice_is_only_a_copy(clerk):
    clerk.drop_text(PLAIN)
    columns.use_column(clerk.document, "y", False)
    assert len(read_table(save_as(clerk, "saved.csv"))) == 6
    assert clerk.window.isWindowModified() and clerk.document.name == "table.csv"
    assert "only a project keeps which columns are ignored" in clerk.message


def test_a_csv_that_gives_the_work_back_clears_the_mark(trees):
    edit(trees)
    path = save_as(trees, "saved.csv")
    assert trees.window.windowTitle() == "saved.csv — kNN Desktop"
    classes.rename_class(trees.document, 0, "yew")
    columns.rename_column(trees.document, "girth", "waist")
    trees.press("Ctrl+S")
    trees.wait()
    assert read_table(path).class_names == ("oak", "yew") and not trees.window.isWindowModified()


def test_a_copy_never_clears_the_mark(trees):
    edit(trees)
    pick(trees, "File", "Save Points")
    trees.name_file(trees.folder / "copy.csv")
    trees.wait()
    assert read_table(trees.folder / "copy.csv")["height"].values[0] == 9.5
    assert trees.window.isWindowModified()


@pytest.mark.parametrize("entry", ["Save As", "Save Points"])
def test_saving_over_the_file_that_was_read_names_what_would_be_lost(clerk, entry):
    path = clerk.drop_text(WITH_UNITS)
    for answer in ("Cancel", "Overwrite"):
        assert path.read_text() == WITH_UNITS
        pick(clerk, "File", entry)
        pick_existing(clerk, path)
        assert all(lost in clerk.dialog(QMessageBox).text() for lost in ("weighed in May", "50 kg", "torn"))
        clerk.reply(answer)
    assert path.read_text().startswith("weight,height,class\n,150.5,a\n50,")


def test_the_file_that_was_read_is_known_through_a_link(clerk):
    path = clerk.drop_text(WITH_UNITS)
    (link := clerk.folder / "link.csv").symlink_to(path)
    clerk.press("Ctrl+Shift+S")
    pick_existing(clerk, link)
    assert is_asking(clerk) and path.read_text() == WITH_UNITS


def test_saving_over_a_clean_table_asks_nothing_more(clerk):
    path = clerk.drop_text(PLAIN)
    edit(clerk)
    clerk.press("Ctrl+Shift+S")
    pick_existing(clerk, path)
    assert not is_asking(clerk) and not clerk.window.isWindowModified()
    assert read_table(path)["y"].values[0] == 9.5


def test_saving_over_a_table_that_changed_since_it_was_read_asks(clerk):
    path = clerk.drop_text(PLAIN)
    path.write_text(PLAIN + "7.5,7.5,1,a\n")
    clerk.press("Ctrl+Shift+S")
    pick_existing(clerk, path)
    assert "another window or program" in clerk.dialog(QMessageBox).text() and len(read_table(path)) == 7


def test_an_export_over_the_table_asks_and_leaves_the_document_unsaved(clerk):
    path = clerk.drop_text(PLAIN)
    clerk.window.tables.predicting.choose()
    (queries := clerk.folder / "new.csv").write_text("x,y,rank\n1.5,1.5,2\n")
    clerk.name_file(queries)
    clerk.wait()
    for file, holds in ((queries, "holds the queries"), (path, "holds the table")):
        before = file.read_text()
        pick(clerk, "Data", "Save Predictions")
        pick_existing(clerk, file)
        assert holds in clerk.dialog(QMessageBox).text() and file.read_text() == before
        clerk.reply("Overwrite")
        assert "prediction" in file.read_text() and clerk.window.isWindowModified() == (file == path)


def test_a_copy_over_the_open_project_asks(trees):
    path = save_as(trees, "saved.knn")
    pick(trees, "File", "Save Points")
    pick_existing(trees, path)
    assert "holds the project" in trees.dialog(QMessageBox).text() and read(path).project


def test_save_asks_about_an_outside_change_while_an_export_runs(trees):
    path, go_on = save_as(trees, "saved.knn"), threading.Event()
    archive.write_project(replace(trees.document.project, settings=Settings(k=33)), path)
    edit(trees)
    trees.document.writes.start("Exporting", trees.folder / "a.png", lambda _: go_on.wait(20), lambda: None)
    try:
        trees.press("Ctrl+S")
        assert "another window or program" in trees.dialog(QMessageBox).text()
    finally:
        go_on.set()
    assert read(path).project.settings.k == 33


def test_a_save_during_the_last_one_is_not_an_outside_change(trees, monkeypatch):
    path, go_on, write = save_as(trees, "saved.knn"), threading.Event(), archive.write_project
    monkeypatch.setattr(archive, "write_project", lambda *words: go_on.wait(20) and write(*words))
    for k in (2, 3):
        trees.document.change_settings("Change k", k=k)
        trees.press("Ctrl+S")
    go_on.set()
    trees.wait()
    assert read(path).project.settings.k == 3 and not is_asking(trees)
    assert not trees.window.isWindowModified()


def add_noise(clerk):
    pick(clerk, "Data", "Add Noise")
    dialog = clerk.dialog(NoiseDialog)
    dialog.attributes.setValue(2)
    clerk.click_on(dialog.buttons.button(Button.Ok))
    clerk.window.activateWindow()
    clerk.wait()


@pytest.mark.parametrize("target", ["class", "added noise 1"])
def test_the_preview_opens_after_noise_is_added(clerk, target):
    clerk.drop_text(PLAIN)
    add_noise(clerk)
    clerk.choose(clerk.bar.target, target)
    clerk.wait()
    clerk.click_on(clerk.bar.options)
    clerk.wait()
    assert clerk.line(clerk.dialog(ImportPreviewDialog).grid, 1) == ["1.5", "2.5", "3", "a"]


def test_a_table_with_weighted_noise_can_be_read_again(clerk):
    clerk.drop_text(OPEN_DATES)
    add_noise(clerk)
    columns.set_weight(clerk.document, "added noise 1", 2)
    read_day_first(clerk)
    clerk.reply("Read Again")
    assert clerk.document.data.names == ["when", "size", "class"]
    assert clerk.document.data["when"].texts()[0] == "2031-02-01" and clerk.document.analysis.scene


@pytest.mark.parametrize(
    ("entry", "name"),
    [("Save As", ".knn"), ("Save Points", ".csv"), ("Export Report", " report.html")],
)
def test_the_first_example_is_offered_a_name_that_windows_allows(clerk, entry, name):
    pick(clerk, "Examples", "1. ")
    assert clerk.document.name.endswith("?")
    pick(clerk, "File", entry)
    assert offered_name(clerk) == clerk.document.name[:-1] + name
