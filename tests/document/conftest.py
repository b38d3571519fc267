import pytest

from knn_desktop.document.document import Document
from knn_desktop.document.first_projects import fish_project
from knn_desktop.document.jobs import Jobs


@pytest.fixture
def jobs(qapp):
    made = Jobs()
    yield made
    made.close()


@pytest.fixture
def document(qapp):
    made = Document(fish_project(), "Fish")
    yield made
    made.jobs.close()


@pytest.fixture
def settle(qtbot, document):
    """Waits until the document has nothing left to compute."""

    def is_idle():
        return all(each.is_current for each in document.analyses) and not document.jobs.is_busy()

    return lambda: qtbot.waitUntil(is_idle, timeout=60_000)
