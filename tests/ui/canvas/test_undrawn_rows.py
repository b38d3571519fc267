"""Rows that lack both axes, and metrics that the axes cannot show."""

import numpy as np
import pytest

from knn_desktop import Dataset, Settings
from knn_desktop.engine.maps.exact import exact_map
from knn_desktop.engine.maps.grid import Grid
from knn_desktop.engine.projection import Axes
from knn_desktop.figures.drawing import Marks
from knn_desktop.project import Project


@pytest.fixture
def birds(user):
    """The last two have only a mass."""
    rng = np.random.default_rng(0)
    table = np.vstack([rng.normal(size=(40, 3)), [[np.nan, np.nan, 5], [np.nan, np.nan, 6]]])
    data = Dataset.from_arrays(table, ["adelie"] * 40 + ["gentoo"] * 2, ["bill", "wing", "mass"])
    user.open(Project(data, Settings(1), Axes("bill", "wing")))
    return table


def test_rows_that_lack_both_axes_make_no_island_and_are_counted_but_not_drawn(user, birds):
    scene = user.canvas.picture
    assert not exact_map(scene.projection.map_model, Grid((-1, 1), (-1, 1), (80, 80))).any()
    assert sum(len(marks.x) for marks in scene.rows if isinstance(marks, Marks)) == 40
    assert "2 not drawn: no axis value" in dict(scene.legend)


def test_such_a_row_cannot_be_clicked_but_still_votes_by_its_other_attributes(user, birds):
    user.press("S")
    user.click(tuple(np.nanmean(birds[:, :2], 0)))
    assert not {40, 41} & set(user.document.selection.tolist())
    user.document.select(np.array([40]))
    user.wait()
    assert user.document.analysis.case.vote.rows.tolist() == [41]
    assert not [line for line in user.canvas.picture.under if line.dashed]


@pytest.mark.parametrize("metric", ["cosine", "hamming", "matching", "jaccard"])
def test_on_components_these_metrics_offer_a_rows_own_vote_and_no_map(user, window, metric):
    counts = [[5.0, 0, 3, 2], [3, 0, 2, 1], [20, 0, 12, 8], [0, 2, 0, 0]]
    user.open(Project(Dataset.from_arrays(counts, list("aaab")), Settings(1, metric, scaling="none")))
    projection = user.canvas.picture.projection
    user.point_at((projection.x.mean(), projection.y.mean()))
    user.wait()
    assert user.canvas.picture.map is None and not len(user.document.analysis.vote or ())
    assert window.right.vote.sentence.text() == "Click a row to see the vote."
    user.press("P")
    user.click((projection.x[2], projection.y[2]))
    user.wait()
    vote = user.document.analysis.case.vote
    assert vote.distances.tolist() == projection.model.distances()[2, vote.rows].tolist()
