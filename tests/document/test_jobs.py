import threading

import pytest

from knn_desktop import InputError


def until(gate, result):
    def work(progress):
        while not gate.wait(0.001):
            progress(0.5)
        return result

    return work


def test_a_newer_job_cancels_the_older_and_only_the_newest_waits(jobs, qtbot):
    results, gate = [], threading.Event()
    jobs.start("key", until(threading.Event(), "first"), results.append)
    jobs.start("key", until(gate, "second"), results.append)
    jobs.start("key", until(gate, "third"), results.append)
    gate.set()
    qtbot.waitUntil(lambda: not jobs.is_busy())
    assert results == ["third"]


def test_a_job_that_is_not_preemptible_finishes_first(jobs, qtbot):
    results, gate = [], threading.Event()
    jobs.start("key", until(gate, "first"), results.append, preemptible=False)
    jobs.start("key", until(gate, "second"), results.append)
    gate.set()
    qtbot.waitUntil(lambda: not jobs.is_busy())
    assert results == ["first", "second"]


def test_a_quick_job_is_delivered_once_and_at_once(jobs, qtbot):
    results = []
    jobs.start("key", lambda progress: 7, results.append, wait=30)
    assert results == [7]
    qtbot.wait(10)
    assert results == [7]


def test_a_canceled_job_delivers_nothing(jobs, qtbot):
    results = []
    jobs.start("key", until(threading.Event(), "never"), results.append, title="Waiting")
    assert jobs.shown.title == "Waiting"
    jobs.cancel("key")
    qtbot.waitUntil(lambda: not jobs.is_busy())
    assert (results, jobs.shown) == ([], None)


def test_a_refusal_becomes_a_message(jobs, qtbot):
    def refuse(progress):
        raise InputError("No.")

    with qtbot.waitSignal(jobs.refused) as signal:
        jobs.start("key", refuse, pytest.fail)
    assert signal.args == ["No."]


def test_a_key_that_was_slow_is_not_waited_for_again(jobs, qtbot):
    results, started = [], threading.Event()
    jobs.start("key", lambda progress: threading.Event().wait(0.02), results.append)
    qtbot.waitUntil(lambda: not jobs.is_busy())
    jobs.start("key", lambda progress: started.set(), results.append, wait=0.01)
    assert jobs.is_busy("key")
    assert not started.is_set()
    qtbot.waitUntil(lambda: len(results) == 2)
