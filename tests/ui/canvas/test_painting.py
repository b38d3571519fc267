import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter

from knn_desktop.figures.drawing import MARK_SIZE, Line, Marks, Symbol
from knn_desktop.project import View
from knn_desktop.ui.widgets.painting import ScreenFrame, paint_drawing
from knn_desktop.ui.widgets.theme import LIGHT


def ink_of(part, density=1):
    """How dark each device pixel is, in a view of 200 × 100 units and as many points."""
    frame = ScreenFrame(View((0, 200), (0, 100)), 200, 100, density)
    image = QImage(*frame.pixels[::-1], QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(density)
    image.fill("white")
    with QPainter(image) as painter:
        paint_drawing(painter, (part,), frame, LIGHT)
    return 1 - np.array(image.constBits()).reshape(*frame.pixels, 4)[..., 0] / 255


@pytest.mark.parametrize("density", [1, 1.25, 2])
def test_a_mark_has_its_size_and_lies_within_half_a_device_pixel_of_its_row(qapp, density):
    ink = ink_of(Marks.alike(np.array([60.4]), np.array([29.6]), Symbol("circle", "#000000")), density)
    center = [np.average(along + 0.5, weights=ink) for along in np.indices(ink.shape)]
    assert center == pytest.approx([70.4 * density, 60.4 * density], abs=0.5)
    assert ink.sum() / density**2 == pytest.approx(np.pi * (MARK_SIZE / 2) ** 2, rel=0.1)


@pytest.mark.parametrize("opacity", [1, 0.5])
@pytest.mark.parametrize("points", [2, 51, 400])
def test_a_long_line_is_even_from_end_to_end(qapp, points, opacity):
    line = Line(np.linspace((0, 50), (200, 50), points), "#000000", 2, opacity=opacity)
    assert ink_of(line).sum(0) == pytest.approx(2 * opacity, abs=0.05)


def test_many_marks_are_painted_anew_for_another_frame(qapp):
    marks = Marks.alike(np.full(600, 60.0), np.full(600, 30.0), Symbol("circle", "#000000"))
    for density in (1, 1, 2, 1):
        ink = ink_of(marks, density)
        center = [np.average(along + 0.5, weights=ink) for along in np.indices(ink.shape)]
        assert center == pytest.approx([70 * density, 60 * density], abs=0.6)
