import threading

import pytest
from threadpoolctl import threadpool_info

from knn_desktop.engine.runtime.progress import Canceled
from knn_desktop.engine.runtime.threads import cancelable, in_blocks


def test_every_item_is_worked_once_and_only_the_caller_reports():
    seen, reporters, before = [], set(), threadpool_info()
    in_blocks(seen.append, 1001, 10, lambda _: reporters.add(threading.current_thread()), threads=3)
    assert sorted(item for block in seen for item in range(1001)[block]) == list(range(1001))
    assert reporters == {threading.current_thread()}
    assert threadpool_info() == before


def test_blas_is_held_to_one_thread_whichever_thread_asks():
    def blas_threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    def work(_):
        in_blocks(lambda _: seen.update(blas_threads()), 2, 1, threads=2)

    seen, before = set(), blas_threads()
    work(None)
    cancelable(work, lambda _: None)
    work(None)
    assert seen == {1}
    assert blas_threads() == before


def test_canceling_does_not_wait_for_a_long_block():
    begun, may_end, ended = threading.Event(), threading.Event(), []

    def work(block):
        begun.set()
        ended.append(may_end.wait(10))

    def progress(_):
        if begun.is_set():
            raise Canceled

    with pytest.raises(Canceled):
        in_blocks(work, 100, 1, progress, threads=2)
    assert not ended
    may_end.set()


def test_silent_work_is_canceled_at_once_and_stops_at_its_next_report():
    may_go_on, stopped = threading.Event(), threading.Event()

    def work(report):
        may_go_on.wait(10)
        try:
            report(0.5)
        except Canceled:
            stopped.set()

    def cancel(_):
        raise Canceled

    with pytest.raises(Canceled):
        cancelable(work, cancel)
    may_go_on.set()
    assert stopped.wait(10)
    assert cancelable(lambda report: 7, lambda _: None) == 7


def test_an_error_in_a_block_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_blocks(lambda block: [1 / (block.start - 50)], 100, 1, threads=2)
