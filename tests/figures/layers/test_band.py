from dataclasses import replace

import numpy as np

from knn_desktop import Dataset, Model, Settings
from knn_desktop.figures.drawing import Labels, Line
from knn_desktop.figures.scene import Scene
from knn_desktop.project import Layers, Project


def curve(rows):
    x = np.linspace(0, 5, rows)
    return Dataset.from_arrays(x, np.exp(x + np.random.default_rng(0).normal(0, 0.2, rows)))


def bands(project):
    return [part.points for part in Scene.of(project).under if isinstance(part, Line) and part.filled]


def test_the_band_is_the_interval_along_the_rows_in_the_coordinates_of_the_axis():
    data, settings = curve(400).with_logs(["target"]), Settings(interval=0.8)
    (outline,) = bands(Project.of(data, settings))
    along, back = np.split(outline, 2)
    lower, upper = Model(data, settings).intervals(along[:, 0])
    assert along[[0, -1], 0].tolist() == [0, 5]
    np.testing.assert_allclose(
        data["target"].cells_at(np.array([along[:, 1], back[::-1, 1]])), [lower, upper]
    )


def test_there_is_no_band_with_too_few_rows_or_with_its_layer_off():
    assert not bands(Project.of(curve(8))) and not bands(replace(Project.of(curve(50)), layers=Layers()))


def test_the_bands_tag_stands_above_every_row_near_it():
    x = np.linspace(0, 5, 200)
    y = np.random.default_rng(0).normal(size=200)
    (tag,) = (
        part for part in Scene.of(Project.of(Dataset.from_arrays(x, y))).under if isinstance(part, Labels)
    )
    assert tag.y[0] >= y[np.abs(x - tag.x[0]) < 0.4].max()
