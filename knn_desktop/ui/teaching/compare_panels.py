"""The canvas with its key, alone or beside those of other settings."""

import math
from dataclasses import replace

from PySide6.QtCore import QEvent, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QRadioButton, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits.settings import choose_panel, remove_panel
from knn_desktop.figures.axis import fitted_view
from knn_desktop.figures.key import REGION, Entries, screen_key, target_key
from knn_desktop.figures.scene import Comparison, contrasted
from knn_desktop.project import PANEL_NAMES
from knn_desktop.ui.canvas.canvas import Canvas
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import flat_button
from knn_desktop.ui.widgets.labels import OneLine, describe, dim
from knn_desktop.ui.widgets.painting import sprite

SMALLEST_PANEL = QSize(150, 90)
AROUND_PLOT = QSize(80, 90)
"""About what a panel's title and axes take."""
GAP, KEY_MARGIN = 3, 8
HEADER_BUTTONS = 80
WIDE, CURVE = 1.5, 2.5
"""The shapes that suit a plot that can be stretched."""
STAGE_MARKS = 1.25
SYMBOL_SIDE, ENTRY_GAP, USUAL_LINE = 22, 10, 14
LARGEST_SYMBOL = 1.3
"""Of a symbol's scale."""


class PlotKey(QWidget):
    """The key to a picture's lines and shadings, as a column or as wrapped lines."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.entries: Entries = ()
        self.is_column = True
        self.setAccessibleName("Key")

    def show_entries(self, entries: Entries) -> None:
        self.entries = entries
        self.setAccessibleDescription(", ".join(name for name, _ in entries))
        self.update()

    def size_for(self, width: int, is_column: bool) -> QSize:
        # A column has room for the usual entries, so that the plot stays put as the first points are added.
        usual = self._side + 2 + self.fontMetrics().horizontalAdvance(REGION) + ENTRY_GAP
        whole = QRect(0, 0, usual, 1) if self.entries else QRect()
        for box in self._boxes(width, is_column):
            whole |= box
        return whole.size()

    @property
    def _side(self) -> int:
        """Of a symbol's square, which grows with the type."""
        return round(SYMBOL_SIDE * max(self.fontMetrics().height() / USUAL_LINE, 1))

    def _boxes(self, width: int, is_column: bool) -> list[QRect]:
        metrics, boxes = self.fontMetrics(), list[QRect]()
        height = metrics.height() + (8 if is_column else 3)
        for name, _ in self.entries:
            box = QRect(0, 0, self._side + 2 + metrics.horizontalAdvance(name) + ENTRY_GAP, height)
            if boxes and not is_column and boxes[-1].right() + box.width() < width:
                box.moveTo(boxes[-1].right() + 1, boxes[-1].top())
            elif boxes:
                box.moveTop(boxes[-1].bottom() + 1)
            boxes.append(box)
        return boxes

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme.current()
        with QPainter(self) as painter:
            painter.setPen(QColor(colors.muted))
            for (name, symbol), box in zip(
                self.entries, self._boxes(self.width(), self.is_column), strict=True
            ):
                small = replace(symbol, scale=min(symbol.scale, LARGEST_SYMBOL) * self._side / SYMBOL_SIDE)
                image = sprite(small, colors, self.devicePixelRatioF(), self._side)
                painter.drawPixmap(box.left(), box.top() + (box.height() - self._side) // 2, image)
                painter.drawText(box.adjusted(self._side + 2, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)


class PanelHeader(QWidget):
    def __init__(self, document: Document, index: int) -> None:
        super().__init__()
        name = PANEL_NAMES[index]
        self.chosen, self.title = QRadioButton(), OneLine(bold=True)
        self.result = OneLine(muted=True, cut=Qt.TextElideMode.ElideMiddle)
        describe(self.chosen, f"Panel {name}", f"Let the settings change panel {name}")
        self.close_button = flat_button("✕", f"Close panel {name}", lambda: remove_panel(document, index))
        self.chosen.clicked.connect(lambda: choose_panel(document, index))
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(12, 0, 6, 0)
        self._grid.setVerticalSpacing(0)
        self._grid.addWidget(self.chosen, 0, 0)
        self._grid.addWidget(self.title, 0, 1)
        self._grid.addWidget(self.close_button, 0, 3)
        self._grid.setColumnStretch(1, 1)
        self._is_wide = True
        self.lay_out(is_wide=False)

    def lay_out(self, is_wide: bool) -> None:
        """Puts the result beside the title, or else under it."""
        if is_wide == self._is_wide:
            return
        self._is_wide = is_wide
        self._grid.removeWidget(self.result)
        self._grid.addWidget(self.result, *((0, 2, 1, 1) if is_wide else (1, 0, 1, 4)))
        self._grid.setColumnStretch(2, is_wide)

    def needed_width(self) -> int:
        """Returns the width at which the title and the result both fit in one line."""
        words = max(line.fontMetrics().horizontalAdvance(line.text()) for line in (self.title, self.result))
        return 2 * words + HEADER_BUTTONS

    def mousePressEvent(self, event: object) -> None:
        self.chosen.click()


class ComparePanels(QWidget):
    arranged = Signal()

    def __init__(self, document: Document, canvas: Canvas) -> None:
        super().__init__()
        self._document, self._canvas, self._least_size = document, canvas, canvas.minimumSize()
        self.headers: list[PanelHeader] = []
        self._others: list[Canvas] = []
        self._radios = QButtonGroup(self)
        self._is_on_stage, self._arrangement = False, (1, 0, 1)
        self._decided_for, self._is_curve = 1, False
        self._shape: float | None = None
        """Of the plots, as it was when their number last changed, so that an edit never rearranges them."""
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP)
        self._grid.addWidget(canvas, 1, 0)
        self.key = PlotKey(self)
        self._keyed_shape: float | None = None
        canvas.followed.connect(self._list_key)
        self._list_key()
        document.changed.connect(self._arrange)
        document.changed.connect(self._label)
        document.analysis.fit_changed.connect(self._follow_fit)
        for each in (document.analysis, *document.compared):
            each.scores_changed.connect(self._label)

    @property
    def canvases(self) -> list[Canvas]:
        """One for each panel, in order."""
        count, own, _ = self._arrangement
        return [*self._others[:own], self._canvas, *self._others[own : count - 1]]

    def set_on_stage(self, is_on_stage: bool) -> None:
        self._is_on_stage = is_on_stage
        self._restyle()

    def _restyle(self) -> None:
        for canvas in (self._canvas, *self._others):
            canvas.room_scale = STAGE_MARKS if self._is_on_stage else 1
            canvas.viewport().update()
        self._list_key()
        self._label()

    def pictures(self) -> dict[str, object]:
        scenes = tuple(scene for canvas in self.canvases if (scene := canvas.picture))
        return {"Comparison": Comparison(scenes)} if len(scenes) == len(self.canvases) > 1 else {}

    def plot_size(self, room: QSize) -> float:
        """Returns about how large each plot would be in that room: the side of a square of its area."""
        count, scene = len(self.canvases), self._canvas.picture
        columns = self._columns(count, room)
        width = max(room.width() / columns - AROUND_PLOT.width(), 1)
        height = max(room.height() / math.ceil(count / columns) - AROUND_PLOT.height(), 1)
        shape = (scene and scene.view.shape) or (CURVE if scene and scene.projection.is_curve else WIDE)
        return min(width, height * shape) / math.sqrt(shape)

    def _columns(self, count: int, room: QSize) -> int:
        if count == 2 and not self._is_curve:  # very wide plots are larger one above the other
            stacked_height = room.height() / 2 - AROUND_PLOT.height()
            beside_width, shape = room.width() / 2 - AROUND_PLOT.width(), self._shape or 0
            return 1 if shape > WIDE and shape * stacked_height > beside_width else 2
        if count == 3 and self._is_curve:
            return 1 if room.height() > room.width() else count
        return 1 if count <= 2 else _roomiest_columns(count, room)

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._arrange)  # not in the midst of a layout
        QTimer.singleShot(0, self, self._label)
        self._place_key()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            QTimer.singleShot(0, self, self._place_key)

    def _list_key(self) -> None:
        scene, document = self._canvas.picture, self._document
        entries: Entries = ()
        if scene is not None:
            entries = screen_key(scene, document.project.layers, document.hides_answer)
            if self._is_on_stage:  # the stage has no other legend
                entries = (*target_key(scene), *entries)
        shape = round(scene.view.shape or 0, 1) if scene else None
        if (entries, shape) != (self.key.entries, self._keyed_shape):
            self._keyed_shape = shape
            self.key.show_entries(entries)
            self._place_key()

    def _place_key(self) -> None:
        """Puts the key beside the plots or under them, whichever leaves them larger."""
        room, key = self.size(), self.key
        column, lines = (
            key.size_for(room.width() - 2 * KEY_MARGIN, is_column) for is_column in (True, False)
        )
        beside, under = room - QSize(column.width(), 0), room - QSize(0, lines.height() + 2)
        fits = column.height() < room.height() and beside.width() >= self.minimumSizeHint().width()
        key.is_column = bool(self._keyed_shape) and fits and self.plot_size(beside) >= self.plot_size(under)
        left = beside if key.is_column else under
        self._grid.setContentsMargins(0, 0, room.width() - left.width(), room.height() - left.height())
        if key.is_column:
            key.setGeometry(left.width(), KEY_MARGIN, column.width(), column.height())
        else:
            key.setGeometry(KEY_MARGIN, left.height(), room.width() - 2 * KEY_MARGIN, lines.height())
        key.update()

    def minimumSizeHint(self) -> QSize:
        """Returns what the plots need. The key goes wherever there is room."""
        return super().minimumSizeHint().shrunkBy(self._grid.contentsMargins())

    def _follow_fit(self) -> None:
        if self._document.analysis.fitted is None:  # as when another document is opened
            self._decided_for = 1
        self._arrange()

    def _arrange(self) -> None:
        project, grid, fitted = self._document.project, self._grid, self._document.analysis.fitted
        count = len(project.panels)
        if fitted is not None and count != self._decided_for:
            self._decided_for, self._is_curve = count, fitted.projection.is_curve
            self._shape = (project.view or fitted_view(fitted.projection)).shape
        columns = self._columns(count, self.size())
        if (count, project.panel, columns) == self._arrangement:
            return
        self._arrangement = count, project.panel, columns
        self._build(count)
        while grid.count():
            grid.takeAt(0)
        self._canvas.setMinimumSize(SMALLEST_PANEL if count > 1 else self._least_size)
        for index, canvas in enumerate(self.canvases):
            row, column = divmod(index, columns)
            grid.addWidget(canvas, 2 * row + 1, column)
            if count > 1:
                grid.addWidget(self.headers[index], 2 * row, column)
        for line in range(len(PANEL_NAMES)):
            grid.setColumnStretch(line, line < columns)
            grid.setRowStretch(2 * line + 1, line * columns < count)
        for index, header in enumerate(self.headers):
            header.setVisible(count > max(index, 1))
        for index, other in enumerate(self._others):
            other.setVisible(index < count - 1)
        self.headers[project.panel].chosen.setChecked(True)
        self._restyle()
        self._place_key()
        self.arranged.emit()

    def _build(self, count: int) -> None:
        while len(self.headers) < count:
            self.headers.append(PanelHeader(self._document, len(self.headers)))
            self._radios.addButton(self.headers[-1].chosen)
        while len(self._others) < count - 1:
            self._others.append(self._other_canvas(len(self._others)))

    def _other_canvas(self, index: int) -> Canvas:
        """Builds a compared panel's canvas. Every tool works on it while it shares the document's view."""
        analysis = self._document.compared[index]
        canvas = Canvas(self._document, f"map {index}", analysis)
        canvas.setMinimumSize(SMALLEST_PANEL)
        canvas.setEnabled(analysis.is_linked)
        analysis.vote_changed.connect(lambda: canvas.setEnabled(analysis.is_linked))
        canvas.pointed.connect(self._canvas.pointed)
        return canvas

    def _label(self) -> None:
        panels = self._document.project.panels
        if len(panels) == 1:
            return
        # If any panel goes by balanced accuracy, all do, so that they can be compared.
        is_balanced = any(each.score_on(self._document.data) == "balanced" for each in panels)
        for header, title, each in zip(
            self.headers, contrasted(panels)[1], self._document.analyses, strict=False
        ):
            scores = each.scores.as_balanced() if each.scores and is_balanced else each.scores
            header.title.setText(title)
            header.result.setText(scores.brief if scores else "")
            dim(header.result, each.scores_are_stale)
        if not self._document.in_gesture:  # the plots must not move under a drag
            headers, width = self.headers[: len(panels)], self.width() / self._arrangement[2]
            is_wide = all(header.needed_width() <= width for header in headers)
            for header in headers:
                header.lay_out(is_wide)


def _roomiest_columns(count: int, room: QSize) -> int:
    """Returns two, or all in one line if that gives larger plots, as above an open tab."""

    def shorter_side(columns: int) -> float:
        width, height = room.width() / columns, room.height() / math.ceil(count / columns)
        return min(width - AROUND_PLOT.width(), height - AROUND_PLOT.height())

    fits_one_line = room.width() > count * (SMALLEST_PANEL.width() + GAP)
    return max(2, count, key=shorter_side) if fits_one_line else 2
