from PySide6.QtWidgets import QApplication

from tests.figures.export.reading_back import project_of
from tests.ui.dialogs.test_export import export, open_dialog

UNKNOWN_LETTER = "\U0010ff03"


def test_each_way_out_says_which_letters_show_as_boxes(user, tmp_path):
    user.open(project_of([(0, 0), (1, 1), (2, 0)], [UNKNOWN_LETTER, "b", "b"]))
    export(user, open_dialog(user), tmp_path / "map.png")
    assert user.message.startswith("Exported map.png. No installed font can print")
    user.press("Ctrl+Shift+C")
    user.wait()
    QApplication.clipboard().clear()
    assert user.message.startswith("Copied the figure. No installed font can print")
    user.press("Ctrl+Shift+E")
    user.name_file(tmp_path / "report.pdf")
    user.wait()
    assert user.message.startswith("Exported report.pdf. No installed font can print")
