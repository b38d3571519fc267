import pytest
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QColorDialog

from knn_desktop import Dataset
from knn_desktop.project import Project
from tests.ui.user import LEFT, PLAIN


@pytest.fixture
def panel(window):
    return window.legend.classes


def listed(panel, part="name"):
    return [getattr(chip, part) for chip in panel.chips]


def rename(user, panel, name):
    spot = panel.chips[0].mapTo(user.window, panel.chips[0].rect().center())
    QTest.mouseDClick(user.window.windowHandle(), LEFT, PLAIN, spot)
    QTest.keyClicks(panel.editor, name)
    user.press("Return")
    user.wait()


def test_a_click_on_a_class_makes_it_the_brush(user, panel):
    user.click_on(panel.chips[2])
    user.click((20, 70))
    assert listed(panel, "count") == ["20", "20", "21"]
    assert [chip.isChecked() for chip in panel.chips] == [False, False, True]


def test_many_classes_fold_into_a_list_and_the_current_one_shows_whole(user, panel):
    names = [f"a class with a long name, {n:02}" for n in range(30)]
    user.open(Project.of(Dataset.from_arrays([(n, n % 7) for n in range(30)], names)))
    panel.menu.aboutToShow.emit()
    panel.menu.actions()[-1].trigger()
    assert listed(panel)[-1] == names[-1] and panel.chips[-1].isChecked()
    assert panel.more.text() == f"{30 - len(panel.chips)} more" and user.window.width() == 1280
    assert all(chip.width() == chip.sizeHint().width() for chip in panel.chips)


def test_escape_abandons_a_new_name(user, panel):
    panel.rename.trigger()
    QTest.keyClicks(panel.editor, "trout")
    user.press("Esc")
    assert listed(panel)[0] == "salmon" and not panel.editor.isVisible()


def test_a_new_class_is_empty_current_and_looks_different(user, panel):
    user.click_on(panel.add_button)
    assert listed(panel, "count") == ["20", "20", "20", "0"]
    user.click((20, 70))
    styles = user.document.project.styles.values()
    assert listed(panel, "count")[3] == "1"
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
    panel.recolor.trigger()
    dialog = user.dialog(QColorDialog)
    dialog.setCurrentColor(QColor("#123456"))
    dialog.accept()
    user.wait()
    projection = user.canvas.picture.projection
    assert user.color_at((projection.x[0], projection.y[0])) == "#123456"


def test_removing_a_class_takes_its_rows_and_shifts_no_color(user, panel):
    styles = dict(user.document.project.styles)
    panel.remove.trigger()
    assert (listed(panel), listed(panel, "count")) == (["sea bass", "eel"], ["20", "20"])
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
    assert "a&lt;b" in panel.chips[2].toolTip()


def test_classes_that_are_numbers_are_headed_by_their_target(user, panel):
    assert not panel.title.isVisible()
    user.open(Project.of(Dataset.from_arrays([(0, 0), (1, 1)], [0, 1])))
    assert panel.title.isVisible() and panel.title.text() == "target"
