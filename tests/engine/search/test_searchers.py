"""Every route, forced on tables that it would not be chosen for, against the full matrix of distances."""

from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.search import blocked_scan, mismatch_search
from knn_desktop.engine.search.embeddings import embedding_of
from knn_desktop.engine.search.masked import masked_searcher
from knn_desktop.engine.search.mismatch_search import BoxSearch, OneHotSearch, mismatch_searcher
from knn_desktop.engine.search.planner import quickest
from knn_desktop.engine.search.searchers import EmbeddedRows, MatmulSearch, ScanSearch, TreeSearch
from tests.engine.brute_force import BruteForce, rows_of
from tests.engine.random_tables import random_settings, random_table

KINDS = ["numeric", "numeric", "date", "ordinal", "nominal", "binary", "asymmetric"]
EMBEDDED = [
    *((TreeSearch, metric) for metric in ("euclidean", "manhattan", "chebyshev", "minkowski", "cosine")),
    *((MatmulSearch, metric) for metric in ("euclidean", "cosine", "mahalanobis")),
    *((ScanSearch, metric) for metric in ("manhattan", "chebyshev", "minkowski")),
]


@pytest.fixture(autouse=True)
def many_chunks(monkeypatch):
    monkeypatch.setattr(blocked_scan, "SCORES_AT_ONCE", 3000)
    monkeypatch.setattr(mismatch_search, "CELLS_AT_ONCE", 3000)


def trial(metric, seed, query_gaps=None, attributes=(1, 2, 4, 9)):
    """Half the tables are full of ties; in the others the numbers are all different."""
    rng = np.random.default_rng(seed)
    kinds = rng.choice(KINDS, rng.choice(attributes)).tolist()

    def table(rows, spread, gaps=None):
        data = random_table(rng, kinds, rows, rng.choice([0, 0.2]) if gaps is None else gaps)
        for column in data.attributes:
            if column.levels is None and seed % 2:
                values = column.values + rng.normal(0, spread, rows)
                data = data.with_column(column.name, replace(column, values=values))
        return data

    settings = replace(random_settings(rng, metric, len(kinds)), k=int(rng.choice([1, 3, 8])))
    queries = table(20, 3, query_gaps)
    return Model(table(333, 1), settings), queries.take(queries.columns[0].known)


def check(model, queries, searcher, monkeypatch):
    sites = model.training.points
    points = model.space.points([queries[column.name].values for column in model.space.columns])
    for count in {1, min(7, len(sites)), len(sites) // 3 + 1}:
        listed, beyond = searcher.shortlist(points, count)
        assert all(len(set(each)) == count for each in listed.tolist())
        others = model.space.distances(points, sites)
        np.put_along_axis(others, listed, np.inf, -1)
        assert (beyond <= others.min(-1)).all()

    monkeypatch.setattr(model.index.planner, "searcher", lambda *_: searcher)
    plain = BruteForce(model.data, model.settings)
    for query, found in zip(rows_of(queries)[:3], model.probabilities(queries), strict=False):
        expected = plain.classify(query)[1]
        assert found == pytest.approx([expected.get(name, 0) for name in model.classes], abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("kind", "metric"), EMBEDDED)
def test_no_row_is_nearer_than_an_embedded_searcher_says(kind, metric, seed, monkeypatch):
    model, queries = trial(metric, seed, query_gaps=0)
    check(model, queries, kind(model.index.planner.embedded), monkeypatch)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "metric", ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "mahalanobis"]
)
def test_no_row_is_nearer_than_a_masked_searcher_says(metric, seed, monkeypatch):
    model, queries = trial(metric, seed, query_gaps=0.3, attributes=[4, 9])
    searcher = masked_searcher(model.space, model.index.planner.embedded)(model.index.planner.embedded)
    has_gaps = np.any([~queries[column.name].known for column in model.space.columns], 0)
    check(model, queries.take(has_gaps), searcher, monkeypatch)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("metric", ["gower", "hamming", "matching", "jaccard"])
@pytest.mark.parametrize("kind", [BoxSearch, OneHotSearch])
def test_no_row_is_nearer_than_a_mismatch_searcher_says(kind, metric, seed, monkeypatch):
    monkeypatch.setattr(mismatch_search, "SPLITS", 1000 if kind is OneHotSearch else 0)
    monkeypatch.setattr(mismatch_search, "FEW_STATES", 1000)
    model, queries = trial(metric, seed)
    searcher = mismatch_searcher(model.space, model.training.points)
    assert isinstance(searcher, kind)
    check(model, queries, searcher, monkeypatch)


def test_a_query_between_the_states_of_a_flag_is_measured_as_it_stands():
    rng = np.random.default_rng(0)
    flag = Column("flag", "asymmetric", rng.integers(2, size=3000) * 1.0, ("0", "1"))
    model = Model(Dataset((Column("x", "numeric", rng.random(3000)), flag)), Settings(2, "gower"))
    queries = rng.uniform(-0.5, 1.5, (40, 2))
    expected = np.sort(model.space.distances(model.space.points(queries.T), model.space.rows))[:, :2]
    assert model.neighbors(queries)[0] == pytest.approx(expected)


@pytest.mark.parametrize("far", [0.5, 0.001])
@pytest.mark.parametrize(
    ("attributes", "p", "kind"), [(3, 2, TreeSearch), (40, 2, MatmulSearch), (40, 1, ScanSearch)]
)
def test_every_searcher_is_exact_on_clusters_far_apart(attributes, p, kind, far, monkeypatch):
    """Within a cluster the differences are below what float32, or centered float64, can hold."""
    rng = np.random.default_rng(attributes)
    points = rng.integers(50, size=(1540, attributes)) + 1e14 * (rng.random((1540, 1)) < far)
    points[[1, 2, 3, 4, 5, -1]] += 1e15
    rows, queries = points[:1500], points[1500:]
    model = Model(Dataset.from_arrays(rows), Settings(k=4, metric="minkowski", p=p, scaling="none"))
    searcher = kind(EmbeddedRows(model.space, embedding_of(model.space), model.space.rows))
    monkeypatch.setattr(model.index.planner, "searcher", lambda *_: searcher)
    expected = np.sort(np.linalg.norm(queries[:, None] - rows, p, axis=-1))[:, :4]
    assert model.neighbors(queries)[0] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("states", "expected"), [(3, TreeSearch), (20, TreeSearch), (900, MatmulSearch)])
def test_categories_with_very_many_states_are_scanned_and_not_put_in_a_tree(states, expected):
    rng, levels = np.random.default_rng(0), tuple(map(str, range(states)))
    columns = [Column(name, "nominal", rng.integers(states, size=30_000) * 1.0, levels) for name in "ab"]
    data = Dataset((Column("x", "numeric", rng.normal(size=30_000)), *columns))
    model, queries = Model(data), data.take(np.arange(40))
    assert quickest(model.index.planner.embedded, len(data)) is expected
    x, a, b = (column.values for column in data.columns)
    squares = ((x[:40, None] - x) / x.std()) ** 2 + (a[:40, None] != a) + (b[:40, None] != b)
    assert model.neighbors(queries)[0] == pytest.approx(np.sqrt(np.sort(squares)[:, :5]))
