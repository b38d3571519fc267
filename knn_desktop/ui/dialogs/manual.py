"""Help > Manual: the pages of docs/, read from disk."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QGridLayout, QListWidget, QTextBrowser, QWidget

from knn_desktop.resource_files import MANUAL
from knn_desktop.ui.widgets.controls import Dialog, action
from knn_desktop.ui.widgets.labels import describe, plain_label
from knn_desktop.ui.widgets.mac_keys import native_keys

ORDER = (
    "window",
    "teaching",
    "files",
    "tables",
    "predicting",
    "evaluation",
    "learning",
    "figures",
    "methods",
    "install",
    "command",
    "python",
    "project-format",
    "performance",
    "architecture",
)
"""Any other page follows these."""
WIDEST_PICTURE = 760
SHADE, RULE = QColor(128, 128, 128, 36), QColor("#8f96a0")
"""Grays that suit both themes."""


class PageView(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Shrinks a wide picture smoothly. Qt would drop pixels, which breaks up the text in it."""
        content = super().loadResource(kind, name)
        if (
            not isinstance(content, QByteArray)
            or (image := QImage.fromData(content)).width() <= WIDEST_PICTURE
        ):
            return content
        density = self.devicePixelRatioF()
        image = image.scaledToWidth(
            round(WIDEST_PICTURE * density), Qt.TransformationMode.SmoothTransformation
        )
        image.setDevicePixelRatio(density)
        return image


class Manual(Dialog):
    def __init__(self, window: QWidget, folder: Path = MANUAL) -> None:
        super().__init__(window, "kNN Desktop Manual")
        self._paths = sorted(folder.glob("*.md"), key=_rank)
        self._history: list[tuple[int, int]] = []
        """The page and scroll position that each followed link left."""

        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setSpacing(2)
        self.contents.addItems([_title(path) for path in self._paths])
        self.contents.setFixedWidth(self.fontMetrics().averageCharWidth() * 30)
        self.page = PageView(openLinks=False)
        self.page.setAccessibleName("Manual page")
        describe(self.contents, "Pages", "Pick a page")
        self.page.setSearchPaths([str(folder)])
        self.outside = plain_label(muted=True, wraps=True)
        self.outside.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        grid = QGridLayout(self)
        grid.addWidget(self.contents, 0, 0)
        grid.addWidget(self.page, 0, 1)
        grid.addWidget(self.outside, 1, 0, 1, 2)

        self.addAction(action(self, "Back", self._go_back, "Alt+Left"))
        self.contents.currentRowChanged.connect(self._show)
        self.page.anchorClicked.connect(self._follow)
        self.contents.setCurrentRow(0)
        self.resize(window.size() * 0.85)

    def _show(self, row: int) -> None:
        self.outside.hide()
        self.page.setMarkdown(native_keys(self._paths[row].read_text(encoding="utf-8")))
        _style(self.page.document())

    def _follow(self, link: QUrl) -> None:
        """Follows a link. One that leaves the manual is only shown, since the app never uses the network."""
        names, row = [path.name for path in self._paths], self.contents.currentRow()
        name = link.path() or names[row]
        if not link.isRelative() or link.host() or name not in names:
            self.outside.setText(f"That is outside the manual: {link.toDisplayString()}")
            self.outside.show()
            return
        self._history.append((row, self.page.verticalScrollBar().value()))
        self.contents.setCurrentRow(names.index(name))
        document = self.page.document()
        for block in _blocks(document):
            if block.blockFormat().headingLevel() and _anchor(block.text()) == link.fragment():
                self._scroll_to(int(document.documentLayout().blockBoundingRect(block).top()))
                break

    def _go_back(self) -> None:
        if self._history:
            row, position = self._history.pop()
            self.contents.setCurrentRow(row)
            self._scroll_to(position)

    def _scroll_to(self, position: int) -> None:
        self.page.document().size()  # finishes the layout, which is otherwise done bit by bit
        self.page.verticalScrollBar().setValue(position)


def _rank(path: Path) -> tuple[int, str]:
    return ORDER.index(path.stem) if path.stem in ORDER else len(ORDER), path.stem


def _title(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0].strip("# ").replace("`", "")


def _anchor(heading: str) -> str:
    """Returns a heading's anchor as code hosts name it, so that one link serves both."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def _style(document: QTextDocument) -> None:
    """Spaces and rules the page. Qt applies no style sheet to Markdown, and sets it cramped."""
    cursor = QTextCursor(document)
    cursor.beginEditBlock()
    document.setDocumentMargin(18)
    for block in _blocks(document):
        look = block.blockFormat()
        if look.headingLevel():
            look.setTopMargin(18)
            look.setBottomMargin(6)
        if look.hasProperty(QTextFormat.Property.BlockCodeFence):
            look.setBackground(SHADE)
            look.setNonBreakableLines(False)
        QTextCursor(block).setBlockFormat(look)
        _fit_images(block)
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            ruling = table.format()
            ruling.setCellPadding(5)
            ruling.setBorderBrush(RULE)
            ruling.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            ruling.setTopMargin(6)
            ruling.setBottomMargin(10)
            table.setFormat(ruling)
    cursor.endEditBlock()


def _fit_images(block: QTextBlock) -> None:
    for part in block.textFormats():
        if part.format.isImageFormat():
            image, cursor = part.format.toImageFormat(), QTextCursor(block)
            image.setMaximumWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
            cursor.setPosition(block.position() + part.start)
            cursor.setPosition(cursor.position() + part.length, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(image)
