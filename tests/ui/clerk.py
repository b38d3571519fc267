"""Real events for the tables in the tabs."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QMessageBox

from knn_desktop.ui.tabs.drawer import TabPage
from tests.ui.user import LEFT, PLAIN, User

TREES = """name,height,girth,bark,evergreen,planted,rings,kind
Ada,21.5,1.5,smooth,no,25/03/2001,3,oak
Ben,12.5,0.5,rough,yes,02/04/2011,1,fir
Cy,30.5,2.5,rough,no,17/11/1990,3,oak
Di,,0.7,smooth,yes,05/05/2015,1,fir
Ed,25.5,2.1,rough,no,09/01/1999,2,oak
Flo,9.5,0.4,smooth,yes,30/06/2018,2,fir
"""


class Clerk(User):
    """Works the tables in the tabs."""

    def __init__(self, qtbot, window, folder):
        super().__init__(qtbot, window)
        self.folder, self.bar = folder, window.tables.bar

    def wait(self):
        self.qtbot.waitUntil(
            lambda: not any(page.rest.isActive() for page in self.window.findChildren(TabPage))
        )
        super().wait()

    def drop_text(self, text, name="table.csv"):
        (path := self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        self.drop(path)
        return path

    def tab(self, title):
        drawer = self.window.drawer
        if not drawer.tabs[title].isChecked():
            self.press(drawer.tabs[title].shortcut().toString())
        self.wait()
        return next(page for page in self.window.findChildren(TabPage) if page.isVisible())

    def click_cell(self, grid, line, place, held=PLAIN):
        index = grid.model().index(line, place)
        grid.scrollTo(index)
        box = grid.visualRect(index)
        spot = box.center()
        if index.data(Qt.ItemDataRole.CheckStateRole) is not None:
            spot.setX(box.left() + 10)
        self.click_at(grid.viewport(), spot, held)

    def click_header(self, header, section, held=PLAIN):
        spot = header.viewport().rect().center()
        middle = header.sectionViewportPosition(section) + header.sectionSize(section) // 2
        spot.setX(middle) if header.orientation() == Qt.Orientation.Horizontal else spot.setY(middle)
        self.click_at(header.viewport(), spot, held)

    def click_at(self, widget, spot, held=PLAIN):
        window = widget.window()
        QTest.mouseClick(window.windowHandle(), LEFT, held, widget.mapTo(window, spot))
        self.wait()

    def type(self, text):
        """Key by key through the window, so that its shortcuts get their chance; then Enter."""
        for letter in text:
            QTest.keyClick(self.window.windowHandle(), letter)
        self.press("Return")
        self.qtbot.wait(1)
        self.wait()

    def type_in(self, grid, line, place, text):
        self.click_cell(grid, line, place)
        self.type(text)

    def choose_in(self, grid, line, place, label):
        self.click_cell(grid, line, place)
        self.choose(grid.indexWidget(grid.model().index(line, place)) or grid.findChild(QComboBox), label)
        self.qtbot.wait(1)
        self.wait()

    def reply(self, label):
        box = self.dialog(QMessageBox)
        self.click_on(next(button for button in box.buttons() if button.text().replace("&", "") == label))
        self._return_to_window()
        self.wait()

    @staticmethod
    def column(grid, place):
        return [grid.model().index(line, place).data() for line in range(grid.model().rowCount())]

    @staticmethod
    def line(grid, line):
        return [grid.model().index(line, place).data() for place in range(grid.model().columnCount())]

    @property
    def clipboard(self):
        return QApplication.clipboard()
