from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.ndimage import maximum_filter, minimum_filter

from knn_desktop import Dataset, Model, Settings
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.colors import blend, channels
from knn_desktop.figures.export import FORMATS
from knn_desktop.figures.export.regions import TOLERANCE, corners
from knn_desktop.figures.layers.map import REGION_TINT
from knn_desktop.project import Layers, Project, View
from tests.figures.export.reading_back import exported, fish, images, inside_frame, pixels, project_of, texts

BARE = Layers(borders=False)
GRID = [(n % 7, n // 7) for n in range(14)]


def tints_of(project, names):
    return blend(255.0, channels([project.styles[name].color for name in names]), REGION_TINT)


def predictions(project, x, y):
    model = Model(project.data, project.settings)
    queries = np.stack(np.meshgrid(x, y), -1)
    return model.classify(queries.reshape(-1, 2))[0].reshape(queries.shape[:2]), model.class_names


def clear_of_marks(project, x, y, reach=10):
    """The tip of a star, with its white edge, is 9.3 pixels from its row at this size."""
    clear = np.ones((len(y), len(x)), bool)
    for at_x, at_y in zip(*(column.values for column in project.data.attributes), strict=True):
        clear &= np.hypot((x - at_x) / (x[1] - x[0]), ((y - at_y) / (y[1] - y[0]))[:, None]) > reach
    return clear


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    "project",
    [
        fish(layers=BARE),
        project_of([(0, 0), (4, 0), (0, 3)], [-5, 70, 8], layers=BARE),
        project_of(GRID, [f"c{n * 5 % 14}" for n in range(14)], layers=BARE),
        project_of([(0, 0), (1, 1)], "aa"),
    ],
    ids=["fish", "odd labels", "many classes", "one class"],
)
def test_regions_have_the_predicted_color_with_no_seam_and_no_third_color(project, kind):
    image, x, y = inside_frame(project, kind)
    winners, names = predictions(project, x, y)
    tints, clear = tints_of(project, names), clear_of_marks(project, x, y)
    low, high = minimum_filter(winners, 5), maximum_filter(winners, 5)
    assert np.abs(image - tints[winners])[clear & (low == high)].max() <= 1.5

    # Along a border between two classes, a pixel is a mix of their colors and of nothing else.
    nearby = sum(maximum_filter(winners == n, 9).astype(int) for n in range(len(names)))
    border = clear & (low != high) & (nearby == 2)
    start, way = tints[low[border]], tints[high[border]] - tints[low[border]]
    amount = (((image[border] - start) * way).sum(1) / (way**2).sum(1)).clip(0, 1)
    assert np.abs(image[border] - start - amount[:, None] * way).max(initial=0) <= 3
    assert border.any() == (len(names) > 1)


def test_a_png_without_borders_holds_only_the_class_colors_between_its_marks():
    project = project_of(GRID, range(14), layers=BARE)
    image, x, y = inside_frame(project, "png")
    assert len(np.unique(image[clear_of_marks(project, x, y)], axis=0)) == 14


@pytest.mark.parametrize("kind", FORMATS)
def test_each_mark_has_its_class_color_and_lies_at_its_row(kind):
    project = project_of([(0, 0), (4, 0), (0, 3)], [-5, 70, 8])
    image, x, y = inside_frame(project, kind)
    for (at_x, at_y), name in zip([(0, 0), (4, 0), (0, 3)], ["-5", "70", "8"], strict=True):
        found = image[np.abs(y - at_y).argmin(), np.abs(x - at_x).argmin()]
        assert np.abs(found - channels([project.styles[name].color])).max() <= 2


def test_a_class_without_a_region_keeps_its_entry_and_shifts_no_color():
    points = [(n, 0) for n in range(5)] + [(n, 6) for n in range(5)] + [(2, 2.5)]
    project = project_of(points, "aaaaacccccb", k=5)
    image, _, _ = inside_frame(project, "png")
    assert np.abs(image[[-1, 0], 0] - tints_of(project, "ac")).max() <= 1
    assert {"a", "b", "c"} <= set(texts(exported(project, "svg")))


@pytest.mark.parametrize("kind", FORMATS)
def test_hundreds_of_classes_are_one_image_in_their_own_colors(kind):
    project = project_of([(n % 15, n // 15) for n in range(210)], [f"c{n}" for n in range(210)])
    project = replace(project, view=View((2, 6), (3, 6)))
    image, x, y = inside_frame(project, kind)
    winners, names = predictions(project, x, y)
    is_inner = clear_of_marks(project, x, y) & (minimum_filter(winners, 9) == maximum_filter(winners, 9))
    assert np.abs(image - tints_of(project, names)[winners])[is_inner].max() <= 1.5
    assert images(exported(project, "svg")) == 1


def test_only_shading_and_clouds_are_images():
    points = np.random.default_rng(0).normal(size=(3000, 2))
    values = Project.of(Dataset.from_arrays(points[:50], points[:50, 0]))
    assert images(exported(fish(layers=Layers(voronoi=True), probe=(50, 60)), "svg")) == 0
    assert images(exported(fish(layers=Layers(confidence=True)), "svg")) == 1
    assert images(exported(project_of(points, points[:, 0] > 0, k=9), "svg")) == 1
    assert images(exported(values, "svg", legend="none")) == 1
    assert "target" in texts(exported(values, "svg"))


@pytest.mark.parametrize("kind", FORMATS)
def test_shading_is_deeper_where_the_vote_is_surer(kind):
    project = project_of(
        [(0, 0), (0, 1), (0, 2), (9, 8), (9, 9)], "aaabb", k=3, layers=Layers(confidence=True)
    )
    image, _, _ = inside_frame(project, kind)
    full = blend(255.0, channels([project.styles["a"].color])[0], 0.42)
    assert np.abs(image[-1, 0] - full).max() <= 2
    assert image[0, -1].sum() > blend(255.0, channels([project.styles["b"].color]), 0.25).sum()


def test_voronoi_edges_lie_midway_between_rows():
    project = project_of([(0, 0), (4, 0)], "aa", layers=Layers(False, False, voronoi=True))
    image, x, _ = inside_frame(project, "png")
    assert x[image[0].sum(1).argmin()] == pytest.approx(2, abs=0.02)


def test_the_curve_of_one_attribute_passes_through_the_prediction():
    data = Dataset.from_arrays([0.0, 2, 8, 10], [1.0, 3, 7, 9])
    image, x, y = inside_frame(Project.of(data, Settings(k=2)), "png")
    assert y[image[:, np.abs(x - 1).argmin()].sum(1).argmin()] == pytest.approx(2, abs=0.06)


def test_rows_outside_the_view_stay_out_of_the_file():
    near = exported(fish(view=View((0, 1), (0, 1))), "svg", legend="none")
    assert exported(fish(), "svg", legend="none").count(b"<use") - near.count(b"<use") > 50


@pytest.mark.parametrize("layers", [Layers(), Layers(confidence=True, voronoi=True)])
def test_grayscale_has_no_color_and_hatches_the_regions(layers):
    project = fish(layers=layers, probe=(50, 60))
    assert np.ptp(pixels(exported(project, "png", grayscale=True)), axis=2).max() == 0
    assert exported(project, "svg", grayscale=True).count(b"<pattern") >= 2


def test_the_svg_of_300_noisy_rows_stays_small():
    rng = np.random.default_rng(0)
    project = project_of(rng.random((300, 2)), rng.integers(0, 3, 300), k=5)
    assert len(exported(replace(project, probe=(0.5, 0.5)), "svg", FigureOptions())) < 500_000


def test_simplified_outlines_stay_within_the_tolerance():
    points = np.random.default_rng(0).choice([-0.5, 0.5, 0.5], (600, 2)).cumsum(0)
    starts = np.isin(np.arange(600), [0, 250])
    kept = np.flatnonzero(corners(points, starts, np.zeros(600, bool)))
    assert {0, 249, 250, 599} <= set(kept) and len(kept) < 200
    for start, stop in pairwise(kept):
        chord = np.linspace(points[start], points[stop], 500)
        assert np.linalg.norm(points[start:stop, None] - chord, axis=2).min(1).max() <= TOLERANCE + 0.02
