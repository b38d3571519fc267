"""Ending the learning process, with a pipe that behaves as Windows' does."""

import threading

import numpy as np
import pytest

from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.processes import Worker, in_subprocess
from knn_desktop.engine.runtime.progress import Canceled


class UntakenPipe:
    """Its far end stays open in the parent: a write blocks until this end is closed, and no EOF comes."""

    def __init__(self):
        self.is_writing, self.closed = threading.Event(), threading.Event()
        self.was_abandoned = False

    def send(self, message):
        self.is_writing.set()
        self.was_abandoned = not self.closed.wait(10)
        raise BrokenPipeError

    def poll(self, seconds):
        self.closed.wait(seconds)
        return False

    def close(self):
        self.closed.set()


@pytest.fixture
def worker():
    starting = Worker()
    with starting.pipe:
        starting.pipe = UntakenPipe()
        yield starting


def test_cancel_frees_a_sender_whose_process_never_took_the_pipe(worker):
    def cancel(fraction):
        worker.pipe.is_writing.wait(10)
        raise Canceled

    with pytest.raises(Canceled):
        in_subprocess(len, np.zeros(10), progress=cancel, worker=worker)
    assert not worker.pipe.was_abandoned


def test_a_process_that_dies_before_it_takes_the_pipe_is_noticed(worker):
    worker._process.kill()
    with pytest.raises(InputError, match="stopped early"):
        in_subprocess(len, np.zeros(10), worker=worker)
    assert not worker.pipe.was_abandoned
