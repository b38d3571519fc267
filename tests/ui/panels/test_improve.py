import threading

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from knn_desktop.document.derived import learning
from knn_desktop.document.derived.learning import IMPROVE
from knn_desktop.document.edits import improvement
from knn_desktop.document.edits.improvement import is_modest
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.project import Project


def one_of_many(rows=120, noise=7):
    """CSV text in which only the first attribute tells the class."""
    cells = np.random.default_rng(0).normal(size=(rows, 1 + noise)).round(3)
    header = ",".join(["signal", *(f"noise{n}" for n in range(noise)), "class"])
    return "\n".join([header, *(",".join([*map(str, row), "yes" if row[0] > 0 else "no"]) for row in cells)])


@pytest.fixture
def button(window, monkeypatch):
    """With unasked work on, and learning in a thread, which saves starting a process."""
    window.status.improve.improvement.works_unasked = True
    monkeypatch.setattr(
        learning, "in_subprocess", lambda work, *given, progress, worker: work(*given, progress)
    )
    return window.status.improve


def test_an_opened_table_is_worked_out_unasked_and_one_click_applies_it(clerk, button, qtbot):
    clerk.drop_text(one_of_many(), "many.csv")
    document, before = clerk.document, clerk.document.project.settings
    qtbot.waitUntil(lambda: "→" in button.text(), timeout=60_000)
    outcome = button.improvement.run.outcome
    assert button.text() == f"Improve: {outcome.before.text} → {outcome.after.text}"
    assert document.project.settings == before and not document.is_modified

    clerk.click_on(button)
    clerk.wait()
    assert document.project.settings.is_auto and not button.isVisible()
    assert document.analysis.scores.whole.value == outcome.after.value
    assert "held-out" in document.analysis.scores.text
    clerk.press("Ctrl+Z")
    clerk.wait()
    assert document.project.settings == before and button.isVisible() and "→" in button.text()


def test_an_edit_cancels_the_unasked_work_for_good_and_the_key_then_asks(clerk, button, qtbot):
    clerk.drop_text(one_of_many(), "many.csv")
    document = clerk.document
    qtbot.waitUntil(lambda: document.jobs.is_busy(IMPROVE), timeout=60_000)
    assert document.jobs.shown is None
    document.change_settings("Change k", k=7)
    assert document.jobs.progress_of(IMPROVE) is None
    clerk.wait()
    qtbot.wait(improvement.IDLE_MS + 100)
    assert not document.jobs.is_busy() and not document.learning.runs and button.text() == "Improve"

    clerk.press("I")
    clerk.wait()
    assert document.project.settings.is_auto


def test_a_table_from_no_file_as_in_a_lesson_is_left_alone(clerk, button, qtbot):
    clerk.drop_text(one_of_many(), "many.csv")
    clerk.open(Project(clerk.document.data))
    qtbot.wait(improvement.IDLE_MS + 100)
    assert not clerk.document.jobs.is_busy() and not clerk.document.learning.runs


def test_it_says_so_when_auto_does_no_better(clerk, button):
    rows = [f"{n % 2 * 100 + n / 10},{n % 2 * 100 - n / 7:.2f},{'ab'[n % 2]}" for n in range(40)]
    clerk.drop_text("\n".join(["x,y,class", *rows]), "apart.csv")
    clerk.click_on(button)
    clerk.wait()
    assert button.text() == "Auto does no better" and "does not beat" in clerk.message
    assert not clerk.document.history.count()


@pytest.mark.parametrize(
    "rows, attributes, expected",
    [(50, 2, False), (50, 3, True), (20_000, 49, True), (20_001, 3, False), (20_000, 50, False)],
)
def test_only_modest_tables_are_worked_on_unasked(rows, attributes, expected):
    data = Dataset(tuple(Column(f"a{n}", "numeric", np.zeros(rows)) for n in range(attributes)))
    assert is_modest(data) == expected


def test_no_report_describes_the_model_that_improve_is_replacing(clerk, monkeypatch):
    may_end = threading.Event()
    monkeypatch.setattr(
        learning,
        "in_subprocess",
        lambda work, *given, progress, worker: may_end.wait(60) and work(*given, progress),
    )
    clerk.drop_text(one_of_many(), "many.csv")
    clerk.press("I", "Ctrl+Shift+E")
    message, dialogs = clerk.message, clerk.window.findChildren(QFileDialog)
    may_end.set()
    assert "Export when it ends" in message and not dialogs
    clerk.wait()
    clerk.press("Ctrl+Shift+E")
    assert clerk.dialog(QFileDialog).windowTitle() == "Export Report"
