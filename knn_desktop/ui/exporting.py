"""Exporting the canvas as a figure."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine.errors import Progress
from knn_desktop.ui.canvas.canvas import Canvas
from knn_desktop.ui.files import ask_for_path


class Exporting(QObject):
    def __init__(self, document: Document, canvas: Canvas, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._canvas, self._window = document, canvas, window

    def ask(self) -> None:
        name = Path(self._document.name).stem + ".png"
        ask_for_path(self._window, "Export figure", "Figures (*.png *.svg *.pdf)", self._write, name)

    def _write(self, path: Path) -> None:
        scene = self._canvas.shown_scene()
        if scene is None:
            return

        def work(progress: Progress) -> None:
            from knn_desktop.figures.export import export_figure

            export_figure(scene, path, progress=progress)

        done = f"Exported {path.name}."
        self._document.jobs.start("export", work, lambda _: self._document.notify(done), title="Exporting")
