"""Asking for a file, or asking a question in a message box."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QPushButton, QToolButton, QWidget

from knn_desktop.files.atomic import legal_name
from knn_desktop.files.projects import LESSON_SUFFIX
from knn_desktop.files.tables.read import SUFFIXES
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import drop_icons

TABLES = f"Tables, projects and lessons (*.knn *{LESSON_SUFFIX} *{' *'.join(SUFFIXES)});;All files (*)"
SAVED_TABLES = "CSV (*.csv);;Excel workbook (*.xlsx)"
Button = QMessageBox.StandardButton
USUAL_ANSWERS = {
    Button.Save: "Save, and then go on",
    Button.Discard: "Go on, and lose the changes",
    Button.Cancel: "Leave everything as it is (Esc)",
}
FILE_DIALOG_ICONS = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "folder-plus-outline",
    "listModeButton": "view-grid-outline",
    "detailModeButton": "format-list-bulleted",
}
"""For Qt's own dialog, which stands in where the desktop has none. Its arrows are black in any theme."""


def ask_for_path(
    parent: QWidget, title: str, filters: str, then: Callable[[Path], None], save_as: str | None = None
) -> None:
    """Asks for a file to open or, with the suggested name `save_as`, to save; its suffix is the default."""
    dialog = QFileDialog(parent, title, str(QSettings().value("folder", str(Path.home()))), filters)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_as is None:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    else:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(legal_name(save_as))
        dialog.filterSelected.connect(lambda chosen: _follow_filter(dialog, chosen))

    def take(name: str) -> None:
        QSettings().setValue("folder", str(Path(name).parent))
        then(Path(name))

    dialog.fileSelected.connect(take)
    dialog.open()
    drop_icons(dialog)
    for button in dialog.findChildren(QToolButton):
        if icon := FILE_DIALOG_ICONS.get(button.objectName()):
            button.setIcon(theme.icon(icon))


def _follow_filter(dialog: QFileDialog, chosen: str) -> None:
    dialog.setDefaultSuffix(chosen.rpartition("*.")[2].removesuffix(")"))


def question(parent: QWidget, title: str, text: str, *buttons: Button) -> QMessageBox:
    """Returns a message box that is not yet open. The first button is the default."""
    box = QMessageBox(parent, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setIcon(QMessageBox.Icon.Question)
    box.setText(text)
    for button in buttons:
        answer = box.addButton(button)
        answer.setToolTip(USUAL_ANSWERS[button])
        if button != Button.Cancel and "&" not in answer.text():  # some desktops give it no key
            answer.setText(f"&{answer.text()}")
    drop_icons(box)
    if buttons:
        box.setDefaultButton(buttons[0])
    return box


def add_answer(box: QMessageBox, label: str, role: QMessageBox.ButtonRole, tip: str) -> QPushButton:
    answer = box.addButton(label, role)
    answer.setToolTip(tip)
    return answer
