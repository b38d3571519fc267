import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from knn_desktop import Dataset, Settings
from knn_desktop.project import Project
from tests.ui.user import RIGHT

EMPTY_SPOT = (20, 70)


def points(user):
    data = user.document.data
    return np.column_stack([column.values for column in data.attributes])


def labels(user):
    return user.document.data.target_column.texts()


def box(x0, x1, y0, y1):
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def test_a_click_adds_a_point_of_the_class_picked_by_key(user):
    view = user.canvas.frame.view
    user.press("3")
    user.click(EMPTY_SPOT)
    user.wait()
    assert points(user)[60] == pytest.approx(EMPTY_SPOT, abs=0.15)
    assert labels(user)[60] == "eel"
    assert user.color_at(EMPTY_SPOT) == user.document.project.styles["eel"].color
    assert user.canvas.frame.view == view
    assert user.window.status.summary.text().startswith("61 rows")


def test_a_drag_moves_a_point_and_is_one_step(user):
    before = points(user)
    user.drag(before[0], (25, 60), (22, 66), EMPTY_SPOT)
    assert points(user)[0] == pytest.approx(EMPTY_SPOT, abs=0.25)
    assert (points(user)[1:] == before[1:]).all()
    user.press("Ctrl+Z")
    assert (points(user) == before).all()
    user.press("Ctrl+Shift+Z")
    assert points(user)[0] == pytest.approx(EMPTY_SPOT, abs=0.25)


def test_escape_abandons_a_drag(user):
    before = points(user)
    user.drag(before[0], (25, 60), EMPTY_SPOT, release=False)
    user.press("Esc")
    user.release(EMPTY_SPOT)
    assert (points(user) == before).all()
    assert not user.document.history.canUndo()


def test_a_right_click_or_delete_removes_a_point(user):
    before = points(user)
    user.click(before[0], RIGHT)
    user.wait()
    user.click(before[1])
    user.press("Del")
    assert (points(user) == before[2:]).all()


def test_a_lasso_selects_rows_to_move_relabel_and_delete(user):
    before = points(user)
    inside = (before[:, 0] > 10) & (before[:, 0] < 30) & (before[:, 1] > 33) & (before[:, 1] < 62)
    user.press("S")
    user.drag(*box(10, 30, 33, 62))
    assert user.document.selection.tolist() == np.flatnonzero(inside).tolist()
    grabbed = before[inside][0]
    user.drag(grabbed, grabbed + 3, grabbed + np.array([0, 10]))
    assert points(user) - before == pytest.approx(inside[:, None] * [0, 10], abs=0.25)
    user.press("2")
    assert set(np.array(labels(user))[inside]) == {"sea bass"}
    user.press("Del")
    assert (points(user) == before[~inside]).all()
    assert user.document.history.count() == 3


def test_a_fast_stroke_erases_all_that_it_passes(user):
    user.press("E")
    user.drag((10, 50), (85, 50))
    assert 0 < len(points(user)) < 60
    assert np.abs(points(user)[:, 1] - 50).min() > 2.5
    user.press("Ctrl+Z")
    assert len(points(user)) == 60


def test_a_long_spray_on_a_large_table_stops_at_the_release(user, qtbot):
    rng = np.random.default_rng(0)
    user.open(Project.of(Dataset.from_arrays(rng.random((5000, 2)), rng.integers(2, size=5000))))
    user.press("B")
    user.drag(*((0.5 + 0.3 * np.cos(turn), 0.5 + 0.3 * np.sin(turn)) for turn in np.linspace(0, 6, 200)))
    at_release = len(user.document.data)
    qtbot.wait(200)
    user.wait()
    assert len(user.document.data) == at_release > 5050
    assert user.document.history.count() == 1
    assert user.canvas.live_map.picture.request.layer.model.data is user.document.data


def test_clear_removes_hidden_points_and_undo_brings_them_back(user):
    user.open(Project.of(Dataset.from_arrays([[0.5, 0.5], [40, -7]], ["a", "b"]), Settings(scaling="none")))
    before = points(user)
    user.scroll((0.5, 0.5), 12)
    assert user.canvas.frame.view.x[1] < 40
    user.press("Ctrl+Shift+Del")
    user.wait()
    assert len(user.document.data) == 0
    assert user.canvas.notice.startswith("Click anywhere")
    user.press("Ctrl+Z")
    assert points(user).tobytes() == before.tobytes()


def test_a_blank_canvas_takes_its_first_point(user):
    user.press("Ctrl+N")
    user.wait()
    user.click((50, 50))
    user.wait()
    user.point_at((70, 70))
    user.wait()
    assert user.window.right.vote.sentence.text() == "1 A ⇒ A"


def test_panning_and_zooming_hold_the_spot_under_the_pointer_and_fit_comes_back(user):
    fitted, start = user.canvas.frame.view, user.spot(EMPTY_SPOT)
    user.drag(start, start + QPoint(50, 0), start + QPoint(200, 40))
    assert user.spot(EMPTY_SPOT) == start + QPoint(200, 40)
    user.scroll(EMPTY_SPOT, 3)
    assert (user.spot(EMPTY_SPOT) - start - QPoint(200, 40)).manhattanLength() <= 2
    assert np.ptp(user.canvas.frame.view.y) == pytest.approx(np.ptp(fitted.y) / 1.25**3)
    user.press("F")
    assert user.canvas.frame.view == fitted
    assert (len(user.document.data), user.document.history.count()) == (60, 0)


@pytest.mark.parametrize("notches", [-200, 200])
def test_zooming_without_end_still_gives_a_map(user, notches):
    for _ in range(8):
        user.scroll((54, 60), notches // 2)
    user.wait()
    assert 0 < np.ptp(user.canvas.frame.view.x) < 1e101
    assert user.canvas.live_map.is_exact


def test_shift_click_stacks_a_point_and_the_stack_shows_its_count(user):
    user.click(EMPTY_SPOT)
    user.wait()
    user.click(EMPTY_SPOT, modifier=Qt.KeyboardModifier.ShiftModifier)
    user.wait()
    assert user.canvas.picture.rows[1].texts == ("2",)


def test_the_keyboard_alone_adds_and_moves_a_point(user):
    user.press("Shift+Left", "Shift+Left", "Shift+Left", "Shift+Left", "Shift+Left", "Shift+Up", "Return")
    user.wait()
    added = points(user)[60]
    assert added == pytest.approx(user.document.project.probe, abs=0.1)
    user.press("S", "Return", "Right")
    assert points(user)[60, 0] > added[0]
    assert points(user)[60, 1] == added[1]
