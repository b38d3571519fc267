import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.data.column import parse_date
from knn_desktop.engine.data.log_scale import LogScale
from knn_desktop.engine.projection import Axes, Projection
from knn_desktop.figures.axis import Axis, fitted_view
from knn_desktop.project import View


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (-0.25, 0.45, ["−0.2", "0.0", "0.2", "0.4"]),
        (2500, 6400, ["3000", "4000", "5000", "6000"]),
        (1.7e9, 1.7e9 + 9, ["1700000000", "1700000005"]),
        (0, 9e-12, ["0", "5e−12"]),
    ],
)
def test_ticks_are_round_and_tell_their_positions_apart(low, high, labels):
    assert [label for _, label in Axis("x").ticks(low, high, 4)] == labels


def test_dates_tick_on_the_calendar():
    ticks = Axis("when", kind="date").ticks(parse_date("2030-11-20"), parse_date("2031-02-10"), 6)
    assert ticks == [(parse_date(f"{month}-01"), month) for month in ("2030-12", "2031-01", "2031-02")]


def fitted(scaling):
    points = np.random.default_rng(0).normal(size=(50, 2)) * (1, 1000)
    return points, fitted_view(
        Projection(Model(Dataset.from_arrays(points), Settings(scaling=scaling)), Axes("column 1"))
    )


def test_a_fit_makes_equal_distances_look_equal():
    points, view = fitted("zscore")
    shown = view.filling(800, 500)
    across, up = 800 * points[:, 0].std() / np.ptp(shown.x), 500 * points[:, 1].std() / np.ptp(shown.y)
    assert across == pytest.approx(up)
    assert (points > (shown.x[0], shown.y[0])).all()
    assert (points < (shown.x[1], shown.y[1])).all()


def test_unscaled_units_stay_equal_however_long_the_data_and_only_the_short_axis_is_padded():
    view = fitted("none")[1]
    shown = view.filling(*view.size_in(800, 500))
    assert view.size_in(800, 500) == (125, 500) and shown.y == pytest.approx(view.y)
    assert np.ptp(shown.x) / 125 == pytest.approx(np.ptp(shown.y) / 500)


def test_a_sliver_that_a_weight_makes_is_stretched():
    data = Dataset.from_arrays(np.random.default_rng(0).normal(size=(50, 2)), names=["a", "b"])
    model = Model(data, Settings(scaling="none", weights={"a": 1e4}))
    assert fitted_view(Projection(model, Axes("a", "b"))).size_in(800, 500) == (800, 500)


@pytest.mark.parametrize(
    ("top", "room", "plot"),
    [(2, (800, 500), (250, 500)), (1, (1400, 150), (150, 150)), (0.2, (800, 500), (800, 160))],
)
def test_the_plot_takes_the_shape_of_its_view_in_any_room(top, room, plot):
    view = View((0, 1), (0, top), 1)
    assert view.size_in(*room) == plot and view.filling(*plot) == view


@pytest.mark.parametrize("most", [2, 3, 4])
def test_a_short_axis_has_two_ticks_to_give_its_scale(most):
    for low, length in np.random.default_rng(0).uniform((-9, 0.1), (9, 20), (300, 2)):
        assert 2 <= len(Axis("y").ticks(low, low + length, most)) <= most + 1


def test_a_short_axis_does_not_skip_zero():
    assert [label for _, label in Axis("y").ticks(-2.6, 4.6, 2)] == ["0", "4"]


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (4.05, 5.9, ["20000", "50000", "100000", "200000", "500000"]),
        (-4, 3, ["−1000", "−100", "−10", "0", "10", "100", "1000"]),
        (2.1, 2.3, ["130", "140", "150", "160", "170", "180", "190"]),
    ],
)
def test_a_logarithmic_axis_ticks_round_values_where_they_lie(low, high, labels):
    axis = Axis("x", log=LogScale(1))
    positions, found = zip(*axis.ticks(low, high, 10), strict=True)
    assert list(found) == labels
    assert axis.log.values(positions).tolist() == [float(label.replace("−", "-")) for label in labels]
    assert axis.spell(np.log10(221.309), 0.002) == "221"


def test_a_views_shape_is_a_plain_float_since_qt_refuses_numpys_bool():
    edges = tuple(np.array([-0.5, 1.5]))
    assert type(View(edges, edges, np.float64(1)).shape) is float
