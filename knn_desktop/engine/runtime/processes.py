"""Long work in a process of its own, which can be ended where a library's fit cannot be interrupted."""

import multiprocessing
import pickle
import signal
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.engine.runtime.threads import one_blas_thread

T = TypeVar("T")
POLL_SECONDS = 0.03
SENDER_SECONDS = 0.2
SMALLEST_STEP = 0.002


class Worker:
    """A process for one piece of work. Started early, it has its libraries loaded when the work comes."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # forking a program that has threads is unsafe
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()
        self._sender = ThreadPoolExecutor(1)
        self._sendings: list[Future[None]] = []

    def send(self, message: object) -> Future[None]:
        """Sends from a thread, since a large table blocks the pipe until the process has started."""
        self._sendings.append(self._sender.submit(_send, self.pipe, message))
        return self._sendings[-1]

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        # The sender usually fails at once. But on Windows the far end stays open here until the process
        # has taken it, and if the process ended before that, only closing the pipe frees the sender.
        wait(self._sendings, SENDER_SECONDS)
        self.pipe.close()
        self._sender.shutdown()


def in_subprocess(
    work: Callable[..., T], *arguments: Any, progress: Progress = no_progress, worker: Worker | None = None
) -> T:
    """Returns `work(*arguments, progress=…)` from another process. All of it must pickle.

    `progress` is called many times a second, and if it raises, the process is ended at once.
    """
    worker = worker or Worker()
    try:
        sending = worker.send((work, arguments))
        fraction = 0.0
        while True:
            progress(fraction)
            if sending.done():
                sending.result()
            was_alive = worker.is_alive
            if worker.pipe.poll(POLL_SECONDS):
                kind, content = worker.pipe.recv()
                if kind == "result":
                    return content
                if kind == "error":
                    raise content
                fraction = content
            elif not was_alive:  # on Windows, a process that dies as it starts does not close the pipe
                raise EOFError
    except (EOFError, ConnectionError):
        raise InputError("Learning stopped early, perhaps for lack of memory. Try fewer rows.") from None
    finally:
        worker.end()


def _send(pipe: Connection, message: object) -> None:
    """Sends the message with its arrays apart, since copying them into the pickle would stall the window."""
    arrays: list[pickle.PickleBuffer] = []
    pipe.send((pickle.dumps(message, 5, buffer_callback=arrays.append), len(arrays)))
    for array in arrays:
        pipe.send_bytes(array.raw())


def _receive(pipe: Connection) -> Any:
    rest, count = pipe.recv()
    return pickle.loads(rest, buffers=[bytearray(pipe.recv_bytes()) for _ in range(count)])


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    import sklearn.model_selection  # noqa: F401 - the slowest part of starting

    reported = 0.0

    def progress(fraction: float) -> None:
        nonlocal reported
        if fraction >= reported + SMALLEST_STEP:
            reported = fraction
            pipe.send(("progress", fraction))

    # If the parent is gone, the next message fails and so ends this process.
    with suppress(EOFError, ConnectionError), one_blas_thread():
        work, arguments = _receive(pipe)
        try:
            pipe.send(("result", work(*arguments, progress=progress)))
        except Exception as error:
            error.add_note(traceback.format_exc())
            pipe.send(("error", error))
