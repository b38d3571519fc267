"""The dialogs that ask the user something. None blocks: each answers through a callback or a signal."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QPushButton, QWidget

Button = QMessageBox.StandardButton
USUAL_ANSWERS = {
    Button.Save: "Save, and then go on",
    Button.Discard: "Go on, and lose the changes",
    Button.Cancel: "Leave everything as it is (Esc)",
}


def ask_for_path(
    parent: QWidget, title: str, filters: str, then: Callable[[Path], None], save_as: str | None = None
) -> QFileDialog:
    """To open, or to save under a suggested name. A name typed without an ending gets the suggested one."""
    dialog = QFileDialog(parent, title, str(QSettings().value("folder", str(Path.home()))), filters)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_as is None:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    else:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(save_as)
        dialog.filterSelected.connect(lambda chosen: _follow_filter(dialog, chosen))

    def take(name: str) -> None:
        QSettings().setValue("folder", str(Path(name).parent))
        then(Path(name))

    dialog.fileSelected.connect(take)
    dialog.open()
    return dialog


def _follow_filter(dialog: QFileDialog, chosen: str) -> None:
    dialog.setDefaultSuffix(chosen.rpartition("*.")[2].removesuffix(")"))


def question(parent: QWidget, title: str, text: str, *buttons: Button) -> QMessageBox:
    """Not yet open. The first button is the default."""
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
    if buttons:
        box.setDefaultButton(buttons[0])
    return box


def add_answer(box: QMessageBox, label: str, role: QMessageBox.ButtonRole, tip: str) -> QPushButton:
    answer = box.addButton(label, role)
    answer.setToolTip(tip)
    return answer
