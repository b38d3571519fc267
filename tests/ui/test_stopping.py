"""A signal or a logout comes with no time for a question, so the autosave is written first."""

import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from knn_desktop import read_table
from knn_desktop.document.recovery import abandoned_slots

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the signals and the logout are Linux's")


@contextmanager
def edited_window(folder, job, ignored=()):
    def set_signals():
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN if number in ignored else signal.SIG_DFL)

    command = [sys.executable, "-m", "tests.ui.stopped_window", str(folder), job]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2], preexec_fn=set_signals
    ) as process:
        try:
            assert process.stdout.readline() == "edited\n"
            yield process
        finally:
            process.kill()


def recoverable():
    return [read_table(slot.file) for slot in abandoned_slots()]


@pytest.mark.parametrize("names", ["SIGTERM", "SIGHUP", "SIGINT", "SIGTERM SIGHUP SIGHUP"])
def test_a_signal_writes_the_autosave_and_then_ends_the_program(tmp_path, names):
    numbers = [getattr(signal, name) for name in names.split()]
    with edited_window(tmp_path, "click") as process:
        for number in numbers:
            process.send_signal(number)
        assert -process.wait(60) in numbers
    assert [*map(len, recoverable())] == [61]


def test_a_cell_that_is_still_being_typed_is_kept_and_nohup_is_obeyed(tmp_path):
    with edited_window(tmp_path, "type", ignored=[signal.SIGHUP]) as process:
        process.send_signal(signal.SIGHUP)
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
    assert [data.columns[0].values[0] for data in recoverable()] == [77]


def test_the_autosave_is_written_before_the_session_manager_is_answered(tmp_path):
    with edited_window(tmp_path, "logout") as process:
        assert process.wait(60) == 0
    assert [*map(len, recoverable())] == [61]
