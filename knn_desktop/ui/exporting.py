"""Figures and reports, out of the window."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QObject, QSettings, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from knn_desktop.document.derived.row_checks import RowChecks
from knn_desktop.document.document import Document
from knn_desktop.document.edits.improvement import Improvement
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.export import Rendered, export_figure, render_figure
from knn_desktop.figures.export.animation import Animation, export_animation, frame_paths, still_of
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.read import Reading, stem_of
from knn_desktop.reports import write_report, write_worksheet
from knn_desktop.reports.command_line import ReportSource
from knn_desktop.ui.canvas.canvas import Canvas
from knn_desktop.ui.dialogs.export import ExportDialog, remember_options, remembered_options
from knn_desktop.ui.dialogs.questions import Role, ask, ask_for_path

REPORTS = "Web page (*.html);;PDF (*.pdf)"
WORKSHEETS = "PDF (*.pdf);;Web page (*.html)"
RUN = "Steps"
SCRIPTS = "Python with scikit-learn (*.py);;R (*.R)"
RETRY_MS = 20


class Exporting(QObject):
    """A widget's plots can be exported if it has a method `pictures`, which gives them by name."""

    def __init__(self, document: Document, canvas: Canvas, improvement: Improvement, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._canvas, self._improvement, self._window = document, canvas, improvement, window

    @property
    def options(self) -> FigureOptions:
        """The document's own, if it has any; else those last used."""
        own = self._document.project.figure
        return remembered_options() if own == FigureOptions() else own

    def ask(self) -> None:
        self._with_pictures(self._open_dialog)

    def ask_for_run(self) -> None:
        if animation := self._document.playback.animation:
            self._open_dialog({RUN: animation})

    def copy(self) -> None:
        self._with_pictures(lambda pictures: self._copy(next(iter(pictures.values())), self.options))

    def ask_for_report(self) -> None:
        if self._refuses_model():
            return
        name = f"{stem_of(self._document.name)} report.html"
        ask_for_path(self._window, "Export Report", REPORTS, self._write_report, name)

    def ask_for_script(self) -> None:
        """Asks where to save it, once it is clear that a script can express the settings."""
        document, project = self._document, self._document.project
        if self._refuses_model():
            return
        origin = document.origin
        source = origin.source if origin and isinstance(origin.source, Path) else None
        options = origin.options if origin else ReadOptions()

        def check(_: Progress) -> Callable[[Path, Progress], list[str]]:
            from knn_desktop.reports.scripts import check_script, write_script  # slow to load

            check_script(model := Predictor(project.data, project.settings))
            return lambda path, progress: write_script(model, path, source, options, progress)

        def ask_where(write: Callable[[Path, Progress], list[str]]) -> None:
            def export(path: Path) -> None:
                self._export("Writing", path, partial(write, path))

            ask_for_path(self._window, "Export Script", SCRIPTS, export, f"{stem_of(document.name)} knn.py")

        document.jobs.start("script", check, ask_where, title="Preparing the script")

    def ask_for_worksheet(self, is_key: bool) -> None:
        document = self._document
        if is_key and document.refuses_to_tell():
            return
        if not (document.project.pinned and document.project.probe):
            document.refuse(
                "A worksheet asks about the probe. Pin it where the new case is, or type its position."
            )
            return
        name = f"{stem_of(document.name)} {'key' if is_key else 'worksheet'}.pdf"
        title = "Export Worksheet’s Key" if is_key else "Export Worksheet"
        ask_for_path(self._window, title, WORKSHEETS, partial(self._write_worksheet, is_key), name)

    def _refuses_model(self) -> bool:
        """Returns whether the model is hidden or about to be replaced, and if so says that."""
        if self._improvement.is_asked:
            self._document.refuse("Improve is about to change the model. Export when it ends, or cancel it.")
        return self._improvement.is_asked or self._document.refuses_to_tell()

    def _write_worksheet(self, is_key: bool, path: Path) -> None:
        project = replace(self._document.project, figure=self.options)
        self._export("Writing", path, partial(write_worksheet, project, self._document.name, path, is_key))

    def _with_pictures(self, then: Callable[[dict[str, object]], None]) -> None:
        """Calls `then` with the plots on screen, without a probe that only follows the pointer."""
        document = self._document
        if not document.project.pinned:
            document.show(probe=None)
        if any(analysis.scene_is_pending for analysis in document.analyses):
            QTimer.singleShot(RETRY_MS, self, lambda: self._with_pictures(then))
        elif pictures := self._pictures():
            then(pictures)
        else:
            document.refuse("There is no picture to export.")

    def _open_dialog(self, pictures: dict[str, object]) -> None:
        kind = str(QSettings().value("figure format"))
        dialog = ExportDialog(self._document, self._window, pictures, self.options, kind)
        dialog.copy_button.clicked.connect(lambda: self._copy(dialog.picture, dialog.choices.options))
        dialog.finished.connect(partial(self._finish, dialog))
        dialog.open()

    def _pictures(self) -> dict[str, object]:
        """Returns the plots on screen: those that have the focus, then the canvas's, then the others."""
        focus, canvas, scene = self._window.focusWidget(), self._canvas, self._canvas.picture
        offering: list[Any] = [
            widget
            for widget in self._window.findChildren(QWidget)
            if widget.isVisible() and hasattr(widget, "pictures")
        ]
        ranked: list[tuple[int, dict[str, object]]] = [(2, {"Map": scene} if scene else {})]
        if animation := self._document.playback.animation:
            ranked.append((2, {RUN: animation}))
        for widget in offering:
            # A panel speaks for the plots inside it.
            if not any(other is not widget and other.isAncestorOf(widget) for other in offering):
                has_focus = focus is not None and widget.isAncestorOf(focus)
                ranked.append(
                    (0 if has_focus else 1 if widget.isAncestorOf(canvas) else 3, widget.pictures())
                )
        return {name: plot for _, some in sorted(ranked, key=itemgetter(0)) for name, plot in some.items()}

    def _finish(self, dialog: ExportDialog, result: int) -> None:
        picture, options, kind = dialog.picture, dialog.choices.options, dialog.kind.key
        if options != self.options:
            remember_options(options)
            self._document.show(figure=options)
        if not isinstance(picture, Animation):
            QSettings().setValue("figure format", kind)
        if result == QDialog.DialogCode.Accepted:
            name = f"{stem_of(self._document.name)} {dialog.plot.currentText().lower()}.{kind}"
            write = partial(self._write_figure, picture, options)
            ask_for_path(self._window, "Export Figure", f"{kind.upper()} (*.{kind})", write, name)

    def _write_figure(self, picture: object, options: FigureOptions, path: Path) -> None:
        if isinstance(picture, Animation):
            self._write_run(picture, options, path)
        else:
            self._export(
                "Exporting", path, partial(export_figure, picture, path, options, source=self._document.name)
            )

    def _write_run(self, animation: Animation, options: FigureOptions, path: Path) -> None:
        work = partial(export_animation, animation, path, options, source=self._document.name)
        if path.suffix.lower() == ".gif":
            self._export("Exporting", path, work)
            return
        paths = frame_paths(path, animation.length)
        names = f"{paths[0].name} to {paths[-1].name}"
        write = partial(self._export, "Exporting", path, work, names)
        if any(map(Path.exists, paths)):  # the file dialog has asked only about the name without a number
            over = "&Replace", Role.DestructiveRole, "Write over those files", write
            ask(self._window, "Export Frames", f"Some of {names} exist. Replace them?", over)
        else:
            write()

    def _export(self, verb: str, path: Path, work: Callable[[Progress], list[str]], names: str = "") -> None:
        """Starts a write. `work` makes the file, or the files of `names`, and returns notes for the user."""
        document, words = self._document, [f"Exported {names or path.name}."]
        document.writes.start(
            verb,
            path,
            lambda progress: words.extend(work(progress)),
            lambda: document.notify(" ".join(words)),
        )

    def _copy(self, picture: object, options: FigureOptions) -> None:
        name = self._document.name

        def work(progress: Progress) -> tuple[Rendered, QImage]:
            png = render_figure(still_of(picture, progress), "png", options, progress, name)
            return png, QImage.fromData(png.content)

        def done(result: tuple[Rendered, QImage]) -> None:
            (png, image), mime = result, QMimeData()
            # Given ready-made, so that Qt need not encode it in the window's thread at each paste.
            mime.setData("image/png", png.content)
            mime.setImageData(image)
            QApplication.clipboard().setMimeData(mime)
            self._document.notify(" ".join(["Copied the figure.", *png.notes]))

        self._document.jobs.start("copy figure", work, done, title="Copying the figure")

    def _write_report(self, path: Path) -> None:
        document, options = self._document, self.options
        scene = self._canvas.picture
        probe = document.project.probe if document.project.pinned else None
        project = replace(document.project, figure=options, view=scene.view if scene else None, probe=probe)
        reading = document.reading if document.path else None
        if document.is_project and (saved := document.saved):
            reading = Reading(saved.data, ReadOptions(target=saved.data.target), project=saved)
        name = document.path.name if document.path and not document.is_project else document.name
        checks_rows = any(checks.is_on for checks in self._window.findChildren(RowChecks))
        work = partial(write_report, project, ReportSource(name, reading), path, checks_rows=checks_rows)
        self._export("Writing", path, work)
