"""Asking for a file, or asking a question in a message box."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QPushButton, QToolButton, QWidget

from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.atomic import legal_name
from knn_desktop.files.projects import LESSON_SUFFIX
from knn_desktop.files.tables.sources import SUFFIXES
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import drop_icons

TABLES = f"Tables, projects and lessons (*.knn *{LESSON_SUFFIX} *{' *'.join(SUFFIXES)});;All files (*)"
SAVED_TABLES = "CSV (*.csv);;Excel workbook (*.xlsx)"
Button = QMessageBox.StandardButton
Role = QMessageBox.ButtonRole
Then = Callable[[], object]
Answer = tuple[str, Role, str, Then]
"""A button's label, its role, its tooltip and what it does."""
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


def add_answer(box: QMessageBox, label: str, role: Role, tip: str) -> QPushButton:
    answer = box.addButton(label, role)
    answer.setToolTip(tip)
    return answer


def ask(parent: QWidget, title: str, text: str, *answers: Answer) -> None:
    """Offers the answers and Cancel. The default is the one that accepts, or else Cancel."""
    box = question(parent, title, text, Button.Cancel)
    for label, role, tip, then in answers:
        answer = add_answer(box, label, role, tip)
        answer.clicked.connect(lambda _=False, then=then: then())
        if role == Role.AcceptRole:
            box.setDefaultButton(answer)
    box.open()


def ask_to_save(parent: QWidget, title: str, text: str, save: Then, discard: Then) -> None:
    box = question(parent, title, text, Button.Save, Button.Discard, Button.Cancel)
    box.button(Button.Save).clicked.connect(lambda: save())
    box.button(Button.Discard).clicked.connect(lambda: discard())
    box.open()


def with_suffix(path: Path, *suffixes: str) -> Path:
    """Returns a chosen path with the first suffix added, unless it has one of them."""
    if path.suffix.lower() not in suffixes:
        path = path.with_name(path.name + suffixes[0])
        if path.exists():  # the file dialog has not asked about this one
            raise InputError(f"Nothing was saved: “{path.name}” exists. Pick it to replace it.")
    return path
