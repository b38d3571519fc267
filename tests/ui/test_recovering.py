import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from knn_desktop import read_table
from knn_desktop.document import recovery
from knn_desktop.document.first_projects import fish_project
from knn_desktop.document.recovery import RecoverySlot, abandoned_slots, recovery_folder
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.runtime.progress import no_progress
from knn_desktop.files.projects.archive import write_project
from tests.ui.teaching.test_teaching import guide_of, pick


@pytest.fixture(autouse=True)
def quick_autosave(monkeypatch):
    """For this process's windows; the doomed one keeps the real interval."""
    monkeypatch.setattr(recovery, "AUTOSAVE_MS", 20)


@contextmanager
def doomed(*words):
    command = [sys.executable, "-m", "tests.ui.doomed_window", *map(str, words)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def autosaves():
    return [*recovery_folder().glob("*/project.knn")]


def answer(user, label):
    user.click_on(next(button for button in user.dialog(QMessageBox).buttons() if label in button.text()))
    user.window.activateWindow()
    user.wait()


def leave_behind(name):
    slot = RecoverySlot(recovery_folder() / name)
    slot.write(fish_project(), name, no_progress)
    slot.release()
    return slot


def test_a_kill_while_editing_loses_under_ten_seconds_and_a_live_window_is_left_alone(user, tmp_path):
    made = {}
    with doomed(tmp_path, "edit") as process:
        for line in process.stdout:
            made[int(line)] = time.monotonic()
            if made[int(line)] - min(made.values()) > 10 or (autosaves() and len(made) % 10 == 0):
                break
        assert not user.window.files.recovering.offer()
        killed = time.monotonic()
    assert user.window.files.recovering.offer()
    answer(user, "Recover")
    rows = len(user.document.data)
    assert rows > 60 and killed - made[rows] < 10
    assert user.window.isWindowModified() and user.document.name == "Fish"


def test_a_kill_while_saving_leaves_the_saved_file_whole(tmp_path):
    fish, path = fish_project(), tmp_path / "heavy.knn"
    ballast = tuple(Column(f"note {n}", "numeric", np.full(60, n + 0.5), used=False) for n in range(1500))
    write_project(replace(fish, data=replace(fish.data, columns=fish.data.columns + ballast)), path)
    with doomed(tmp_path, "save", path) as process:
        saved = [int(process.stdout.readline()) for _ in range(2)][-1]
        while process.poll() is None and not any(tmp_path.glob(".knn-*")):
            time.sleep(0.002)
    assert any(tmp_path.glob(".knn-*")), "the kill missed the write"
    assert len(read_table(path)) >= saved > 60


def test_the_autosave_follows_edits_and_goes_once_they_are_saved(user, tmp_path):
    user.click((30, 70))
    user.qtbot.waitUntil(lambda: [len(read_table(file)) for file in autosaves()] == [61])
    user.press("Ctrl+S")
    user.name_file(tmp_path / "a.knn")
    user.qtbot.waitUntil(lambda: not any(recovery_folder().iterdir()))


def test_a_long_gesture_is_autosaved_before_it_ends(user):
    user.document.set_brush("spray")
    user.drag((30, 70), (40, 70), release=False)
    user.qtbot.waitUntil(lambda: any(len(read_table(file)) > 60 for file in autosaves()))
    user.press("Esc")
    assert not user.document.in_gesture


def test_discarding_on_close_leaves_nothing_behind(user):
    user.click((30, 70))
    user.qtbot.waitUntil(lambda: bool(autosaves()))
    user.press("Ctrl+Q")
    user.click_on(user.dialog(QMessageBox).button(QMessageBox.StandardButton.Discard))
    assert not any(recovery_folder().iterdir())


def test_only_discard_removes_abandoned_work(user):
    slots = [leave_behind(name) for name in ("one", "two")]
    user.window.files.recovering.offer()
    answer(user, "Later")
    answer(user, "Discard")
    assert sorted(slot.file.exists() for slot in slots) == [False, True]
    user.window.files.recovering.offer()
    answer(user, "Recover")
    assert len(autosaves()) == 1 and not [*abandoned_slots()]


def test_a_damaged_autosave_is_named_and_kept(user):
    leave_behind("one").file.write_bytes(b"PK")
    user.window.files.recovering.offer()
    answer(user, "Recover")
    assert "damaged" in user.message and len(autosaves()) == 1


def test_the_user_is_told_when_autosaving_fails(user):
    recovery_folder().parent.mkdir(exist_ok=True)
    recovery_folder().write_text("in the way")
    user.click((30, 70))
    user.qtbot.waitUntil(lambda: "not being autosaved" in user.message)


def autosaved_rows():
    return sorted(len(read_table(file)) for file in autosaves())


def test_every_edited_page_of_an_example_stays_autosaved_until_it_is_saved(user, tmp_path):
    pick(user, "Examples", "1. ")
    user.click((20, 90))
    user.click_on(guide_of(user).next)
    user.wait()
    user.click((20, 90))
    user.click((20, 70))
    user.click_on(guide_of(user).back)
    user.wait()
    assert autosaved_rows() == [61, 62]
    user.press("Ctrl+S")
    user.name_file(tmp_path / "page.knn")
    user.wait()
    assert autosaved_rows() == [62]


@pytest.mark.parametrize("key", ["Ctrl+N", "Ctrl+Q"])
def test_discarding_an_example_removes_the_autosaves_of_all_its_pages(user, key):
    pick(user, "Examples", "1. ")
    user.click((20, 90))
    user.click_on(guide_of(user).next)
    user.wait()
    user.click((20, 90))
    user.qtbot.waitUntil(lambda: len(autosaves()) == 2)
    user.press(key)
    user.click_on(user.dialog(QMessageBox).button(QMessageBox.StandardButton.Discard))
    user.qtbot.waitUntil(lambda: not any(recovery_folder().iterdir()))
