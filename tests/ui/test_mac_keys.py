"""What differs on macOS, as far as any system can show it."""

import pytest
from PySide6.QtWidgets import QApplication, QLineEdit, QTextBrowser

from knn_desktop.ui.dialogs import help_pages
from knn_desktop.ui.dialogs.manual import Manual
from knn_desktop.ui.widgets import mac_keys
from tests.ui.clerk import TREES


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setattr(mac_keys, "IS_MAC", True)


def edit_entry(window, caption):
    [entry] = [each for each in window.menus["Edit"].actions() if each.text().replace("&", "") == caption]
    return entry


def test_on_a_mac_the_edit_menu_cuts_copies_and_pastes_in_a_text_box(mac, clerk):
    box = clerk.window.right.settings.k.box
    text = box.findChild(QLineEdit)
    box.setFocus()
    box.selectAll()
    k = text.text()
    edit_entry(clerk.window, "Copy").trigger()
    assert QApplication.clipboard().text() == k
    edit_entry(clerk.window, "Cut").trigger()
    assert text.text() == ""
    edit_entry(clerk.window, "Paste").trigger()
    assert text.text() == k


def test_on_a_mac_pasting_on_the_canvas_still_opens_a_table(mac, clerk):
    clerk.clipboard.setText(TREES)
    clerk.canvas.setFocus()
    clerk.press("Ctrl+V")
    clerk.wait()
    assert len(clerk.window.document.data) == len(TREES.strip().splitlines()) - 1


def test_on_a_mac_help_says_cmd_and_promises_no_mnemonics(mac, user):
    help_pages.show_keys(user.window)
    page = user.window.findChild(QTextBrowser).toPlainText()
    assert "Cmd pans" in page and "underlined" not in page
    tour = Manual(user.window).page.toPlainText()
    assert "Cmd+Z" in tour and "Ctrl" not in tour
