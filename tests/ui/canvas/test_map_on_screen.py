import numpy as np
import pytest
from PySide6.QtGui import QImage

from knn_desktop import Dataset, Model, Settings
from knn_desktop.figures.colors import blend, channels, packed
from knn_desktop.figures.layers.map import REGION_TINT
from knn_desktop.project import Layers, Project
from knn_desktop.ui.widgets import theme


def open_points(user, points, classes, **settings):
    user.open(Project.of(Dataset.from_arrays(points, classes), Settings(scaling="none", **settings)))


def region_colors(user, names):
    colors = channels([user.document.project.styles[str(name)].color for name in names])
    return packed(blend(channels([theme.current().paper]), colors, REGION_TINT))


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width()).copy()


def on_screen(user):
    return pixels(user.canvas.viewport().grab(user.canvas.area.geometry().toRect()).toImage())


@pytest.mark.parametrize("metric", ["Euclidean", "Manhattan", "Chebyshev", "Cosine"])
def test_every_pixel_on_screen_has_the_color_that_predict_gives(user, window, metric):
    user.choose(window.right.settings.fields["metric"], metric)
    user.choose(window.right.settings.fields["weighting"], "1 / distance")
    for layer in ("borders", "probe"):
        user.toggle_layer(layer)
    user.wait()
    frame, model = user.canvas.frame, Model(user.document.data, user.document.project.settings)
    top, left = np.indices(frame.pixels)[:, ::3, ::3].reshape(2, -1)
    winners, _ = model.classify(np.column_stack(frame.to_plane(left + 0.5, top + 0.5)))
    projection = user.canvas.picture.projection
    marks = np.column_stack(frame.to_screen(projection.x, projection.y))
    clear = (np.abs(np.column_stack([left, top])[:, None] - marks).max(-1) > 10).all(-1)
    clear &= (left > 1) & (left < frame.width - 2) & (top > 1) & (top < frame.height - 2)  # the frame
    assert model.settings.metric == metric.lower()
    assert (on_screen(user)[top, left] == region_colors(user, model.classes)[winners])[clear].all()


def test_under_each_point_lies_its_own_legend_color(user):
    points, classes = [(0, 0), (4, 0), (0, 3)], [-5, 70, 8]
    open_points(user, points, classes, k=1)
    for (x, y), name, region in zip(points, classes, region_colors(user, classes), strict=True):
        assert user.color_at((x, y)) == user.document.project.styles[str(name)].color
        assert user.color_at((x + 0.15, y)) == f"#{region & 0xFFFFFF:06x}"


def test_fourteen_classes_have_fourteen_regions_and_no_color_between(user):
    open_points(user, np.indices((7, 2)).reshape(2, -1).T * 2.0, list("abcdefghijklmn"), k=1)
    user.document.show(layers=Layers(borders=False))
    user.wait()
    shown = set(np.unique(pixels(user.canvas.live_map.picture.content)))
    assert shown == set(region_colors(user, "abcdefghijklmn"))
    assert len(shown) == 14


def test_a_class_without_a_region_keeps_its_entry_and_shifts_no_color(user, window):
    points = [(x, y) for x in (2, 9) for y in range(2, 7)] + [(2.2, 4.1)]
    open_points(user, points, list("aaaaacccccb"), k=5)
    assert len(window.legend.classes.chips) == 3
    assert user.color_at((8, 4.5)) == f"#{region_colors(user, 'c')[0] & 0xFFFFFF:06x}"
    assert region_colors(user, "b")[0] not in on_screen(user)[:, 500:]


@pytest.mark.parametrize("layer", ["regions", "borders", "confidence", "voronoi", "probe"])
def test_each_layer_changes_the_picture_and_is_no_step(user, window, layer):
    user.rest()
    before = on_screen(user)
    user.toggle_layer(layer)
    user.rest()
    assert (on_screen(user) != before).sum() > 300
    user.toggle_layer(layer)
    user.rest()
    assert (on_screen(user) == before).all()
    assert user.document.history.count() == 0


def test_the_dark_theme_reaches_the_map(user):
    theme.choose("dark")
    user.qtbot.wait(1)
    user.wait()
    assert theme.current() == theme.DARK
    assert user.color_at((15, 40)) == f"#{region_colors(user, ['salmon'])[0] & 0xFFFFFF:06x}"
