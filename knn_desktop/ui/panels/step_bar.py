"""The controls and the words of the open run, over the plot; and the button and keys that start one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from knn_desktop.document.document import Document
from knn_desktop.runs import RUNS
from knn_desktop.ui.panels.probe_position import pin_probe
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import Choice, Slider, action, action_button, flat_button, small_button
from knn_desktop.ui.widgets.labels import OneLine, Paragraph, describe, plain_label, scaled_font
from knn_desktop.ui.widgets.layouts import hbox, on_paper, vbox

NAME_SCALE, SENTENCE_SCALE = 1.5, 1.15
ICON_SIZE = QSize(24, 24)
FIRST_RUN = next(iter(RUNS))


def open_run(document: Document, name: str, index: int = 0) -> None:
    """Opens a run of RUNS at a frame. One at the probe pins it, or it would follow the pointer."""
    if name == FIRST_RUN and not (document.project.pinned and document.project.probe):
        pin_probe(document, True)
    document.playback.open(name, index)


def step_forward(document: Document) -> None:
    if document.playback.name is None:
        open_run(document, FIRST_RUN)
    else:
        document.playback.step(1)


def step_button(document: Document) -> QToolButton:
    """The button beside k."""
    tip = "Step through a prediction: measure, sort, take k, weigh, vote (.)"
    button = small_button("Step", tip, lambda: step_forward(document))
    button.setIcon(theme.icon("play"))
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


class StepBar(QWidget):
    """Shows only while a run is open."""

    def __init__(self, document: Document, export: Callable[[], None]) -> None:
        super().__init__()
        on_paper(self)
        self._document, self._playback = document, document.playback
        playback = self._playback
        self.back = action(self, "Step &Back", lambda: playback.step(-1), ",", tip="Show the frame before")
        self.play = action(self, "&Play or Pause", self._toggle, "R", tip="Play the frames in turn, or pause")
        self.forward = action(self, "&Step", lambda: step_forward(document), ".", tip="Show the next frame")
        self.stop = action(self, "&Close the Run", playback.close, "Shift+R", tip="Return to the map")
        icons = {self.back: "skip-previous", self.forward: "skip-next", self.stop: "close"}
        for each, icon in icons.items():
            each.setIcon(theme.icon(icon))
        self._icons = {False: theme.icon("play"), True: theme.icon("pause")}
        self.menu = QMenu("St&ep Through", self, toolTipsVisible=True)
        for name, kind in RUNS.items():
            self.menu.addAction(action(self, kind.label, partial(open_run, document, name), tip=kind.about))
        self.menu.addSeparator()
        self.menu.addActions([self.forward, self.back, self.play, self.stop])

        runs = ((name, kind.label, kind.about) for name, kind in RUNS.items())
        self.choice = Choice("Run", "Which procedure to step through", runs, 12)
        self.slider, self.count = Slider(), plain_label(muted=True)
        describe(self.slider, "Frame", "Drag to any frame of the run")
        self.export = flat_button(
            "GIF…", "Export the run as a GIF, or as a figure for each frame", lambda: export()
        )
        self.name, self.sentence = OneLine(bold=True), Paragraph(2)
        self.buttons = {each: action_button(each) for each in (self.back, self.play, self.forward, self.stop)}
        for button in self.buttons.values():
            button.setIconSize(ICON_SIZE)
        *steps, close = self.buttons.values()
        controls = hbox(self.choice, *steps, (self.slider, 1), self.count, self.export, close, spacing=4)
        vbox(controls, self.name, self.sentence, parent=self, margins=(12, 2, 10, 0), spacing=0)
        self._set_fonts()
        self.choice.chosen.connect(partial(open_run, document))
        self.slider.valueChanged.connect(playback.go_to)
        playback.changed.connect(self._refresh)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._set_fonts()

    def _set_fonts(self) -> None:
        self.name.setFont(scaled_font(NAME_SCALE, bold=True))
        self.sentence.setFont(scaled_font(SENTENCE_SCALE))

    def _toggle(self) -> None:
        if self._playback.name is None:
            open_run(self._document, FIRST_RUN)
        self._playback.pause() if self._playback.is_playing else self._playback.play()

    def _refresh(self) -> None:
        playback, scene = self._playback, self._playback.scene
        is_open = playback.name is not None
        if is_open == self.isHidden() or not is_open:
            self.setVisible(is_open)
        self.back.setEnabled(is_open)
        self.stop.setEnabled(is_open)
        self.play.setIcon(self._icons[playback.is_playing])
        if not is_open:
            return
        self.choice.show_key(playback.name)
        self.export.setEnabled(playback.run is not None)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(playback.length - 1, 0))
            self.slider.setValue(playback.index)
        self.count.setMinimumWidth(
            self.count.fontMetrics().horizontalAdvance(f"{playback.length} / {playback.length} ")
        )
        self.count.setText(f"{playback.index + 1} / {playback.length}" if playback.length else "")
        name, _, sentence = (
            scene.headline.partition("\n") if scene else (self.choice.currentText(), "", playback.problem)
        )
        self.name.setText(name)
        self.sentence.setText(sentence)
