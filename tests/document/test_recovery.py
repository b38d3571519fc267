import numpy as np
import pytest

from knn_desktop.document import recovery
from knn_desktop.document.edits import rows
from knn_desktop.document.recovery import Autosave, RecoverySlot, abandoned_slots
from knn_desktop.engine.runtime.progress import no_progress
from knn_desktop.files.tables.read import read


@pytest.fixture
def folder(monkeypatch, tmp_path):
    monkeypatch.setattr(recovery, "recovery_folder", lambda: tmp_path / "recovery")
    return tmp_path / "recovery"


@pytest.fixture
def autosave(document, folder):
    made = Autosave(document)
    yield made
    document.jobs.close()
    made.close()


def saved_rows(folder):
    return sorted(len(read(file).data) for file in folder.glob("*/project.knn"))


def test_an_untouched_document_or_a_moved_probe_writes_nothing(document, autosave, folder):
    document.show(probe=(1, 1))
    autosave.flush()
    assert not folder.exists()


@pytest.mark.parametrize("end", ["save", "undo"])
def test_an_edit_is_on_disk_until_it_is_saved_or_undone(document, autosave, folder, end):
    rows.delete_rows(document, np.array([0]))
    autosave.flush()
    assert saved_rows(folder) == [59]
    document.undo() if end == "undo" else document.mark_saved(document.revision, document.project)
    autosave.flush()
    assert not [*folder.iterdir()]


def test_a_page_that_is_set_aside_keeps_its_file_beside_the_next(document, autosave, folder):
    untouched = document.project
    rows.delete_rows(document, np.array([0]))
    autosave.set_aside(0)
    document.open(untouched, "Next page")
    rows.delete_rows(document, np.array([0, 1]))
    autosave.flush()
    assert saved_rows(folder) == [58, 59]


def test_only_the_work_of_a_window_that_has_gone_is_offered(document, folder):
    alive, gone = RecoverySlot(folder / "alive"), RecoverySlot(folder / "gone")
    for slot in (alive, gone):
        slot.write(document.project, slot.folder.name, no_progress)
    gone.release()
    assert [slot.name for slot in abandoned_slots()] == ["gone"]


def test_a_folder_that_cannot_be_written_is_reported_once(document, autosave, folder):
    messages = []
    document.notified.connect(lambda text, _: messages.append(text))
    folder.write_text("a file in the way")
    for row in range(2):
        rows.delete_rows(document, np.array([row]))
        autosave.flush()
    assert len(messages) == 1 and messages[0].startswith("Your changes are not being autosaved.")
