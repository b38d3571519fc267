import subprocess
import sys

# In a process of its own, since the tests' application is not the product's.
OPEN_BY_EVENT = """
import sys
from PySide6.QtCore import QSettings, QStandardPaths, QUrl
from PySide6.QtGui import QFileOpenEvent
from knn_desktop.app import start

QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, ".")
QStandardPaths.writableLocation = lambda _: "."
application, window = start([])
for url in (QUrl.fromLocalFile(sys.argv[1]), QUrl("other://not-a-file")):
    application.sendEvent(application, QFileOpenEvent(url))
while window.document.jobs.is_busy("open"):
    application.processEvents()
print(window.document.name, len(window.document.data), window.message.isVisible())
window.close()
"""


def test_a_file_sent_by_the_system_opens_and_another_kind_of_address_is_ignored(tmp_path):
    table = tmp_path / "my table #1.csv"
    table.write_text("x,y,kind\n1,2,a\n3,4,b\n5,1,a\n")
    command = [sys.executable, "-c", OPEN_BY_EVENT, table]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=120)
    assert printed.strip() == "my table #1.csv 3 False"
