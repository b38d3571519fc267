"""Stands in for a file manager: a small window from which one file can be dragged."""

import sys

from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtGui import QDrag
from PySide6.QtWidgets import QApplication, QLabel


class File(QLabel):
    def mouseMoveEvent(self, event):
        drag, mime = QDrag(self), QMimeData()
        mime.setUrls([QUrl.fromLocalFile(self.text())])
        drag.setMimeData(mime)
        drag.exec()


application = QApplication([])
label = File(sys.argv[1], windowTitle="Drag source")
label.setGeometry(1400, 400, 150, 100)
label.show()
application.exec()
