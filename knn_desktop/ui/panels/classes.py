"""The classes above the canvas, which are the legend and the brush at once."""

from functools import partial

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QColorDialog, QLineEdit, QMenu, QSizePolicy, QWidget

from knn_desktop.document.document import Document
from knn_desktop.document.edits import classes, rows
from knn_desktop.figures.drawing import Symbol
from knn_desktop.reports.sentences import read_as_numbers
from knn_desktop.ui.widgets import theme
from knn_desktop.ui.widgets.controls import action, action_button, menu_button, small_button
from knn_desktop.ui.widgets.labels import describe, plain_caption, plain_label, plain_tip
from knn_desktop.ui.widgets.layouts import hbox
from knn_desktop.ui.widgets.painting import ICON_SIDE, symbol_icon, symbol_pixmap
from knn_desktop.wording import counted, truncated

MOST_CHIPS = 12
LONGEST_NAME = 40
PADDING, GAP = 9, 4


class ClassChip(QAbstractButton):
    """A class's symbol, name and number of rows."""

    double_clicked = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, checkable=True)
        self.level, self.name, self.count, self._symbol = 0, "", "", Symbol("circle", None)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_class(self, level: int, name: str, size: int, symbol: Symbol) -> None:
        if (shown := (level, name, f"{size:,}", symbol)) == (self.level, self.name, self.count, self._symbol):
            return
        self.level, self.name, self.count, self._symbol = shown
        key = f" ({level + 1})" if level < 9 else ""
        tip = f"{name}: {counted(size, 'row')}\nClick to draw with it{key}, or right-click to change it"
        describe(self, name, plain_tip(tip))
        self.update()

    def nextCheckState(self) -> None:
        """Leaves it to the document which class is current."""

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        words = metrics.horizontalAdvance(f"{truncated(self.name, LONGEST_NAME)}  {self.count}")
        return QSize(ICON_SIDE + words + 2 * PADDING + GAP, metrics.height() + 10)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:  # the context menu acts on the current class
            self.click()
        super().mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, metrics, box = theme.current(), self.fontMetrics(), QRectF(self.rect()).adjusted(1, 1, -1, -1)
        color, middle = self._symbol.color or colors.ink, Qt.AlignmentFlag.AlignVCenter
        words = box.adjusted(PADDING + ICON_SIDE, 0, -PADDING, 0)
        room = int(words.width()) - metrics.horizontalAdvance(f" {self.count}")
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            edge = colors.ink if self.hasFocus() else color if self.isChecked() else colors.rule
            painter.setPen(QPen(QColor(edge), 1.5 if self.isChecked() else 1))
            painter.setBrush(theme.translucent(color, 0.16 if self.isChecked() else 0.08 * self.underMouse()))
            painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
            painter.drawPixmap(
                PADDING - 2, (self.height() - ICON_SIDE) // 2, symbol_pixmap(self._symbol, self)
            )
            painter.setPen(QColor(colors.ink))
            painter.drawText(words, middle, metrics.elidedText(self.name, Qt.TextElideMode.ElideRight, room))
            painter.setPen(QColor(colors.muted))
            painter.drawText(words, middle | Qt.AlignmentFlag.AlignRight, self.count)


class NameEditor(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self.hide()
        else:
            super().keyPressEvent(event)


class ClassesBar(QWidget):
    """A chip for each class that fits, always with the current one. A menu lists them all."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._chips: list[ClassChip] = []
        self._renamed = 0
        self._shown: object = None
        self.title = plain_label(muted=True)
        self._strip = QWidget()
        self.add = action(
            self, "&Add Class", lambda: classes.add_class(document), "Ctrl+Shift+N", tip="Add a class"
        )
        self.rename = action(self, "Re&name Class", self._rename)
        self.recolor = action(self, "Re&color Class…", self._recolor)
        self.remove = action(
            self, "&Remove Class", lambda: classes.remove_class(document, document.current_class)
        )
        self.class_actions = [self.add, self.rename, self.recolor, self.remove]
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addActions(self.class_actions)
        self.add.setIconText("+ class")
        self.add_button = action_button(self.add)
        self.add_button.setObjectName("link")
        self.menu = QMenu(self)
        self.menu.setStyleSheet("menu-scrollable: 1")
        self.more = menu_button("", "Pick from all the classes", self.menu)
        self.relabel = small_button("", "Give the selected rows this class")
        self.editor = NameEditor(self)
        describe(self.editor, "Name of the class", "Type the new name, and press Enter")
        self.editor.hide()
        parts = self.title, self._strip, self.more, self.add_button, self.relabel, None
        hbox(*parts, parent=self, spacing=GAP).addStrut(self.add_button.sizeHint().height())
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

        self.menu.aboutToShow.connect(self._fill_menu)
        self.editor.editingFinished.connect(self._take_name)
        self.relabel.clicked.connect(lambda: rows.relabel_selection(document))
        document.opened.connect(self.editor.hide)
        for signal in (
            document.data_changed,
            document.analysis.fit_changed,
            document.brush_changed,
            document.selection_changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    @property
    def chips(self) -> list[ClassChip]:
        return [chip for chip in self._chips if not chip.isHidden()]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._refresh()

    def _refresh(self) -> None:
        document = self._document
        data, selected = document.data, len(document.selection)
        brush, size = (document.current_class, document.tool, selected), (self.width(), self.font())
        shown = data, document.analysis.fitted_data, document.project.styles, brush, size
        if shown == self._shown:  # as in every frame of a slider's drag
            return
        self._shown = shown
        self.add.setEnabled(data.has_classes)
        for each in (self.rename, self.recolor, self.remove):
            each.setEnabled(bool(data.class_names))
        if not data.has_classes:
            return
        self.title.setText(truncated(f"{data.target}", LONGEST_NAME))
        self.title.setVisible(read_as_numbers(data.class_names[:MOST_CHIPS]))
        self.relabel.setText(f"Relabel {selected:,} selected")
        self.relabel.setVisible(selected > 0)
        self.add_button.setVisible(document.tool != "probe")
        others = (self.title, self.add_button, self.relabel)
        room = self.width() - sum(each.sizeHint().width() + GAP for each in others if not each.isHidden())
        total, count = len(data.class_names), min(len(data.class_names), MOST_CHIPS)
        while len(self._chips) < count:
            self._chips.append(self._new_chip())
        for_menu = self.fontMetrics().horizontalAdvance(f"{total:,} more") + 36
        while (width := self._place_chips(count, room)) > room - (
            for_menu if count < total else 0
        ) and count > 1:
            count -= 1
        for index, chip in enumerate(self._chips):
            chip.setVisible(index < count)
        self._strip.setFixedSize(width, self.fontMetrics().height() + 10)
        self.more.setText(f"{total - count:,} more")
        self.more.setVisible(count < total)

    def _place_chips(self, count: int, widest: int) -> int:
        """Shows that many classes, the current one among them. Returns their width."""
        document, levels, left = self._document, list(range(count)), 0
        if levels and count <= document.current_class < len(document.data.class_names):
            levels[-1] = document.current_class
        sizes = document.analysis.class_sizes
        for chip, level in zip(self._chips, levels, strict=False):
            chip.show_class(level, document.data.class_names[level], int(sizes[level]), self._symbol(level))
            chip.setChecked(level == document.current_class)
            size = chip.sizeHint()
            chip.setGeometry(left, 0, min(size.width(), max(widest, 100)), size.height())
            left += chip.width() + GAP
        return left

    def _symbol(self, level: int) -> Symbol:
        style = self._document.project.styles[self._document.data.class_names[level]]
        return Symbol(style.shape, style.color)

    def _new_chip(self) -> ClassChip:
        chip = ClassChip(self._strip)
        chip.clicked.connect(lambda: self._document.set_brush(level=chip.level))
        chip.double_clicked.connect(self._rename)
        return chip

    def _fill_menu(self) -> None:
        document = self._document
        self.menu.clear()
        sizes = document.analysis.class_sizes.tolist()
        for level, (name, size) in enumerate(zip(document.data.class_names, sizes, strict=True)):
            text = plain_caption(" ".join(truncated(name, 2 * LONGEST_NAME).split()))
            entry = action(self.menu, f"{text}\t{size:,}", partial(document.set_brush, level=level))
            entry.setIcon(symbol_icon(self._symbol(level), self))
            entry.setIconVisibleInMenu(True)
            self.menu.addAction(entry)

    def _rename(self) -> None:
        if chip := next((chip for chip in self.chips if chip.isChecked()), None):
            self._renamed = chip.level
            self.editor.setText(chip.name)
            self.editor.setGeometry(chip.geometry().translated(self._strip.pos()).adjusted(0, 0, 40, 0))
            self.editor.show()
            self.editor.raise_()
            self.editor.selectAll()
            self.editor.setFocus()

    def _take_name(self) -> None:
        is_typed, names = self.editor.isModified(), self._document.data.class_names
        self.editor.setModified(False)  # hiding it ends the editing once more
        self.editor.hide()
        if is_typed and self._renamed < len(names) and self.editor.text() != names[self._renamed]:
            classes.rename_class(self._document, self._renamed, self.editor.text())

    def _recolor(self) -> None:
        document, level = self._document, self._document.current_class
        dialog = QColorDialog(QColor(document.project.styles[document.data.class_names[level]].color), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda color: classes.recolor_class(document, level, color.name()))
        dialog.open()
