import pytest
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QColorDialog, QLineEdit, QToolButton

from knn_desktop import Dataset
from knn_desktop.project import Project
from knn_desktop.ui.panels.legends import COUNT, NAME


@pytest.fixture
def panel(window):
    return window.left.classes


def press(user, panel, action):
    user.click_on(
        next(button for button in panel.findChildren(QToolButton) if button.defaultAction() is action)
    )


def listed(panel, place=NAME):
    return [panel.list.topLevelItem(level).text(place) for level in range(panel.list.topLevelItemCount())]


def rename(user, panel, name):
    press(user, panel, panel.rename)
    QTest.keyClicks(next(box for box in panel.list.findChildren(QLineEdit) if box.isVisible()), name)
    user.press("Return")
    user.qtbot.wait(5)
    user.wait()


def test_a_new_class_is_empty_current_and_looks_different(user, panel):
    press(user, panel, panel.add)
    assert listed(panel, COUNT) == ["20", "20", "20", "0"]
    user.click((20, 70))
    styles = user.document.project.styles.values()
    assert listed(panel, COUNT)[3] == "1"
    assert len({style.color for style in styles}) == len({style.shape for style in styles}) == 4


def test_a_renamed_class_keeps_its_color_and_its_regions(user, panel):
    before = user.color_at((15, 40))
    rename(user, panel, "a 1 trout")
    assert listed(panel) == ["a 1 trout", "sea bass", "eel"]
    assert user.color_at((15, 40)) == before
    user.press("Ctrl+Z")
    assert listed(panel)[0] == "salmon"


def test_a_name_in_use_is_refused(user, panel):
    rename(user, panel, "EEL")
    assert "already a class" in user.message
    assert listed(panel) == ["salmon", "sea bass", "eel"]


def test_recoloring_reaches_the_points(user, panel):
    press(user, panel, panel.recolor)
    dialog = user.dialog(QColorDialog)
    dialog.setCurrentColor(QColor("#123456"))
    dialog.accept()
    user.wait()
    projection = user.canvas.picture.projection
    assert user.color_at((projection.x[0], projection.y[0])) == "#123456"


def test_removing_a_class_takes_its_rows_and_shifts_no_color(user, panel):
    styles = dict(user.document.project.styles)
    press(user, panel, panel.remove)
    assert (listed(panel), listed(panel, COUNT)) == (["sea bass", "eel"], ["20", "20"])
    assert user.document.project.styles["eel"] == styles["eel"]
    user.press("Ctrl+Z")
    assert (len(user.document.data), user.document.project.styles) == (60, styles)


def test_markup_in_names_shows_letter_for_letter(user, window, panel):
    names = ["$5 & $6", "_hidden", "a<b", "鮭"]
    user.open(
        Project.of(Dataset.from_arrays([[2, 2], [3, 5], [6, 2], [7, 7]], names, ["length <cm>", "<b>mass"]))
    )
    user.point_at((6, 2.5))
    user.wait()
    assert listed(panel) == names
    assert window.right.vote.sentence.text() == "1 a<b, 1 $5 & $6, 1 _hidden, 1 鮭 ⇒ a<b"
    assert (
        window.canvas.x_ruler.label.toPlainText().strip()
        == window.axes.x_choice.currentText()
        == "length <cm>"
    )
    assert window.canvas.y_ruler.label.toPlainText().strip() == "<b>mass"
    assert "a&lt;b" in panel.list.topLevelItem(2).toolTip(NAME)


def test_classes_that_are_numbers_are_headed_by_their_target(user, panel):
    assert panel.title.text() == "Classes"
    user.open(Project.of(Dataset.from_arrays([(0, 0), (1, 1)], [0, 1])))
    assert panel.title.text() == "Classes of target"
