import io
import threading

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from knn_desktop.document.edits.settings import add_panel
from knn_desktop.figure_options import FigureOptions
from knn_desktop.files.tables.read import read
from knn_desktop.ui import exporting
from knn_desktop.ui.dialogs.export import ExportDialog
from knn_desktop.ui.widgets import theme
from tests.figures.export.reading_back import texts


def open_dialog(user):
    user.press("Ctrl+E")
    return settled(user, user.dialog(ExportDialog))


def settled(user, dialog):
    user.qtbot.waitUntil(lambda: dialog.is_current, timeout=30_000)
    return dialog


def type_into(box, text):
    box.selectAll()
    QTest.keyClicks(box, text)


def export(user, dialog, path):
    user.click_on(dialog.export_button)
    user.name_file(path)
    user.wait()


def test_the_preview_follows_the_choices_and_the_file_has_them(user, tmp_path):
    dialog = open_dialog(user)
    first = dialog.preview.image
    assert first.width() / first.height() == pytest.approx(4 / 3, abs=0.01)
    user.choose(dialog.choices.preset, "Slide")
    QTest.keyClick(dialog.choices.switches["grayscale"], Qt.Key.Key_Space)
    second = settled(user, dialog).preview.image
    assert second.width() / second.height() == pytest.approx(16 / 9, abs=0.01)
    assert second.allGray() and not first.allGray()
    export(user, dialog, tmp_path / "slide")
    assert Image.open(tmp_path / "slide.png").size == (1920, 1080)
    assert user.message == "Exported slide.png."


def test_changing_the_unit_keeps_the_size_and_typing_makes_it_custom(user):
    choices = open_dialog(user).choices
    user.choose(choices.preset, "Journal column")
    user.choose(choices.unit, "px")
    assert [choices.numbers[side].value() for side in ("width", "height")] == [2008, 1772]
    type_into(choices.numbers["width"], "1250")
    type_into(choices.numbers["font_size"], "7.5")
    assert (choices.options.pixels, choices.options.font_size) == ((1250, 1772), 7.5)
    assert choices.preset.currentText() == "Custom" and not choices.automatic_font.isChecked()


def test_choices_are_remembered_but_a_title_stays_with_its_document(user, tmp_path):
    dialog = open_dialog(user)
    user.choose(dialog.kind, "SVG")
    user.choose(dialog.choices.legend, "Right")
    type_into(dialog.choices.title, "a<b & $c$")
    export(user, dialog, tmp_path / "figure")
    assert "a<b & $c$" in texts((tmp_path / "figure.svg").read_bytes())
    assert user.document.project.figure == FigureOptions(title="a<b & $c$", legend="right")
    user.press("Ctrl+N")
    user.wait()
    dialog = open_dialog(user)
    assert (dialog.kind.currentText(), dialog.choices.options) == ("SVG", FigureOptions(legend="right"))


def test_a_size_that_cannot_be_drawn_is_explained_in_the_preview(user):
    dialog = open_dialog(user)
    type_into(dialog.choices.numbers["width"], "9")
    assert "too small" in settled(user, dialog).preview.text and not dialog.export_button.isEnabled()
    type_into(dialog.choices.numbers["width"], "90")
    assert settled(user, dialog).export_button.isEnabled()


def test_the_copied_figure_is_the_same_in_either_theme(user):
    copies = []
    for choice in ("dark", "light"):
        theme.choose(choice)
        user.press("Ctrl+Shift+C")
        user.wait()
        copies.append(QApplication.clipboard().mimeData().data("image/png").data())
    assert copies[0] == copies[1]
    assert (
        Image.open(io.BytesIO(copies[0])).size
        == QApplication.clipboard().image().size().toTuple()
        == (1417, 1063)
    )
    QApplication.clipboard().clear()


def test_the_window_works_during_an_export_and_waits_for_it_to_close(user, tmp_path, monkeypatch):
    go_on, export_figure = threading.Event(), exporting.export_figure
    monkeypatch.setattr(exporting, "export_figure", lambda *a, **k: go_on.wait(20) and export_figure(*a, **k))
    user.click_on(open_dialog(user).export_button)
    user.name_file(tmp_path / "late.pdf")
    user.click((30, 70))
    assert len(user.document.data) == 61
    user.press("Ctrl+Z", "Ctrl+Q")
    assert user.window.isVisible()
    go_on.set()
    user.qtbot.waitUntil(lambda: not user.window.isVisible(), timeout=20_000)
    assert (tmp_path / "late.pdf").read_bytes().startswith(b"%PDF")


def test_the_figure_shows_the_view_on_screen_at_its_own_marks_size_in_any_window(user):
    marks = user.canvas.picture.rows[0]
    user.window.resize(1700, 1000)
    user.wait()
    picture, on_screen = open_dialog(user).picture, user.canvas.frame.view
    assert (*picture.view.x, *picture.view.y) == pytest.approx((*on_screen.x, *on_screen.y), abs=0.1)
    assert user.canvas.mark_scale > 1 and picture.rows[0].symbols == marks.symbols


def test_the_plots_of_an_open_tab_are_offered_with_the_focused_one_first(user, tmp_path):
    tab = user.window.drawer.open("Evaluation")
    user.qtbot.waitUntil(lambda: bool(tab.evaluation.curve and tab.evaluation.predictions))
    tab.pages["Confusion"].table.setFocus()
    dialog = open_dialog(user)
    offered = [*map(dialog.plot.itemText, range(dialog.plot.count()))]
    others = ["ROC curve", "Precision–recall curve", "Calibration"]
    assert offered == ["Confusion matrix", "Score curve", *others, "Map"]
    user.choose(dialog.plot, "Score curve")
    user.choose(dialog.kind, "SVG")
    export(user, dialog, tmp_path / "curve")
    assert {"leave-one-out", "error (%)"} <= set(texts((tmp_path / "curve.svg").read_bytes()))


def test_the_distances_tab_offers_its_heat_map(user):
    tab = user.window.drawer.open("Distances")
    user.qtbot.waitUntil(lambda: tab.heat is not None)
    dialog = open_dialog(user)
    user.choose(dialog.plot, "Distances")
    assert settled(user, dialog).picture.picture is tab.heat and dialog.preview.image is not None


def test_a_comparison_is_offered_before_its_own_map(user, tmp_path):
    add_panel(user.document)
    user.wait()
    dialog = open_dialog(user)
    user.choose(dialog.kind, "SVG")
    export(user, dialog, tmp_path / "both")
    assert {"A: k = 5", "B: k = 15"} <= set(texts((tmp_path / "both.svg").read_bytes()))


def test_a_report_names_the_command_for_the_saved_project(user, tmp_path):
    user.press("Ctrl+S")
    user.name_file(tmp_path / "catch.knn")
    user.wait()
    user.document.change_settings("Change k", k=7)
    user.press("Ctrl+Shift+E")
    user.name_file(tmp_path / "report")
    user.wait()
    assert "knn report catch.knn --target species --k 7" in (tmp_path / "report.html").read_text("utf-8")


def test_a_probe_that_only_follows_the_pointer_is_not_exported_or_saved(user, tmp_path):
    user.press("C")
    user.wait()
    assert all(scene.over for scene in open_dialog(user).picture.scenes)
    user.dialog(ExportDialog).close()
    user.window.activateWindow()
    user.click_on(user.window.right.vote.pinned)
    for key, name in (("Ctrl+Shift+E", "report.html"), ("Ctrl+S", "fish.knn")):
        user.document.show(probe=(40, 60))
        user.press(key)
        user.name_file(tmp_path / name)
        user.wait()
    assert "probe’s neighbors" not in (tmp_path / "report.html").read_text("utf-8")
    assert read(tmp_path / "fish.knn").project.probe is None
    user.point_at((50, 60))
    user.wait()
    assert user.canvas.picture.over
    assert not any(scene.over or scene.under for scene in open_dialog(user).picture.scenes)


def test_the_curve_that_was_just_clicked_is_offered_first(user):
    tab = user.window.drawer.open("Evaluation")
    user.qtbot.waitUntil(lambda: tab.pages["Curve"].view.chart is not None)
    user.click(tab.pages["Curve"].view.mapTo(user.window, tab.pages["Curve"].view.rect().center()))
    user.wait()
    assert open_dialog(user).plot.currentText() == "Score curve"
