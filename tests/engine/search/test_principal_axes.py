import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.runtime.progress import no_progress
from knn_desktop.engine.search import planner, principal_axes
from knn_desktop.engine.search.embeddings import embedding_of
from knn_desktop.engine.search.principal_axes import PrincipalAxesSearch
from knn_desktop.engine.search.searchers import EmbeddedRows, MatmulSearch

ROWS, ATTRIBUTES = 4000, 120


def correlated(rng, rows, noise=0.3):
    mixing = np.random.default_rng(0).normal(size=(5, ATTRIBUTES))
    return rng.normal(size=(rows, 5)) @ mixing + noise * rng.normal(size=(rows, ATTRIBUTES))


TABLES = {
    "noisy": correlated,
    "flat": lambda rng, rows: correlated(rng, rows, 0),
    "whole numbers": lambda rng, rows: correlated(rng, rows, 0).round(),
    "far clusters": lambda rng, rows: correlated(rng, rows, 0) + 3e3 * (rng.random((rows, 1)) < 0.5),
    "unrelated": lambda rng, rows: rng.normal(size=(rows, ATTRIBUTES)),
}


def route_on(rows):
    model = Model(Dataset.from_arrays(rows), Settings(scaling="none"))
    return model, PrincipalAxesSearch(EmbeddedRows(model.space, embedding_of(model.space), model.space.rows))


@pytest.mark.parametrize("axes", [None, 2, 8])
@pytest.mark.parametrize("table", TABLES)
def test_no_row_is_nearer_than_the_projections_say(table, axes, monkeypatch):
    monkeypatch.setattr(principal_axes, "SCORES_AT_ONCE", 30_000)
    if axes:
        monkeypatch.setattr(PrincipalAxesSearch, "_best_number", lambda *_: axes)
    rng = np.random.default_rng(1)
    rows = TABLES[table](rng, ROWS)
    queries = np.vstack([TABLES[table](rng, 30), rows[:5], TABLES["unrelated"](rng, 1) * 9])
    model, searcher = route_on(rows)
    searcher._pair_cost = 0 if axes else searcher._pair_cost
    for count in (1, 8):
        listed, beyond = searcher.shortlist(model.space.points(queries.T), count)
        assert all(len(set(each)) == count for each in listed.tolist())
        others = cdist(queries, rows)
        np.put_along_axis(others, listed, np.inf, -1)
        assert (beyond <= others.min(-1)).all()
        if table != "far clusters":
            assert (beyond >= np.sort(cdist(queries, rows))[:, count - 1] * 0.99 - 0.2).all()


@pytest.mark.parametrize(("table", "sweeps_all"), [("noisy", False), ("unrelated", True)])
def test_every_dimension_is_swept_only_where_the_axes_do_not_help(table, sweeps_all, monkeypatch):
    swept, lowest, rng = [], MatmulSearch._lowest, np.random.default_rng(2)
    monkeypatch.setattr(MatmulSearch, "_lowest", lambda *given: swept.append(True) or lowest(*given))
    monkeypatch.setattr(planner, "LONG_SCANS", 0)
    rows, queries = TABLES[table](rng, ROWS), TABLES[table](rng, 1000)
    model = Model(Dataset.from_arrays(rows), Settings(k=3, scaling="none"))
    assert model.neighbors(queries)[0] == pytest.approx(np.sort(cdist(queries, rows))[:, :3], rel=1e-12)
    assert isinstance(
        model.index.planner.searcher(model.space.points(queries.T), 1000, no_progress), PrincipalAxesSearch
    )
    assert bool(swept) == sweeps_all
