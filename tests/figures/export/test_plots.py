import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.evaluation.curves import k_curve
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.figures.charts import curve_chart
from knn_desktop.figures.charts.heat_map import HeatMap
from knn_desktop.figures.charts.probabilities import detail_plots
from knn_desktop.figures.colors import channels
from knn_desktop.figures.export import FORMATS, Captioned
from knn_desktop.project import Project
from tests.figures.export.reading_back import exported, fish, frame, images, pixels, project_of, texts

MODEL = Model(fish().data, fish().settings)


def test_the_error_curve_is_shapes_with_its_legend():
    svg = exported(curve_chart(k_curve(MODEL), 5), "svg")
    assert {"training", "leave-one-out", "error (%)"} <= set(texts(svg)) and not images(svg)


def test_the_confusion_matrix_lists_its_counts_row_by_row():
    found = left_out_predictions(MODEL)
    shown = texts(exported(found, "svg", caption=False))
    as_in_the_table = found.confusion[[1, 2, 0]][:, [1, 2, 0]]
    assert [int(text) for text in shown if text.isdigit()] == as_in_the_table.ravel().tolist()
    assert {"actual", "predicted", "sea bass"} <= set(shown)


def test_a_confusion_matrix_of_many_classes_fits_its_figure():
    project = project_of(
        np.random.default_rng(0).random((300, 2)), [f"the class named {n % 150}" for n in range(300)]
    )
    image = pixels(exported(left_out_predictions(Model(project.data)), "png"))
    assert min(image[[0, -1]].min(), image[:, [0, -1]].min()) == 255


@pytest.mark.parametrize("kind", FORMATS)
def test_each_cell_of_a_heat_map_has_the_color_of_its_distance(kind):
    data = Dataset.from_arrays([0.0, 2, 3, 9], list("abab"))
    heat = HeatMap.of(Model(data), Project(data).styles)
    image, (left, top, right, bottom) = pixels(exported(heat, kind), kind), frame(exported(heat, "svg"))
    spots = (np.arange(4) + 0.2) / 4  # clear of the numbers
    rows, columns = (
        (top + spots * (bottom - top)) * image.shape[0],
        (left + spots * (right - left)) * image.shape[1],
    )
    expected = channels(heat.scale.colors)[heat.scale.shades(heat.values)]
    assert np.abs(image[np.ix_(rows.astype(int), columns.astype(int))] - expected).max() <= 2


def test_a_small_heat_map_states_its_distances_and_a_large_one_does_not():
    data = Dataset.from_arrays([0.0, 2, 9], list("aab"))
    heat = HeatMap.of(Model(data, Settings(scaling="none")), Project(data).styles)
    cells = [text for text in texts(exported(heat, "svg")) if text.endswith(".00")]
    assert cells == ["0.00", "2.00", "9.00", "2.00", "0.00", "7.00", "9.00", "7.00", "0.00"]
    assert "0.00" not in texts(exported(HeatMap.of(MODEL, fish().styles), "svg"))


@pytest.mark.parametrize("as_classes", [True, False])
def test_every_plot_prints_in_gray_and_keeps_its_caveat(as_classes):
    points = np.random.default_rng(0).normal(size=(30, 2))
    model = Model(Dataset.from_arrays(points, points[:, 0] > 0 if as_classes else points[:, 0]))
    heat = HeatMap.of(model, Project(model.data).styles)
    for plot in (heat, *detail_plots(left_out_predictions(model)).values()):
        assert np.ptp(pixels(exported(plot, "png", grayscale=True)), axis=2).max() == 0
        caption = " ".join(texts(exported(Captioned(plot, "k = 5", "optimistic"), "svg", caption=False)))
        assert "optimistic" in caption and "k = 5" not in caption
