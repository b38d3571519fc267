import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QObject

from knn_desktop import InputError
from knn_desktop.document.derived.value import Derived


class Squares:
    """A Derived, with a record of what it computed and announced."""

    def __init__(self, jobs, qtbot, **options):
        self.qtbot, self.computed, self.announced, self.gate = qtbot, [], [], threading.Event()
        self.gate.set()
        self.derived = Derived(jobs, "square", lambda: self.announced.append(self.derived.value), **options)

    def request(self, number, **options):
        def work(progress):
            while not self.gate.wait(0.001):
                progress(0)
            if number < 0:
                raise InputError("No negatives.")
            self.computed.append(number)
            return number**2

        return self.derived.request(number, work, **options)

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.derived.is_pending)


@pytest.fixture
def squares(jobs, qtbot):
    return Squares(jobs, qtbot)


def test_quick_work_arrives_within_the_request_and_equal_inputs_are_not_computed_again(squares):
    assert squares.request(3, wait=30)
    assert (squares.derived.value, squares.derived.is_stale) == (9, False)
    assert not squares.request(3, wait=30)
    assert (squares.computed, squares.announced) == ([3], [9])


def test_the_old_value_stays_and_is_stale_until_the_new_one_arrives(squares, qtbot):
    squares.request(2, wait=30)
    squares.gate.clear()
    with qtbot.waitSignal(squares.derived.outdated):
        squares.request(3)
    assert (squares.derived.value, squares.derived.inputs, squares.derived.is_stale) == (4, 2, True)
    squares.gate.set()
    squares.settle()
    assert (squares.derived.value, squares.derived.inputs, squares.derived.is_stale) == (9, 3, False)


@pytest.mark.parametrize(("preemptible", "expected"), [(True, [9]), (False, [1, 9])])
def test_a_running_job_gives_way_to_the_newest_request_if_preemptible(squares, preemptible, expected):
    squares.gate.clear()
    for number in (1, 2, 3):
        squares.request(number, preemptible=preemptible)
    squares.gate.set()
    squares.settle()
    assert squares.announced == expected


def test_a_debounce_starts_anew_with_each_request_and_a_throttle_does_not(squares, qtbot):
    squares.request(1, debounce_ms=1)
    squares.request(2, debounce_ms=60_000)
    qtbot.wait(20)
    assert squares.derived.is_pending and not squares.computed
    squares.derived.cancel()
    squares.request(3, throttle_ms=1)
    squares.request(4, throttle_ms=60_000)
    squares.settle()
    assert squares.computed == [4]


def test_a_refusal_replaces_the_value_until_other_inputs_come(squares):
    squares.request(2, wait=30)
    squares.request(-1, wait=30)
    derived = squares.derived
    assert (derived.value, derived.problem, derived.is_stale) == (None, "No negatives.", False)
    squares.request(2, wait=30)
    assert (derived.value, derived.problem) == (4, "")


def test_a_refusal_that_goes_elsewhere_leaves_the_value(jobs, qtbot):
    messages = []
    squares = Squares(jobs, qtbot, refused=messages.append)
    squares.request(2, wait=30)
    squares.request(-1, wait=30)
    assert (squares.derived.value, messages) == (4, ["No negatives."])


def test_a_hidden_view_computes_nothing_and_catches_up_once_when_shown(jobs, qtbot):
    view = QObject()
    squares = Squares(jobs, qtbot, view=view)
    for number in (1, 2):
        squares.request(number, wait=30)
    assert not squares.derived.is_pending and not squares.computed
    for kind in (QEvent.Type.Show, QEvent.Type.Hide, QEvent.Type.Show):
        QCoreApplication.sendEvent(view, QEvent(kind))
        squares.settle()
    assert squares.computed == [2]


def test_hiding_the_view_stops_the_job_without_a_problem(jobs, qtbot):
    view = QObject()
    view.setProperty("visible", True)
    squares = Squares(jobs, qtbot, view=view, if_canceled="Canceled.")
    squares.gate.clear()
    squares.request(1)
    QCoreApplication.sendEvent(view, QEvent(QEvent.Type.Hide))
    squares.settle()
    assert (squares.announced, squares.derived.problem, squares.derived.is_stale) == ([], "", True)


@pytest.mark.parametrize(("if_canceled", "expected"), [(None, (4, "")), ("Canceled.", (None, "Canceled."))])
def test_what_the_user_cancels_stays_canceled_until_the_inputs_change(jobs, qtbot, if_canceled, expected):
    squares = Squares(jobs, qtbot, if_canceled=if_canceled)
    squares.request(2, wait=30)
    squares.gate.clear()
    squares.request(3, title="Squaring")
    jobs.cancel("square")
    squares.settle()
    assert not squares.request(3)
    assert (squares.derived.value, squares.derived.problem) == expected


def test_clearing_announces_only_a_change_and_lets_the_same_request_run_again(squares):
    squares.derived.clear()
    squares.request(2, wait=30)
    squares.derived.clear()
    squares.derived.clear()
    squares.request(2, wait=30)
    assert squares.announced == [4, None, 4]
