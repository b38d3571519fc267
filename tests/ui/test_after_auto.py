"""The window with Auto in force."""

from functools import cache

import numpy as np
import pytest

from knn_desktop import Dataset, Settings, learn
from knn_desktop.engine.distance_terms import majority_size
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.export import render_figure
from knn_desktop.project import Project
from tests.ui.tabs.test_evaluation_and_learning import open_tab

POINTS = np.random.default_rng(0).normal(size=(150, 6))
DATA = Dataset.from_arrays(POINTS, np.where(POINTS[:, 3] + POINTS[:, 1] / 2 > 0.6, "yes", "no"), "abcdef")


@cache
def auto():
    return learn(DATA, "auto")


@pytest.fixture
def improved(clerk):
    clerk.open(Project(DATA, auto()))
    assert clerk.document.project.settings.is_auto
    return clerk


def test_most_of_the_vote_is_more_than_half():
    assert [majority_size(np.array(shares)) for shares in ([0.1, 0.6, 0.3], [0.25] * 4, [1.0])] == [1, 3, 1]


@pytest.mark.parametrize("balance", [False, True])
def test_the_cases_come_heaviest_first_with_the_trends_share(improved, qtbot, balance):
    document = improved.document
    document.change_settings("Balance", balance=balance, k=30)
    row = int(np.abs(POINTS[:, 3] + POINTS[:, 1] / 2 - 0.6).argmin())
    document.select(DATA.ids[[row]])
    tab = open_tab(improved, "Queries")
    qtbot.waitUntil(lambda: "most of the vote" in tab.verdict.text())
    cells, cases = tab.case_cells, tab.case_cells.cases
    assert [cells.heading(col) for col in range(1, 6)] == ["distance", "vote", "trend", "d", "b"]
    assert (np.diff(cases.weights) <= 0).all() and cases.weights.sum() == pytest.approx(1)
    winner = cases.vote.prediction
    of_winner = np.array(DATA.class_names)[DATA.target_column.values[cases.rows].astype(int)] == winner
    assert cases.weights[of_winner].sum() == pytest.approx(
        cases.vote.totals[winner] / sum(cases.vote.totals.values())
    )
    assert float(cells.text(1, 4)) == pytest.approx(POINTS[cases.rows[0], 3], rel=1e-3)
    assert "near by d" in tab.why.text() and "the trend is" in tab.why.text()
    assert cases.working.shares.sum(0) == pytest.approx(1)


@pytest.mark.parametrize("is_auto", [False, True])
def test_what_mattered_is_a_chart_for_any_model_and_exports(user, qtbot, is_auto):
    user.open(Project(DATA, auto() if is_auto else Settings()))
    tab = open_tab(user, "Evaluation")
    page = tab.open("What mattered")
    qtbot.waitUntil(lambda: page.view.chart is not None, timeout=30_000)
    chart = page.view.chart
    assert chart.y_axis.lanes[-2:] == ("b", "d") and chart.x_axis.title.startswith("accuracy lost")
    assert chart.drawing[-2].points[:, 0].max() == pytest.approx(100 * page.harms.value["d"])
    assert b"<svg" in render_figure(tab.pictures()["What mattered"], "svg", FigureOptions()).content
