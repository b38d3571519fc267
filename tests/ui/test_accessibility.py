"""Every control, in every tab and dialog, for a screen reader, a pointer at rest and the keyboard alone."""

from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QScrollArea,
    QTabBar,
    QTextBrowser,
    QWidget,
)

from knn_desktop.resource_files import RESOURCES
from knn_desktop.ui.canvas.canvas import Canvas
from knn_desktop.ui.widgets.focus import FocusRing
from tests.ui.clerk import TREES

COMPOUND = (QComboBox, QAbstractSpinBox, QAbstractItemView, QLineEdit, QTabBar)
"""Qt's own parts inside these are not controls of ours."""
SURFACES = (Canvas, QScrollArea, QTextBrowser)
"""The pointer rests on these while the user looks or reads, so a tooltip would only be in the way."""


def controls(top):
    """Hidden ones too, since they show for another table or setting."""
    compounds = [widget for widget in top.findChildren(QWidget) if isinstance(widget, COMPOUND)]
    return [
        widget
        for widget in top.findChildren(QWidget)
        if widget.window() is top
        and (widget.focusPolicy() & Qt.FocusPolicy.TabFocus or isinstance(widget, QAbstractButton))
        and widget.focusProxy() is None
        and not widget.objectName().startswith("qt_toolbar_ext")
        and not widget.objectName().startswith("qt_menubar_ext")
        and not any(other is not widget and other.isAncestorOf(widget) for other in compounds)
    ]


def name_of(control):
    words = control.text() if isinstance(control, QAbstractButton) else ""
    return control.accessibleName() or (words if any(map(str.isalpha, words)) else "")


def called(control):
    return f"{type(control).__name__} “{name_of(control)}” in {type(control.parentWidget()).__name__}"


def mnemonics(texts):
    return [key for text in texts if (key := QKeySequence.mnemonic(text).toString())]


def keys_of(top):
    """Shortcuts and mnemonics, which share one scope."""
    shown = [widget for widget in top.findChildren(QWidget) if widget.window() is top and widget.isVisible()]
    texts = [
        w.text() for w in shown if isinstance(w, QAbstractButton) or (isinstance(w, QLabel) and w.buddy())
    ]
    texts += [bar.tabText(n) for bar in shown if isinstance(bar, QTabBar) for n in range(bar.count())]
    actions = {each for widget in [top, *top.findChildren(QMenu), *shown] for each in widget.actions()}
    if not isinstance(top, QDialog):
        texts += [each.text() for each in top.menuBar().actions()]
    return mnemonics(texts) + [key.toString() for each in actions for key in each.shortcuts()]


def repeated(keys):
    return [key for key, count in Counter(keys).items() if count > 1]


def tab_round(top):
    """Where Tab leads, until it comes to a control for the second time."""
    visited = []
    while top.focusWidget() not in visited:
        visited.append(top.focusWidget())
        QTest.keyClick(top.windowHandle(), Qt.Key.Key_Tab)
    return visited


def faults_of(clerk, top):
    top.activateWindow()
    clerk.qtbot.waitUntil(top.isActiveWindow)
    every, visited = controls(top), tab_round(top)
    faults = [f"{called(each)} has no name" for each in every if not name_of(each)]
    faults += [
        f"{called(each)} has no tooltip"
        for each in every
        if not (each.toolTip() or isinstance(each, SURFACES))
    ]
    faults += [f"{key} does two things" for key in repeated(keys_of(top))]
    for each in every:
        is_stop = each.isVisible() and each.isEnabled() and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        is_unchosen_radio = each.inherits("QRadioButton") and not each.isChecked()
        if is_stop and not is_unchosen_radio and each not in visited:
            faults.append(f"Tab never reaches {called(each)}")
    for label in top.findChildren(QLabel):
        buddy = label.buddy()
        if label.window() is top and label.isVisible() and buddy and buddy.isEnabled():
            QTest.keySequence(top.windowHandle(), QKeySequence.mnemonic(label.text()))
            if not buddy.isAncestorOf(QApplication.focusWidget()):
                faults.append(f"the key of “{label.text()}” does nothing")
    return faults


def menu_item(window, text):
    items = (each for menu in window.findChildren(QMenu) for each in menu.actions())
    return next(each for each in items if each.text().replace("&", "") == text)


@pytest.mark.parametrize("target", ["kind", "height"])
def test_every_tab_is_named_explained_and_within_reach(clerk, target):
    clerk.drop_text(TREES)
    clerk.choose(clerk.bar.target, target)
    clerk.document.change_settings("Show every setting", metric="minkowski", weighting="gaussian")
    faults = set()
    for title in clerk.window.drawer.tabs:
        clerk.window.drawer.open(title)
        clerk.wait()
        faults.update(faults_of(clerk, clerk.window))
    assert not faults, "; ".join(faults)
    assert len(clerk.document.selection) == 0, "passing through a table picked one of its rows"


def test_so_are_an_example_its_compared_panels_and_a_message(clerk):
    clerk.window.files.open(next((RESOURCES / "examples").glob("03-*.toml")))
    clerk.wait()
    clerk.drop_text('a,b\n1,"2\n')
    assert clerk.window.message.remedy.isVisible() and clerk.document.project.compared
    assert faults_of(clerk, clerk.window) == []


@pytest.mark.parametrize(
    "item",
    [
        "Export Figure…",
        "Reading Preview…",
        "Generate…",
        "Add Noise…",
        "Manual",
        "Keys and Pointer",
        "About kNN Desktop",
    ],
)
def test_so_is_every_dialog(clerk, item):
    clerk.drop_text(TREES)
    menu_item(clerk.window, item).trigger()
    clerk.wait()
    assert faults_of(clerk, clerk.dialog(QDialog)) == []


@pytest.mark.parametrize("title", ["Unsaved changes", "Second file", "Read again"])
def test_so_is_every_answer_to_a_question(clerk, title):
    clerk.drop_text(TREES.replace("25/03", "05/03").replace("17/11", "07/11").replace("30/06", "03/06"))
    clerk.press("Ctrl+A", "L")
    if title == "Second file":
        clerk.drop_text(TREES, "more.csv")
    else:
        clerk.press("Ctrl+N") if title == "Unsaved changes" else clerk.click_on(clerk.bar.switches[0])
    box = clerk.dialog(QMessageBox)
    assert box.windowTitle() == title and faults_of(clerk, box) == []
    assert len(mnemonics(button.text() for button in box.buttons())) >= len(box.buttons()) - 1


def test_no_two_items_of_a_menu_share_a_mnemonic(window):
    window.menus["Examples"].aboutToShow.emit()
    clashes = {
        menu.title(): repeated(mnemonics(each.text() for each in menu.actions()))
        for menu in window.findChildren(QMenu)
    }
    assert len(clashes) >= 6 and {title: keys for title, keys in clashes.items() if keys} == {}


def test_tab_goes_from_the_canvas_into_the_open_tab_and_back(clerk):
    clerk.drop_text(TREES)
    tab = clerk.tab("Distances")
    clerk.press("Tab")
    assert tab.as_heat.hasFocus()
    clerk.press("Shift+Tab")
    assert clerk.canvas.hasFocus()


def test_f6_goes_round_the_panes_and_rings_what_shows_no_focus_itself(clerk):
    window, tab, reached = clerk.window, clerk.tab("Distances"), []
    for _ in range(4):
        clerk.press("F6")
        reached.append(window.focusWidget())
    assert reached == [
        tab.view,
        window.right.settings.k.box,
        window.legend.classes.chips[0],
        clerk.canvas,
    ]
    assert [ring.parent() for ring in window.findChildren(FocusRing) if ring.isVisible()] == [clerk.canvas]


def test_k_can_be_typed_after_its_mnemonic(clerk):
    clerk.press("Alt+K", "1", "2")
    assert clerk.document.project.settings.k == 12


def test_the_box_for_k_leaves_the_windows_shortcuts_alone(clerk):
    clerk.press("Alt+K", "9", "Ctrl+Z")
    assert clerk.document.project.settings.k == 5
    clerk.press("Ctrl+A", "7", "C")
    assert [settings.k for settings in clerk.document.project.panels] == [7, 15]
    assert len(clerk.document.selection) == 0 and clerk.window.right.settings.k.box.hasFocus()
    clerk.press("Ctrl+E")
    assert clerk.dialog(QDialog).windowTitle() == "Export Figure"


def test_a_letter_picks_from_a_list_only_if_the_keyboard_went_there(clerk):
    metric = clerk.window.right.settings.fields["metric"]
    metric.setFocus(Qt.FocusReason.MouseFocusReason)
    clerk.press("E")
    assert clerk.document.tool == "erase"
    clerk.press("Alt+K", "Alt+M")
    QTest.keyClick(clerk.window.windowHandle(), "c")
    assert metric.currentText() == "Chebyshev" and not clerk.document.project.compared


def test_folding_the_tab_that_has_the_focus_gives_it_to_the_canvas(clerk):
    tab = clerk.tab("Attributes")
    clerk.press("F6")
    assert tab.grid.hasFocus()
    clerk.press("Ctrl+2")
    assert clerk.canvas.hasFocus()


def test_a_long_number_is_not_cut_short_in_its_box(user):
    user.document.change_settings("Widen the kernel", weighting="gaussian", width=1234567.0)
    user.wait()
    field = user.window.right.settings.kernel_width.box.findChild(QLineEdit)
    assert field.text() == "1234567"
    assert field.fontMetrics().horizontalAdvance(field.text()) < field.width()
