import gc
import threading
import weakref

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.evaluation.held_out_votes import left_out_answers
from knn_desktop.engine.knn import fitted_metric
from knn_desktop.engine.runtime.progress import Canceled, no_progress
from knn_desktop.engine.search import planner, query_order
from knn_desktop.engine.search.searchers import MatmulSearch, TreeSearch


def normal_model(rows, attributes):
    rng = np.random.default_rng(rows)
    data = Dataset.from_arrays(rng.normal(size=(rows, attributes)), rng.integers(3, size=rows))
    return Model(data, Settings(scaling="none"))


@pytest.mark.parametrize("decimals", [0, 9])
@pytest.mark.parametrize("attributes", [1, 3])
def test_merged_and_reordered_queries_get_their_own_neighbors(attributes, decimals, monkeypatch):
    monkeypatch.setattr(query_order, "MANY_SITES", 0)
    monkeypatch.setattr(query_order, "CANDIDATES_AT_ONCE", 500)
    rows, queries = np.random.default_rng(0).normal(size=(2, 1500, attributes)).round(decimals)
    model = Model(Dataset.from_arrays(rows), Settings(30, scaling="none"))
    assert model.neighbors(queries)[0] == pytest.approx(np.sort(cdist(queries, rows))[:, :30])


def test_equal_queries_that_leave_out_different_rows_stay_apart():
    rows, values = np.repeat([0.0, 5, 7], 400), np.tile([1.0, 2], 600)
    found = left_out_answers(Model(Dataset.from_arrays(rows, values)), np.arange(1200))
    assert found == pytest.approx((600 - values) / 399)


def test_one_query_is_compared_with_a_large_table_in_pieces(monkeypatch):
    monkeypatch.setattr(fitted_metric, "CELLS_AT_ONCE", 1000)
    model = normal_model(5000, 3)
    expected = np.linalg.norm(model.space.rows.values, axis=0).argsort()[:5]
    assert model.explain([0, 0, 0]).rows.tolist() == expected.tolist()


def test_a_searcher_is_built_only_once_enough_queries_have_come():
    model = normal_model(60_000, 2)
    query, searcher = model.space.points(np.zeros((2, 1))), model.index.planner.searcher
    assert searcher(query, 1, no_progress) is None
    assert isinstance(searcher(query, 20, no_progress), MatmulSearch)
    assert isinstance(searcher(query, 5000, no_progress), TreeSearch)


def test_a_search_canceled_while_its_searcher_is_built_leaves_it_for_the_next(monkeypatch):
    model, may_end, builds = normal_model(3000, 2), threading.Event(), []

    def slow(embedded):
        builds.append(may_end.wait(10))
        return TreeSearch(embedded)

    def cancel(_):
        raise Canceled

    monkeypatch.setattr(planner, "LARGE", 0)
    monkeypatch.setattr(planner, "quickest", lambda *_: slow)
    with pytest.raises(Canceled):
        model.predict(np.zeros((100, 2)), cancel)
    assert not builds
    may_end.set()
    assert len(model.predict(np.zeros((100, 2)))) == 100
    assert builds == [True]


def test_a_search_keeps_no_queries_alive():
    model = normal_model(3000, 2)
    queries = model.space.points(np.zeros((2, 100)))
    alive = weakref.ref(queries)
    gc.disable()
    try:
        model.answers(queries)
        del queries
        assert alive() is None
    finally:
        gc.enable()
