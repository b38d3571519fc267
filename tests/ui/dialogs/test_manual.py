import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QTextBrowser

from knn_desktop.resource_files import MANUAL
from knn_desktop.ui.dialogs.manual import ORDER, Manual, _anchor

FILLER = "A line.\n\n" * 80


@pytest.fixture
def manual(qtbot, window, tmp_path):
    links = "[onward](other.md#the-k-th-part), [outward](https://example.invalid/other.md), [upward](../x.md)"
    (tmp_path / "window.md").write_text(f"# First\n\n{links}\n\n![A screenshot](wide.png)\n")
    (tmp_path / "other.md").write_text(f"# The `other`\n\n{FILLER}## The `k`-th part\n\n{FILLER}")
    picture = QImage(2600, 600, QImage.Format.Format_RGB32)
    picture.fill(QColor("#ff0000"))
    picture.save(str(tmp_path / "wide.png"))
    shown = Manual(window, tmp_path)
    with qtbot.waitActive(shown):
        shown.show()
    return shown


def place_of(manual, words):
    cursor = manual.page.document().find(words)
    cursor.movePosition(QTextCursor.MoveOperation.Left, n=1)
    cursor.movePosition(QTextCursor.MoveOperation.Right, n=2)
    return manual.page.cursorRect(cursor).center()


def click(manual, words):
    QTest.mouseClick(manual.page.viewport(), Qt.MouseButton.LeftButton, pos=place_of(manual, words))


def test_help_opens_one_manual_with_every_page(user):
    user.press("Shift+F1")
    manual = user.dialog(Manual)
    user.window.menus["Help"].actions()[1].trigger()
    assert user.window.findChildren(Manual) == [manual]
    assert manual.contents.count() == len(list(MANUAL.glob("*.md")))
    for row in range(manual.contents.count()):
        manual.contents.setCurrentRow(row)
        assert manual.page.toPlainText().startswith(manual.contents.item(row).text())


def test_a_link_goes_to_its_heading_and_back_returns(manual):
    click(manual, "onward")
    assert manual.contents.currentItem().text() == "The other"
    assert 0 <= place_of(manual, "k-th part").y() < 60
    QTest.keyClick(manual.page, Qt.Key.Key_Left, Qt.KeyboardModifier.AltModifier)
    assert manual.page.toPlainText().startswith("First")


@pytest.mark.parametrize(
    ("words", "address"), [("outward", "https://example.invalid"), ("upward", "../x.md")]
)
def test_a_link_that_leaves_the_manual_is_only_spelled_out(manual, words, address):
    click(manual, words)
    assert manual.page.toPlainText().startswith("First")
    assert manual.outside.isVisible() and address in manual.outside.text()


def test_a_screenshot_shows_and_fits_the_page(manual):
    view = manual.page.viewport().grab().toImage()
    assert view.pixelColor(view.width() // 2, 180).name() == "#ff0000"
    assert manual.page.horizontalScrollBar().maximum() == 0


def test_no_page_loses_words_to_markup(qtbot, window):
    manual = Manual(window)
    pages = {path.read_text("utf-8") for path in MANUAL.glob("*.md")}
    for row in range(manual.contents.count()):
        manual.contents.setCurrentRow(row)
        shown = manual.page.toPlainText()
        source = next(
            page for page in pages if page.replace("`", "").startswith(f"# {shown.splitlines()[0]}\n")
        )
        prose = re.sub(r"!\[.*?\]|(?<=\])\(.*?\)|```\w+", " ", source)
        assert set(re.findall("[a-z]{4,}", prose)) <= set(re.findall("[a-z]{4,}", shown))


def test_every_page_is_listed_and_every_link_reaches_its_heading():
    pages = sorted(MANUAL.glob("*.md"))
    readme = MANUAL.parent / "README.md"
    assert sorted(ORDER) == sorted(page.stem for page in pages)
    assert re.findall(r"^\| \[.*?\]\(docs/(.*?)\.md", readme.read_text("utf-8"), re.MULTILINE) == list(ORDER)
    for page in (*pages, readme, MANUAL.parent / "CHANGELOG.md"):
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?(.*?)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert list(map(_anchor, headings)).count(anchor) == 1, (page.name, name, anchor)


def test_the_keys_are_listed_under_their_names_in_the_menus(user):
    user.press("F1")
    shown = user.dialog(QDialog).findChild(QTextBrowser).toPlainText()
    assert "Ctrl+Shift+N\nAdd Class\n" in shown and "Ctrl+E\nExport Figure\n" in shown and "Alt+K" in shown
