import errno
import os
import threading
from dataclasses import replace

import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFileDialog, QMessageBox, QToolButton

from knn_desktop import Settings, read_table
from knn_desktop.files.projects import archive
from knn_desktop.files.tables.read import read
from knn_desktop.ui.recent_files import RecentMenu
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.window import Window

Button = QMessageBox.StandardButton
TABLE = "x,y,class\n1.5,2.5,a\n3.5,1.5,b\n5.5,4.5,b\n"


def save_as(user, path, keys="Ctrl+Shift+S"):
    user.press(keys)
    user.name_file(path)
    user.wait()


@pytest.fixture
def imported(user, tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    user.drop(tmp_path / "t.csv")
    user.press("A")
    return tmp_path / "t.csv"


@pytest.fixture
def saved(user, tmp_path):
    save_as(user, tmp_path / "fish")
    return tmp_path / "fish.knn"


def test_a_saved_project_opens_as_it_was(user, tmp_path):
    user.click((30, 70))
    user.document.change_settings("Change metric", metric="manhattan")
    user.scroll((40, 60), 2)
    before = user.document.project
    save_as(user, tmp_path / "fish")
    assert user.window.windowTitle() == "fish.knn — kNN Desktop"
    user.press("Ctrl+N")
    user.drop(tmp_path / "fish.knn")
    after = user.document.project
    assert (len(after.data), after.settings, after.view) == (61, before.settings, before.view)
    assert not user.window.isWindowModified()


def test_in_a_project_settings_count_as_changes_and_the_view_does_not(user, saved):
    user.scroll((40, 60), 2)
    assert not user.window.isWindowModified()
    user.document.change_settings("Change k", k=9)
    assert user.window.isWindowModified()
    user.press("Ctrl+Z")
    assert not user.window.isWindowModified()
    user.press("Ctrl+Shift+Z", "Ctrl+S")
    user.wait()
    assert read(saved).project.settings.k == 9 and not user.window.isWindowModified()


def test_on_a_plain_table_trying_k_is_not_a_change_but_weights_are(user, imported):
    user.document.change_settings("Change k", k=1)
    assert not user.window.isWindowModified()
    user.document.change_settings("Change weight", weights={"x": 2})
    assert user.window.isWindowModified()


def test_save_leaves_the_imported_table_alone_unless_it_is_picked(user, imported):
    user.click((3, 3))
    save_as(user, imported.with_suffix(""), "Ctrl+S")
    assert imported.read_text() == TABLE and len(read_table(imported.with_suffix(".knn"))) == 4
    user.press("Ctrl+Shift+S")
    user.name_file(imported.with_name("copy.csv"))
    user.wait()
    assert imported.with_name("copy.csv").read_text().startswith("x,y,class")
    assert user.document.name == "t.knn"


def test_saving_the_points_as_csv_does_not_pass_for_saving_a_project(user, saved, tmp_path):
    user.click((30, 70))
    user.window.files.saving.save_table()
    user.name_file(tmp_path / "points")
    user.wait()
    assert len(read_table(tmp_path / "points.csv")) == 61 and user.window.isWindowModified()


def test_a_full_disk_leaves_the_old_file_and_the_window_open(user, saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    whole = saved.read_bytes()
    user.click((30, 70))
    monkeypatch.setattr(os, "fsync", full)
    user.press("Ctrl+Q")
    user.answer(Button.Save)
    user.wait()
    assert "No space left" in user.message and user.window.isVisible() and user.window.isWindowModified()
    assert saved.read_bytes() == whole


def test_an_edit_made_during_a_save_is_still_unsaved(user, saved, monkeypatch):
    go_on, write = threading.Event(), archive.write_project
    monkeypatch.setattr(archive, "write_project", lambda *words: go_on.wait(20) and write(*words))
    user.click((30, 70))
    user.press("Ctrl+S")
    user.click((30, 75))
    go_on.set()
    user.wait()
    assert len(read_table(saved)) == 61 and user.window.isWindowModified()


def test_save_asks_before_replacing_what_another_window_saved(user, saved):
    archive.write_project(replace(user.document.project, settings=Settings(k=33)), saved)
    user.click((30, 70))
    user.press("Ctrl+S")
    user.answer(Button.Cancel)
    assert read(saved).project.settings.k == 33
    user.press("Ctrl+S")
    user.click_on(next(button for button in user.dialog(QMessageBox).buttons() if "Over" in button.text()))
    user.wait()
    assert len(read_table(saved)) == 61


def test_a_damaged_project_leaves_the_open_document(user, saved):
    saved.write_bytes(saved.read_bytes()[:500])
    project = user.document.project
    user.drop(saved)
    assert "damaged" in user.message and user.document.data is project.data


def test_recent_files_list_the_newest_first_and_open(user, imported, tmp_path):
    save_as(user, tmp_path / "a&b.knn")
    menu = user.window.findChild(RecentMenu)
    menu.aboutToShow.emit()
    assert [entry.text() for entry in menu.actions()][:2] == ["a&&b.knn", "t.csv"]
    menu.actions()[1].trigger()
    user.wait()
    assert user.document.name == "t.csv"


def test_the_next_window_has_the_last_ones_layout(user, qtbot):
    user.window.resize(user.window.width(), 650)
    user.press("Ctrl+Q")
    qtbot.addWidget(following := Window())
    assert following.height() == 650


@pytest.mark.parametrize(
    ("name", "suggested"), [("3. Choosing k", "3. Choosing k.knn"), ("hw.v2.CSV", "hw.v2.knn")]
)
def test_the_suggested_name_drops_only_a_real_ending(user, name, suggested):
    user.document.open(user.document.project, name)
    user.press("Ctrl+S")
    assert os.path.basename(user.dialog(QFileDialog).selectedFiles()[0]) == suggested


def test_the_file_dialogs_arrows_show_in_the_dark_theme(user):
    theme.choose("dark")
    user.press("Ctrl+O")
    arrow = user.dialog(QFileDialog).findChild(QToolButton, "toParentButton").grab().toImage()
    shades = [arrow.pixelColor(x, y).lightness() for x in range(arrow.width()) for y in range(arrow.height())]
    assert max(shades) > QColor(theme.DARK.window).lightness() + 60
