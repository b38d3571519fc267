"""The plot's shape, its key and its labels."""

from dataclasses import fields

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage, qGray

from knn_desktop import Dataset, Settings
from knn_desktop.engine.runtime.progress import no_progress
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.export import export_figure
from knn_desktop.figures.layers.rows import row_marks
from knn_desktop.project import Layers, Project
from knn_desktop.ui.canvas.live_map import render
from knn_desktop.ui.widgets.theme import DARK, LIGHT
from tests.ui.canvas.test_map_on_screen import pixels


def key_of(window):
    return [name for name, _ in window.panels.key.entries]


@pytest.mark.parametrize("size", [(60, 70), (100, 20), (20, 60)])
def test_the_rows_fill_the_plot_at_equal_units_whatever_tab_is_open(user, window, size):
    points = np.random.default_rng(0).random((30, 2)) * size
    user.open(Project.of(Dataset.from_arrays(points, np.arange(30) % 2), Settings(scaling="none")))
    for keys in ((), ("Ctrl+1",), ("Ctrl+3",)):
        user.press(*keys)
        user.qtbot.wait(1)
        frame, drawn = user.canvas.frame, user.canvas.picture.projection
        left, top = frame.to_screen(drawn.x, drawn.y)
        assert min(np.ptp(left) / frame.width, np.ptp(top) / frame.height) > 0.85
        assert frame.unit[0] == pytest.approx(frame.unit[1])
        assert not window.panels.key.geometry().intersects(user.canvas.geometry())


@pytest.mark.parametrize("keys", [(), ("F",)])
def test_the_ball_is_a_circle_on_a_blank_canvas(user, keys):
    user.press("Ctrl+N", *keys)
    for at in ((30, 40), (70, 60)):
        user.click(at)
    for more in ((), ("F",)):
        user.press(*more)
        user.document.show(probe=(45, 52), pinned=True)
        user.wait()
        left, top = user.canvas.frame.to_screen(*user.canvas.picture.under[0].points.T)
        assert np.ptp(left) == pytest.approx(np.ptp(top), rel=1e-3)


def test_lines_are_smoothed_at_rest_and_the_regions_keep_their_colors(user):
    live = user.canvas.live_map
    user.document.show(layers=Layers(voronoi=True))
    user.canvas.viewport().repaint()
    user.qtbot.waitUntil(lambda: live.is_final, timeout=60_000)
    exact = pixels(render(live.picture.request, 1, no_progress).content)
    smooth = pixels(render(live.picture.request, 1 / 3, no_progress).content)
    assert len(np.unique(smooth)) > 5 * len(np.unique(exact)) and (smooth == exact).mean() > 0.85
    assert live.picture.coarseness < 1 and pixels(live.picture.content).shape == exact.shape


def test_every_layer_adds_to_the_key_and_pointing_does_not(user, window):
    for layer in (
        "regions",
        "borders",
        "confidence",
        "voronoi",
        "probe",
        "mistakes",
        "centroids",
        "resamples",
    ):
        user.document.show(layers=Layers(**{field.name: field.name == layer for field in fields(Layers)}))
        user.wait()
        assert key_of(window), layer
    user.document.show(layers=Layers(), probe=None, pinned=False)
    user.wait()
    before = key_of(window)
    user.point_at((40, 50))
    user.wait()
    assert key_of(window) == before and "k-th distance" in before


def test_the_key_to_a_map_of_values_shows_on_both_grounds(user, window):
    points = np.random.default_rng(0).random((30, 2))
    user.open(Project.of(Dataset.from_arrays(points, points.sum(1))))
    contour = QColor(dict(window.panels.key.entries)["contour"].color)
    for ground in (DARK.paper, LIGHT.paper):
        assert abs(qGray(contour.rgb()) - qGray(QColor(ground).rgb())) > 60


def test_the_verdict_stands_at_the_probe_clear_of_its_neighbors(user):
    verdict, frame, drawn = user.canvas.callouts["verdict"], user.canvas.frame, user.canvas.picture.projection
    rows, box = user.document.analysis.vote.rows, verdict.box(user.canvas.frame)
    assert (verdict.title, verdict.detail, verdict.at) == ("sea bass", "3 of 5", (54, 60))
    assert not any(map(box.contains, *frame.to_screen(drawn.x[rows], drawn.y[rows])))


def test_pointing_at_a_mark_names_its_row(user):
    drawn = user.canvas.picture.projection
    user.point_at((drawn.x[58], drawn.y[58]))
    assert (user.canvas.callouts["row"].title, user.canvas.callouts["row"].detail) == ("Row 59", "eel")
    user.point_at((20, 95))
    assert user.canvas.callouts["row"] is None


def test_no_class_of_a_sorted_table_is_always_on_top():
    x, classes = np.arange(200.0), np.arange(200) // 100
    marks = row_marks(x, x, np.zeros(200, bool), (), classes)[0]
    assert 0.4 < marks.which[100:].mean() < 0.6


def test_a_dragged_point_or_probe_stops_at_the_edge_of_the_plot(user):
    edge, drawn = user.canvas.frame.view.x[1], user.canvas.picture.projection
    user.drag((drawn.x[58], drawn.y[58]), (70, 95), (edge + 10, 95))
    user.drag((54, 60), (70, 60), (edge + 10, 60))
    user.wait()
    assert edge - 1 < user.canvas.picture.projection.x[58] < edge + 0.5
    assert edge - 1 < user.document.project.probe[0] < edge + 0.5


def test_an_exported_plot_has_the_shape_of_its_view(user, tmp_path):
    export_figure(
        user.canvas.picture,
        tmp_path / "wide.png",
        FigureOptions(200, 70, dpi=100, legend="none", caption=False),
    )
    red, green, blue = (pixels(QImage(str(tmp_path / "wide.png"))) >> shift & 255 for shift in (16, 8, 0))
    rows, columns = np.nonzero(np.ptp([red, green, blue], axis=0) > 15)
    rows, columns = (np.flatnonzero(np.bincount(each) > 80) for each in (rows, columns))
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(user.canvas.picture.view.shape, abs=0.03)
