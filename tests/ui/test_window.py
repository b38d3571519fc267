from PySide6.QtCore import QEvent
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from knn_desktop import Dataset, Settings
from knn_desktop.project import Project
from knn_desktop.ui.panels.vote import TARGET


def test_the_window_opens_on_the_catch_with_the_textbook_vote(user, window):
    vote = window.right.vote
    assert window.windowTitle() == "Fish — kNN Desktop"
    assert user.document.data.class_names == ("salmon", "sea bass", "eel")
    assert user.document.project.settings.k == 5
    assert vote.pinned.isChecked()
    assert vote.sentence.text() == "3 sea bass, 1 eel, 1 salmon ⇒ sea bass"
    assert [(name, share) for name, _, share in vote.bars.shares] == [
        ("sea bass", 0.6),
        ("eel", 0.2),
        ("salmon", 0.2),
    ]
    listed = sorted(
        vote.neighbors.lines.item(line, TARGET).text() for line in range(vote.neighbors.lines.rowCount())
    )
    assert listed == ["eel", "salmon", "sea bass", "sea bass", "sea bass"]
    assert (vote.verdict.text(), vote.verdict.support) == ("sea bass", "3 of 5")
    assert window.status.summary.text() == "60 rows · 88% right with each row left out · always guessing: 33%"


def test_the_window_fits_a_small_screen(user, window):
    assert window.minimumSizeHint().width() <= 1280
    assert window.minimumSizeHint().height() <= 680
    assert window.canvas.width() > window.width() / 2


def test_the_first_screen_says_what_knn_does_and_leads_to_lesson_1(user, window):
    assert window.hint.text().startswith("kNN names an unknown fish")
    user.click_on(window.hint.lesson)
    user.wait()
    assert user.document.name.startswith("1. ") and not window.hint.lesson.isVisible()


def test_a_technical_word_explains_itself_when_pointed_at(user, window):
    line = window.status.summary
    spot = line.terms()[0][0].center()
    QApplication.sendEvent(line, QHelpEvent(QEvent.Type.ToolTip, spot, line.mapToGlobal(spot)))
    assert "predicted from all the others" in QToolTip.text()


def test_a_tab_opens_on_the_side_that_leaves_the_data_larger_or_fills_the_window(user, window):
    height = window.panels.height()
    user.press("Ctrl+1")
    assert window.drawer.is_beside and window.panels.height() == height
    user.press("Ctrl+M")
    user.qtbot.waitUntil(lambda: window.drawer.pages.width() == window.drawer.width())
    user.press("Ctrl+1")
    assert user.canvas.isVisible()
    user.open(Project.of(Dataset.from_arrays([(0, 0), (30, 10)], ["a", "b"]), Settings(scaling="none")))
    user.press("Ctrl+1")
    assert not window.drawer.is_beside
