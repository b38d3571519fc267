"""An attribute that a query lacks is left out for that query."""

from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.distance_terms import distance_terms
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.learning.methods import learn
from knn_desktop.engine.search import planner

NAMES = [f"a{place}" for place in range(12)]


def houses(rows=600, gaps=0.0, seed=0):
    """Twelve facts that all grow with a house's worth."""
    rng = np.random.default_rng(seed)
    worth = rng.normal(size=rows)
    facts = 5 + worth[:, None] + rng.normal(0, 0.3, (rows, 12))
    return np.where(rng.random(facts.shape) < gaps, np.nan, facts), 300 + 100 * worth


def only(facts, places):
    given = np.full(facts.shape, np.nan)
    given[:, places] = facts[:, places]
    return given


@pytest.fixture(params=["compared with all", "masked", "narrowed"])
def any_route(request, monkeypatch):
    monkeypatch.setattr(planner.Planner, "is_worth_narrowing", lambda *_: request.param == "narrowed")
    monkeypatch.setattr(planner, "FEW_CELLS", np.inf if request.param == "compared with all" else 0)


def test_a_house_described_by_two_facts_is_priced_like_houses_with_those_facts():
    model = Model(Dataset.from_arrays(*houses()))
    assert model.predict(only(np.full((1, 12), 7.0), [0, 1]))[0] == pytest.approx(490, abs=30)


@pytest.mark.usefixtures("any_route")
@pytest.mark.parametrize("degree", [0, 1])
@pytest.mark.parametrize("metric", METRICS)
def test_the_answer_is_that_of_a_model_of_the_given_attributes(metric, degree):
    data, queries = Dataset.from_arrays(*houses(300, gaps=0.2), NAMES), houses(30, seed=1)[0]
    settings = Settings(12, metric, p=3, weighting="inverse", degree=degree)
    alone = Model(data.select(["a1", "a4", "a7"]), settings).predict(queries[:, [1, 4, 7]])
    assert Model(data, settings).predict(only(queries, [1, 4, 7])) == pytest.approx(alone)


@pytest.mark.parametrize("k", [None, 5])
def test_a_kernel_leaves_the_same_attributes_out(k):
    data, queries = Dataset.from_arrays(*houses(900, gaps=0.1), NAMES), houses(30, seed=1)[0]
    settings = Settings(k, weighting="gaussian", width=0.2)
    alone = Model(data.select(["a3"]), settings).predict(queries[:, [3]])
    assert Model(data, settings).predict(only(queries, [3])) == pytest.approx(alone)


@pytest.mark.parametrize("method", ["nca", "neural", "neural-outputs"])
def test_in_a_learned_space_the_rows_get_the_same_blanks(method, monkeypatch):
    facts, worth = houses()
    data, (queries, truth) = Dataset.from_arrays(facts, worth), houses(60, seed=1)
    settings, given = learn(method, data, Settings(k=9)), only(queries, [2, 5])
    blanked = np.where(np.isnan(only(facts, [2, 5])), facts.mean(0), facts)
    expected = Model(Dataset.from_arrays(blanked, worth), settings).predict(
        np.where(np.isnan(given), facts.mean(0), given)
    )
    assert np.sqrt(np.mean((expected - truth) ** 2)) < 40
    for narrows, few_cells in [(False, np.inf), (False, 0), (True, 0)]:
        monkeypatch.setattr(planner.Planner, "is_worth_narrowing", lambda *_, narrows=narrows: narrows)
        monkeypatch.setattr(planner, "FEW_CELLS", few_cells)
        assert Model(data, settings).predict(given) == pytest.approx(expected)


@pytest.mark.usefixtures("any_route")
@pytest.mark.parametrize("degree", [0, 1])
def test_leave_one_out_in_a_learned_space_agrees_with_each_rows_explanation(degree):
    data = Dataset.from_arrays(*houses(120, gaps=0.15))
    model = Model(data, replace(learn("neural", data, Settings(k=40)), degree=degree))
    errors = [model.explain_row(row).prediction for row in range(120)] - model.targets
    assert model.leave_one_out()[0] == pytest.approx(np.sqrt(np.mean(errors**2)))


@pytest.mark.parametrize("metric", METRICS)
def test_no_explanation_cites_an_attribute_that_the_query_lacks(metric):
    model = Model(Dataset.from_arrays(*houses(50), NAMES), Settings(3, metric))
    query = only(houses(1, seed=1)[0], [0, 9])
    vote = model.explain(query)
    breakdown = distance_terms(model, model.space.points(query.T), vote.rows)
    assert np.flatnonzero(~np.isnan(breakdown.terms).all(1)).tolist() == [0, 9]
    assert breakdown.distances == pytest.approx(vote.distances)
    assert np.nansum(breakdown.shares, 0) == pytest.approx(1.0 * (vote.distances > 0))


@pytest.mark.parametrize("metric", METRICS)
def test_a_row_with_no_known_attribute_is_never_a_neighbor(metric):
    rows = [[1.0, 2], [3, 5], [np.nan, np.nan], [np.nan, 3.5]]
    model = Model(Dataset.from_arrays(rows, ["a", "a", "empty", "half"]), Settings(None, metric))
    assert sorted(model.explain([2, 3.5]).rows) == [0, 1, 3]
    assert sorted(model.explain([2, np.nan]).rows) == [0, 1]
    assert model.probabilities([[2, np.nan]]).tolist() == [[1, 0, 0]]
    assert model.scored_rows.tolist() == [0, 1, 3]


def test_a_query_that_shares_no_attribute_with_any_row_gets_no_answer():
    model = Model(
        Dataset.from_arrays([[1.0, np.nan], [2, np.nan], [3, np.nan]], ["a", "a", "b"]), Settings(1)
    )
    assert model.predict([[np.nan, 7], [3, 7]]).tolist() == ["", "b"]
    assert not len(model.explain([np.nan, 7]))


def test_a_row_whose_attribute_no_other_has_is_not_scored():
    model = Model(
        Dataset.from_arrays([[1.0, np.nan], [2, np.nan], [np.nan, 4]], ["a", "a", "b"]), Settings(1)
    )
    assert model.leave_one_out().tolist() == [1]
    assert not len(model.explain_row(2))


class Frame:
    """What pandas' and polars' frames have in common."""

    def __init__(self, **columns):
        self.columns, self._cells = list(columns), columns

    def __getitem__(self, name):
        return self._cells[name]

    def __array__(self, dtype=None, copy=None):
        return np.array([*self._cells.values()], dtype).T


@pytest.fixture
def fish():
    columns = (
        Column("length", "numeric", np.array([10.0, 12, 80, 85])),
        Column("girth", "numeric", np.array([80.0, 85, 10, 12])),
        Column.of_labels("fish", ["carp", "carp", "eel", "eel"]),
    )
    return Model(Dataset(columns, "fish"), Settings(1))


@pytest.mark.parametrize(
    "queries",
    [
        Frame(girth=[11, 82], length=[81, 11]),
        Frame(note=["x", "y"], Girth=[11, None], LENGTH=[81, 11]),
        {"girth": [11, 82], "length": [81, 11]},
        np.array([(11, 81), (82, 11)], [("girth", int), ("length", float)]),
    ],
)
def test_named_columns_match_by_name(fish, queries):
    assert fish.predict(queries).tolist() == ["eel", "carp"]


def test_a_frame_that_lacks_a_column_is_refused(fish):
    with pytest.raises(InputError, match="lack the column “length”"):
        fish.predict(Frame(girth=[11], size=[81]))


def test_pandas_frames_and_their_rows_match_by_name(fish):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {"girth": pandas.array([11, None], "Int64"), "id": ["p", "q"], "length": [81, 11]}
    )
    assert fish.predict(frame).tolist() == ["eel", "carp"]
    assert fish.explain(frame.iloc[1]).prediction == "carp"
    assert fish.predict(pandas.DataFrame([[81, 11]])).tolist() == ["eel"]


@pytest.mark.parametrize("weighting", ["uniform", "inverse", "inverse_square"])
@pytest.mark.parametrize("scaling", ["zscore", "mad", "range", "none"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "minkowski", "cosine", "mahalanobis", "gower"])
def test_the_unit_of_the_attributes_changes_nothing(metric, scaling, weighting):
    (facts, worth), queries = houses(400), houses(50, seed=1)[0][:, :3]
    settings = Settings(5, metric, p=3, scaling=scaling, weighting=weighting)
    usual, tiny, huge = (
        Model(Dataset.from_arrays(facts[:, :3] * unit, worth), settings).predict(queries * unit)
        for unit in (1, 1e-180, 1e140)
    )
    assert tiny == pytest.approx(usual) and huge == pytest.approx(usual)


@pytest.mark.parametrize("copies", [0, 3])
def test_mahalanobis_tells_classes_apart_with_more_attributes_than_rows(copies):
    rng, classes = np.random.default_rng(0), np.arange(60) % 2
    rows = rng.normal(size=(60, 300)) + classes[:, None]
    rows[:copies] = rows[10 : 10 + copies]
    assert (
        Model(Dataset.from_arrays(rows, classes), Settings(metric="mahalanobis")).leave_one_out([1, 5]).min()
        == 1
    )


@pytest.mark.parametrize("rank", [3, 12])
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_mahalanobis_on_a_wide_table_is_that_of_the_whole_covariance(rank, gaps):
    rng = np.random.default_rng(0)
    rows, queries = rng.normal(size=(12, rank)) @ rng.normal(size=(rank, 40)), rng.normal(size=(3, 40))
    rows[:, 7] = 1.5
    rows[0, 3] = np.nan if rank == 12 else rows[0, 3]
    queries[rng.random(queries.shape) < gaps] = np.nan
    model = Model(Dataset.from_arrays(rows, np.arange(12) % 2), Settings(12, "mahalanobis"))
    scaled = np.nan_to_num(rows - np.nanmean(rows, 0)) / np.maximum(np.nanstd(rows, 0), 1e-9)
    for query, found in zip(queries, model.neighbors(queries)[0], strict=True):
        given = ~np.isnan(query) & (np.arange(40) != 7)
        shrinkage = (12 / (12 + given.sum())) ** 2 if rank == 12 else 1
        covariance = np.cov(scaled[:, given].T) * np.where(np.eye(given.sum()), 1, shrinkage)
        steps = (query - np.nanmean(rows, 0))[given] / np.nanstd(rows, 0)[given] - scaled[:, given]
        squares = np.einsum("ra,ab,rb->r", steps, np.linalg.pinv(covariance, 1e-10), steps)
        assert found == pytest.approx(np.sort(squares**0.5))
