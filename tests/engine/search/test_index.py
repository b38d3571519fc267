import gc
import threading
import weakref

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine import space
from knn_desktop.engine.errors import Canceled, unwatched
from knn_desktop.engine.evaluation.score import left_out_answers
from knn_desktop.engine.search import line_up, planner
from knn_desktop.engine.search.routes import Products, Tree


def normal_model(rows, attributes):
    rng = np.random.default_rng(rows)
    data = Dataset.from_arrays(rng.normal(size=(rows, attributes)), rng.integers(3, size=rows))
    return Model(data, Settings(scaling="none"))


@pytest.mark.parametrize("decimals", [0, 9])
@pytest.mark.parametrize("attributes", [1, 3])
def test_merged_and_reordered_queries_get_their_own_neighbors(attributes, decimals, monkeypatch):
    monkeypatch.setattr(line_up, "MANY_SITES", 0)
    monkeypatch.setattr(line_up, "CANDIDATES_AT_ONCE", 500)
    rows, queries = np.random.default_rng(0).normal(size=(2, 1500, attributes)).round(decimals)
    model = Model(Dataset.from_arrays(rows), Settings(30, scaling="none"))
    assert model.neighbors(queries)[0] == pytest.approx(np.sort(cdist(queries, rows))[:, :30])


def test_equal_queries_that_leave_out_different_rows_stay_apart():
    rows, values = np.repeat([0.0, 5, 7], 400), np.tile([1.0, 2], 600)
    found = left_out_answers(Model(Dataset.from_arrays(rows, values)), np.arange(1200))
    assert found == pytest.approx((600 - values) / 399)


def test_one_query_is_compared_with_a_large_table_in_pieces(monkeypatch):
    monkeypatch.setattr(space, "CELLS_AT_ONCE", 1000)
    model = normal_model(5000, 3)
    expected = np.linalg.norm(model.space.rows.values, axis=0).argsort()[:5]
    assert model.explain([0, 0, 0]).rows.tolist() == expected.tolist()


def test_a_route_is_built_only_once_enough_queries_have_come():
    model = normal_model(60_000, 2)
    query, route = model.space.points(np.zeros((2, 1))), model.index.planner.route
    assert route(query, 1, unwatched) is None
    assert isinstance(route(query, 20, unwatched), Products)
    assert isinstance(route(query, 5000, unwatched), Tree)


def test_a_search_canceled_while_its_route_is_built_leaves_it_for_the_next(monkeypatch):
    model, may_end, builds = normal_model(3000, 2), threading.Event(), []

    def slow(frame):
        builds.append(may_end.wait(10))
        return Tree(frame)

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
