from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.search import planner
from tests.engine.brute_force import BruteForce, rows_of
from tests.engine.random_tables import random_kinds, random_settings, random_table

pytestmark = pytest.mark.usefixtures("shortlists")


@pytest.fixture(params=["masked", "narrowed"])
def shortlists(monkeypatch, request):
    """Small tables take the routes of large ones, and queries with gaps take each of their two."""
    monkeypatch.setattr(planner.Planner, "is_worth_narrowing", lambda *_: request.param == "narrowed")
    monkeypatch.setattr(planner, "FEW_CELLS", 0)
    monkeypatch.setattr(planner, "FEW_QUERIES", 0)


def trial(metric, seed, values=False):
    rng = np.random.default_rng([seed, list(METRICS).index(metric)])
    kinds, gaps = random_kinds(rng), rng.choice([0, 0.15])
    data = random_table(rng, kinds, rng.choice([12, 50]), gaps, values)
    settings = random_settings(rng, metric, len(kinds))
    queries = random_table(rng, kinds, 12, rng.choice([0, 0.15]))
    return Model(data, settings), BruteForce(data, settings), queries.take(queries.columns[0].known)


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.parametrize("metric", METRICS)
def test_classes_probabilities_and_voters_match(metric, seed):
    model, plain, queries = trial(metric, seed)
    predicted, probabilities = model.predict(queries), model.probabilities(queries)
    distances, rows = model.neighbors(queries)
    for place, query in enumerate(rows_of(queries)):
        winner, expected = plain.classify(query)
        assert predicted[place] == winner
        assert probabilities[place] == pytest.approx(
            [expected.get(name, 0) for name in model.classes], abs=1e-9
        )
        voters = plain.voters(query)
        explanation = model.explain(queries.take(np.array([place])))
        assert np.array(sorted(explanation)) == pytest.approx(np.array(voters), rel=1e-7, abs=1e-9)
        assert explanation.prediction == winner
        by_row = {row: distance for row, distance, *_ in voters}
        found = rows[place] >= 0
        assert distances[place, found] == pytest.approx(sorted(by_row.values())[: rows.shape[1]], abs=1e-9)
        assert distances[place, found] == pytest.approx([by_row[row] for row in rows[place, found]], abs=1e-9)
        assert len(set(rows[place, found])) == min(rows.shape[1], len(voters))
        assert np.isnan(distances[place, ~found]).all()


def scored(plain):
    """The labeled rows that share an attribute with another."""
    return [(n, row, target) for n, (row, target) in plain.labeled.items() if plain.voters(row, n)]


@pytest.mark.parametrize("seed", range(100, 105))
@pytest.mark.parametrize("metric", METRICS)
def test_leave_one_out_removes_the_row_and_nothing_else(metric, seed):
    model, plain, _ = trial(metric, seed)
    ks, expected = [1, 4, None], []
    for k in ks:
        plain.settings = replace(plain.settings, k=k)
        expected.append(np.mean([plain.classify(row, n)[0] == label for n, row, label in scored(plain)]))
    assert model.leave_one_out(ks) == pytest.approx(expected)
    assert model.leave_one_out(ks[:2]) == pytest.approx(expected[:2])


@pytest.mark.parametrize("seed", range(200, 204))
@pytest.mark.parametrize("metric", METRICS)
def test_values_match(metric, seed):
    model, plain, queries = trial(metric, seed, values=True)
    assert model.predict(queries) == pytest.approx([plain.mean(query) for query in rows_of(queries)])
    errors = [plain.mean(row, n) - value for n, row, value in scored(plain)]
    assert model.leave_one_out()[0] == pytest.approx(np.sqrt(np.mean(np.square(errors))))


@pytest.mark.parametrize("seed", range(300, 304))
@pytest.mark.parametrize("metric", METRICS)
def test_a_row_is_explained_without_itself(metric, seed):
    model, plain, _ = trial(metric, seed)
    for n, row in enumerate(rows_of(model.data)[:10]):
        if row[0] is not None:
            expected = np.array(plain.voters(row, n))
            assert np.array(sorted(model.explain_row(n))) == pytest.approx(expected, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize("metric", METRICS)
def test_the_matrix_matches_and_has_a_zero_diagonal(metric):
    model, plain, _ = trial(metric, 400)
    rows = rows_of(model.data)
    expected = np.array([[plain.distance(a, b) for b in rows] for a in rows], float)
    np.fill_diagonal(expected, 0)
    assert model.distances() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("metric", METRICS)
def test_the_order_of_the_rows_changes_nothing(metric):
    model, _, queries = trial(metric, 500)
    order = np.random.default_rng(0).permutation(len(model.data))
    shuffled = Model(Dataset(tuple(c.take(order) for c in model.data.columns), "target"), model.settings)
    assert (shuffled.predict(queries) == model.predict(queries)).all()
    assert shuffled.probabilities(queries) == pytest.approx(model.probabilities(queries))


@pytest.mark.parametrize("attributes", [2, 30])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine"])
def test_neighbors_match_scikit_learn_where_nothing_ties(metric, attributes):
    from sklearn.neighbors import NearestNeighbors

    rng = np.random.default_rng(1)
    rows, queries = rng.normal(size=(3001, attributes)), rng.normal(size=(60, attributes))
    distances, neighbors = Model(Dataset.from_arrays(rows), Settings(3, metric, scaling="none")).neighbors(
        queries
    )
    expected = NearestNeighbors(n_neighbors=3, metric=metric).fit(rows).kneighbors(queries)
    assert distances == pytest.approx(expected[0], abs=1e-11)
    assert (neighbors == expected[1]).all()
