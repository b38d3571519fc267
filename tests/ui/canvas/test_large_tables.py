import threading
from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Model
from knn_desktop.document.derived import analysis
from knn_desktop.document.edits import rows
from knn_desktop.engine.projection import Axes
from knn_desktop.figures.drawing import MOST_SYMBOLS
from knn_desktop.figures.layers.queries import QueryPredictions
from knn_desktop.project import Project
from knn_desktop.ui.canvas import live_map


@pytest.fixture
def large(user):
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(size=(2 * MOST_SYMBOLS, 2)), [(6, 6)]])
    return Project(
        Dataset.from_arrays(points, points[:, 0] + rng.normal(size=len(points)) > 0), axes=Axes("column 1")
    )


def test_a_cloud_shows_each_row_in_its_color(user, large):
    user.open(large)
    assert user.color_at((6, 6)) == large.styles["True"].color


def test_the_score_is_an_estimate_first_and_then_the_whole(user, large):
    texts = []
    user.document.analysis.scores_changed.connect(lambda: texts.append(user.window.status.summary.text()))
    user.open(large)
    assert "(estimate, " in texts[-2]
    assert f" {Model(large.data).leave_one_out()[0]:.0%} right with each row left out · " in texts[-1]


def test_a_drag_is_sketched_while_the_model_trails_and_still_lands(user, large, monkeypatch):
    user.open(large)
    gate, fitted = threading.Event(), analysis.FittedProject
    monkeypatch.setattr(analysis, "FittedProject", lambda *parts: gate.wait(30) and fitted(*parts))
    path = [user.spot(at) for at in ((6, 6), (5, 6), (4, 5), (3, 5))]
    user.drag(*path, release=False)
    sketch = user.canvas.pointer_marks[-1]
    user.release(path[-1])
    gate.set()
    user.wait()
    assert (*sketch.x, *sketch.y) == pytest.approx((3, 5), abs=0.05)
    assert (user.canvas.picture.projection.x[-1], user.canvas.picture.projection.y[-1]) == (
        *sketch.x,
        *sketch.y,
    )
    assert user.document.history.count() == 1


def test_a_slow_map_comes_coarse_then_medium_then_exact(user, monkeypatch):
    gate, render, shown = threading.Event(), live_map.render, []

    def slowly(request, coarseness, progress):
        while coarseness < live_map.COARSEST and not gate.wait(0.005):
            progress(0)
        return replace(render(request, coarseness, progress), seconds=2)

    def look():
        shown.append(user.canvas.live_map.picture.coarseness)
        gate.set()

    monkeypatch.setattr(live_map, "render", slowly)
    user.canvas.live_map._exact_seconds = 2
    user.canvas.live_map.changed.connect(look)
    user.document.change_settings("Change k", k=9)
    user.wait()
    assert shown == [live_map.COARSEST, live_map.MEDIUM, 1]


def test_rows_can_be_dragged_while_the_scene_lacks_one_of_them(user, large, monkeypatch):
    user.open(large)
    document, gate, fitted = user.document, threading.Event(), analysis.FittedProject
    monkeypatch.setattr(analysis, "FittedProject", lambda *parts: gate.wait(30) and fitted(*parts))
    path, last = [user.spot(at) for at in ((6, 6), (5, 6), (4, 6))], len(large.data) - 1
    new = rows.add_rows(document, {"column 1": np.ones(1), "column 2": np.ones(1)})
    document.select(np.array([0, last, *new]))
    user.drag(*path)
    gate.set()
    user.wait()
    assert document.data["column 1"].values[last:] == pytest.approx([4, 1], abs=0.05)


def test_canceled_predictions_leave_no_stale_ones(user, monkeypatch):
    def endless(model, queries, progress):
        while not threading.Event().wait(0.002):
            progress(0)

    document = user.document
    user.open(replace(document.project, queries=document.data.take(slice(3))))
    assert document.analysis.queries.marks
    monkeypatch.setattr(QueryPredictions, "of", endless)
    document.change_settings("Change k", k=1)
    user.look()
    user.click_on(user.window.status.cancel)
    user.wait()
    assert (document.analysis.queries.predictions, document.analysis.queries.marks) == (None, ())
