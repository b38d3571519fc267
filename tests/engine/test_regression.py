import csv
import json
from itertools import combinations_with_replacement

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings
from knn_desktop.cli import main
from knn_desktop.engine import regression
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.learning.methods import with_local_net
from knn_desktop.engine.search import gaussian_sums

KERNEL = {"k": None, "weighting": "gaussian"}


def by_the_book(points, values, votes, query, degree):
    """Centered terms, weighted least squares, the least-norm solution."""
    center = np.average(points, 0, votes)
    powers = [c for n in range(1, degree + 1) for c in combinations_with_replacement(range(len(query)), n)]
    terms = np.array([[np.prod((row - center)[list(c)]) for c in powers] for row in (*points, query)])
    terms -= np.average(terms[:-1], 0, votes)
    mean, roots = np.average(values, weights=votes), np.sqrt(votes)
    return mean + terms[-1] @ np.linalg.lstsq(terms[:-1] * roots[:, None], (values - mean) * roots, 1e-8)[0]


def wave(rows, attributes, seed=0):
    rng = np.random.default_rng(seed)
    points = rng.uniform(0, 10, (rows, attributes))
    return points, np.sin(points).sum(1) + rng.normal(0, 0.2, rows)


def test_the_local_mean_and_line_match_statsmodels_on_mcycle(real, reference):
    answers = json.loads((reference / "kernelreg_mcycle.json").read_text())
    times, accel = np.loadtxt(real / "mcycle.csv", delimiter=",", skiprows=1).T
    for case in answers["cases"]:
        for degree, name in enumerate(("local_constant", "local_linear")):
            settings = Settings(**KERNEL, width=case["bandwidth"], scaling="none", degree=degree)
            model = Model(Dataset.from_arrays(times, accel), settings)
            assert model.predict(answers["query"]) == pytest.approx(case[name], abs=1e-8, rel=0)
            explained = [model.explain([query]).prediction for query in answers["query"]]
            assert explained == pytest.approx(case[name], abs=1e-8, rel=0)


@pytest.mark.parametrize("attributes", [1, 2, 3])
@pytest.mark.parametrize("degree", [1, 2, 3])
@pytest.mark.parametrize(
    "choices",
    [{"k": 2}, {"k": 7}, {"k": 40, "weighting": "inverse"}, {"k": 30, "metric": "gower"}, KERNEL],
    ids=str,
)
def test_local_polynomials_match_plain_least_squares(attributes, degree, choices):
    points, values = wave(70, attributes)
    points[:12], values[:6] = points[12:24], values[12:18]
    queries = np.vstack([wave(8, attributes, 1)[0] * 1.2 - 1, points[-1:] + 0.01])
    model = Model(Dataset.from_arrays(points, values), Settings(degree=degree, **choices))
    scale = np.ptp(points, axis=0) if "metric" in choices else points.std(0)
    for query, found in zip(queries, model.predict(queries), strict=True):
        vote = model.explain(query)
        # From a voter, so that neighbors on one spot have no spread at all in the reference either.
        rows, at = ((each - points[vote.rows[0]]) / scale for each in (points[vote.rows], query))
        expected = by_the_book(rows, values[vote.rows], vote.votes, at, degree)
        assert (found, vote.prediction) == pytest.approx((expected, expected), rel=1e-6, abs=1e-8)


@pytest.mark.parametrize(("attributes", "width"), [(1, 0.004), (1, 0.05), (1, 0.5), (1, 50), (2, 0.2)])
@pytest.mark.parametrize("degree", [0, 1, 2])
def test_the_quick_kernel_searcher_equals_the_ordinary_one(attributes, width, degree, monkeypatch):
    points, values = wave(400, attributes)
    points[points[:, 0] > 6] += 3
    weights = [2.0, 0.5][:attributes]
    settings = Settings(**KERNEL, width=width, degree=degree, weights=weights)
    model = Model(Dataset.from_arrays(points + 1e6, values), settings)
    queries = np.vstack([wave(900, attributes, 1)[0] * 1.5 - 1, points]) + 1e6
    assert model.sums_kernel
    quick = model.predict(queries)
    monkeypatch.setattr(gaussian_sums, "applies", lambda *_: False)
    assert quick == pytest.approx(model.predict(queries), rel=1e-7, abs=1e-8)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9, 1e140])
@pytest.mark.parametrize("choices", [{"k": 12}, {"k": None, "weighting": "exponential"}], ids=str)
def test_a_cubic_is_recovered_and_extrapolated_in_any_unit(unit, choices):
    x, queries = np.linspace(1, 5, 30), np.array([2.2, 8])
    settings = Settings(degree=3, scaling="none", width=unit, **choices)
    model = Model(Dataset.from_arrays(x * unit, x**3 - 4 * x), settings)
    assert model.predict(queries * unit) == pytest.approx(queries**3 - 4 * queries, rel=1e-6)


def test_a_direction_without_spread_gets_no_slope():
    along = np.arange(10.0)
    model = Model(Dataset.from_arrays(np.column_stack([along, along]), 2 * along), Settings(k=6, degree=1))
    assert model.predict([[4, 4], [7, 1], [20, 20]]) == pytest.approx([8, 8, 40])


def test_rows_on_one_spot_give_their_mean():
    model = Model(Dataset.from_arrays([[0.1, 0.7]] * 3 + [[9, 9]], [1.0, 2, 6, 50]), Settings(k=3, degree=2))
    assert model.predict([[0.1, 0.7], [-40, 3]]) == pytest.approx([3, 3])


def test_a_far_query_follows_the_line_through_the_last_rows_whose_weight_is_left():
    data = Dataset.from_arrays([0, 2, 3, 3], [9.0, 1, 1, 3])
    assert Model(data, Settings(**KERNEL, degree=1, scaling="none")).predict([200]) == pytest.approx([199])


@pytest.mark.parametrize("degree", [1, 2, 6])
@pytest.mark.parametrize("weighting", ["uniform", "inverse_square", "gaussian", "exponential"])
@pytest.mark.parametrize("k", [1, 2, 9, None])
def test_hard_cases_give_finite_answers(degree, weighting, k):
    points = np.array(
        [[0, 0], [0, 0], [1, 1], [2, 2], [2, 2 + 1e-13], [5, np.nan], [3, 1e100], [4, 7], [9, 2]]
    )
    queries = [[0, 0], [1.5, 1.5], [1e6, -1e6], [1e149, 3], [np.nan, 2], [1e-300, 0]]
    for scaling in ("none", "zscore"):
        settings = Settings(k=k, degree=degree, weighting=weighting, width=0.05, scaling=scaling)
        model = Model(Dataset.from_arrays(points, np.arange(9.0) ** 2), settings)
        assert np.isfinite([*model.predict(queries), *model.leave_one_out()]).all()


def test_a_table_of_categories_has_only_the_mean():
    data = Dataset(
        (Column.of_labels("kind", list("aab")), Column("y", "numeric", np.array([1.0, 3, 9]))), "y"
    )
    assert Model(data, Settings(k=2, degree=2)).predict([["a"]]) == pytest.approx([2])


@pytest.mark.parametrize("choices", [{"k": 12}, {**KERNEL, "width": 0.4}], ids=str)
def test_the_surface_equals_predict_at_each_pixel(choices):
    model = Model(Dataset.from_arrays(*wave(50, 2)), Settings(degree=1, **choices))
    centers = [(x + 0.5, y + 0.5) for y in range(8) for x in range(10)]
    assert model.regions((0, 10), (0, 8), (8, 10)).ravel() == pytest.approx(model.predict(centers), abs=1e-9)


@pytest.mark.parametrize(
    ("attributes", "degree", "k", "raised"),
    [(1, 1, 5, 6), (4, 1, 5, 15), (2, 2, 5, 18), (2, 2, 40, 40), (2, 2, None, None), (2, 0, 1, 1)],
)
def test_choosing_a_degree_raises_k_to_three_times_the_terms(attributes, degree, k, raised):
    assert (
        regression.with_degree(Dataset.from_arrays(*wave(9, attributes)), Settings(k=k), degree).k == raised
    )


def test_too_many_terms_are_refused_with_their_count():
    with pytest.raises(InputError, match="Degree 4 in 10 attributes has 1,001 terms"):
        regression.with_degree(Dataset.from_arrays(*wave(9, 10)), Settings(), 4)


def test_the_local_net_is_a_linear_fit_on_hidden_activations():
    points, values = wave(150, 2)
    data = Dataset.from_arrays(points, values)
    model = Model(data, with_local_net(data, Settings()))
    assert regression.is_local_net(model.settings) and model.settings.k == 39
    hidden, vote = model.coordinates(model.points_of()), model.explain(points[0])
    expected = by_the_book(hidden[vote.rows], values[vote.rows], vote.votes, hidden[0], 1)
    assert vote.prediction == pytest.approx(expected, abs=1e-6)
    assert model.leave_one_out()[0] < 0.6 * values.std()


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_the_drawn_fit_is_the_polynomial_that_gave_the_prediction(degree):
    points, values = wave(60, 1)
    model = Model(Dataset.from_arrays(points, values), Settings(**KERNEL, width=0.3, degree=degree))
    vote, xs = model.explain([4.0]), np.array([2, 4, 7.0])
    fit = np.polyfit(points[vote.rows, 0], values[vote.rows], degree, w=np.sqrt(vote.votes))
    assert regression.local_curve(model, vote, xs) == pytest.approx(np.polyval(fit, xs))


class TestCommands:
    @pytest.fixture
    def table(self, tmp_path):
        (tmp_path / "queries.csv").write_text("depth\n2.25\n12.5\n")
        rows = [f"{n * 0.37:.2f},{(n * 0.37) ** 2:.4f}" for n in range(30)]
        (path := tmp_path / "table.csv").write_text("\n".join(["depth,load", *rows]))
        return path

    def test_predict_extrapolates_with_a_degree(self, table, capfd):
        assert main(["predict", str(table), str(table.with_name("queries.csv")), "--degree", "2"]) == 0
        rows = list(csv.DictReader(capfd.readouterr().out.splitlines()))
        assert [float(row["prediction"]) for row in rows] == pytest.approx([2.25**2, 12.5**2], rel=1e-5)

    @pytest.mark.parametrize(
        ("words", "k"),
        [(["--degree", "2"], 9), (["--degree", "2", "--k", "4"], 4), (["--local-net", "--k", "20"], 20)],
    )
    def test_a_degree_raises_k_unless_k_is_given(self, table, capfd, words, k):
        assert main(["evaluate", str(table), "--json", *words]) == 0
        result = json.loads(capfd.readouterr().out)
        assert result["k"] == k and result["rmse"] < 1

    @pytest.mark.parametrize("name", ["curve.svg", "report.html"])
    def test_figures_and_reports_name_the_fit(self, table, name):
        command = "plot" if name.endswith("svg") else "report"
        assert main([command, str(table), "--degree", "1", "-o", str(table.with_name(name))]) == 0
        assert "k = 6" in table.with_name(name).read_text()

    def test_too_high_a_degree_is_refused_in_one_line(self, table, capfd):
        assert main(["evaluate", str(table), "--degree", "400"]) == 2
        message = capfd.readouterr().err
        assert "401 terms" in message and message.count("\n") == 1
