from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.distance_terms import distance_terms, nearest_unlike_neighbor
from knn_desktop.engine.learning.methods import learn
from knn_desktop.engine.runtime.progress import Canceled
from knn_desktop.files.projects.archive import read_project, write_project
from knn_desktop.project import Project

TOWNS = ("ash", "elm", "fir", "oak")


def houses(rows, seed=0, gaps=0.0, has_classes=False):
    """The price rests on the area, the age and the town. The rooms follow the area, and eight more are
    noise."""
    rng = np.random.default_rng(seed)
    area, age, town = rng.lognormal(0, 0.4, rows), rng.uniform(0, 1, rows), rng.integers(4, size=rows)
    price = 100 * area + 60 * (age - 0.5) ** 2 + 25 * town + rng.normal(0, 5, rows)
    cells = {"area": area, "age": age, "rooms": area + rng.normal(0, 0.1, rows), "town": town * 1.0}
    cells |= {f"noise {n}": rng.normal(size=rows) for n in range(8)}
    columns = [
        Column(name, "nominal", values, TOWNS) if name == "town" else Column(name, "numeric", values)
        for name, values in ((n, np.where(rng.random(rows) < gaps, np.nan, v)) for n, v in cells.items())
    ]
    target = Column("price", "numeric", price)
    if has_classes:
        target = Column("price", "nominal", np.digitize(price, [130, 170]) * 1.0, ("cheap", "dear", "grand"))
    return Dataset((*columns, target), "price")


def auto(data, settings=None, seed=0):
    return Model(data, learn("auto", data, settings or Settings(), seed))


def rmse(model, queries):
    return float(np.sqrt(np.mean((model.predict(queries) - queries["price"].values) ** 2)))


def only(data, names):
    blank = np.full(len(data), np.nan)
    kept = (*names, data.target)
    return replace(data, columns=tuple(c if c.name in kept else c.with_values(blank) for c in data.columns))


@pytest.fixture(scope="module")
def model():
    return auto(houses(800))


def test_it_finds_what_matters_among_noise(model):
    queries = houses(300, 1)
    assert rmse(model, queries) < 9 < 25 < rmse(Model(model.data), queries)


@pytest.mark.parametrize("has_classes", [False, True])
def test_a_prediction_is_a_gaussian_vote_of_real_rows(has_classes):
    model, queries = auto(houses(400, has_classes=has_classes)), houses(20, 1)
    rows, at = (model.coordinates(model.space.query_points(table)) for table in (model.data, queries))
    squares = ((at[:, None] - rows) ** 2).sum(-1)
    near = squares.argsort()[:, : model.k]
    votes = np.exp(-np.take_along_axis(squares, near, 1) / (2 * model.settings.width**2))
    outcomes = np.eye(3)[model.targets.astype(int)] if has_classes else model.targets[:, None]
    expected = np.einsum("qk,qkc->qc", votes / votes.sum(1, keepdims=True), outcomes[near])
    found = model.probabilities(queries) if has_classes else model.predict(queries)[:, None]
    assert found == pytest.approx(expected)


def test_a_product_of_attributes_is_found():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(1500, 10))
    labels = points[:, 2] * points[:, 7] > 0
    model = auto(Dataset.from_arrays(points[:1000], labels[:1000]))
    assert np.mean(model.predict(points[1000:]) == labels[1000:]) > 0.93


@pytest.mark.parametrize("names", [["rooms"], ["rooms", "town"], ["area", "age", "town"]])
def test_a_few_facts_do_nearly_as_well_as_auto_on_those_alone(model, names):
    queries = houses(300, 1)
    assert rmse(model, only(queries, names)) < 1.15 * rmse(auto(model.data.select(names)), queries)


def test_an_attribute_that_is_lacking_is_made_up_for_by_one_that_follows_it(model):
    queries = houses(300, 1)
    assert rmse(model, only(queries, [name for name in queries.names if name != "area"])) < 14


@pytest.mark.parametrize(
    "names", [["rooms", "town"], ["age", "rooms", "town", *(f"noise {n}" for n in range(8))]]
)
def test_one_query_with_gaps_is_explained_as_it_is_predicted_among_many(model, names):
    queries = only(houses(1200, 1), names)
    answers = model.predict(queries)
    for row in range(3):
        query = queries.take(np.array([row]))
        vote = model.explain(query)
        terms = distance_terms(model, model.space.query_points(query), vote.rows)
        cited = {c.name for c, own in zip(terms.columns, terms.terms, strict=True) if not np.isnan(own).all()}
        assert vote.prediction == pytest.approx(answers[row])
        assert terms.distances == pytest.approx(vote.distances)
        assert np.nansum(terms.terms, 0) == pytest.approx(vote.distances**2)
        assert cited == set(names)
        assert ((terms.trend_shares >= 0) & (terms.trend_shares <= 1 + 1e-9)).all()


def test_the_nearest_unlike_neighbor_is_measured_as_the_voters_are():
    model = auto(houses(300, has_classes=True))
    for query in (houses(1, 1), only(houses(1, 1), ["rooms"])):
        point, vote = (
            model.space.query_points(query),
            model.with_settings(replace(model.settings, k=None)).explain(query),
        )
        others = [row for row in vote.rows if model.classes[int(model.targets[row])] != vote.prediction]
        assert nearest_unlike_neighbor(model, point, vote.prediction) == others[0]


def test_scattered_gaps_in_rows_and_queries_cost_little():
    model, queries = auto(houses(800, gaps=0.1)), houses(300, 1, gaps=0.1)
    assert rmse(model, queries) < 0.6 * rmse(Model(model.data), queries)


def test_categories_match_by_name_and_an_unseen_one_gets_an_answer(model):
    queries = houses(50, 1)
    turned = queries.with_column("town", queries["town"].reordered(TOWNS[::-1]))
    unseen = queries.with_column("town", Column.of_labels("town", ["yew"] * 50))
    assert (model.predict(turned) == model.predict(queries)).all()
    assert rmse(model, unseen) < 40


def test_every_kind_of_attribute_takes_part():
    rng = np.random.default_rng(0)
    for kind, levels in [("date", None), ("ordinal", TOWNS), ("binary", ("no", "yes")), ("text", TOWNS)]:
        cells = rng.integers(len(levels or TOWNS), size=200) * 1.0
        noise = [Column(f"noise {n}", "numeric", rng.normal(size=200)) for n in range(9)]
        target = Column("price", "numeric", cells * 10 + rng.normal(size=200))
        data = Dataset((Column("sign", kind, cells, levels), *noise, target), "price")
        assert rmse(auto(data), data.take(np.arange(100, 200))) < 2, kind


def test_a_category_of_many_states_counts_by_its_mean_target():
    rng = np.random.default_rng(0)
    codes, effects = rng.integers(200, size=4000), rng.normal(0, 10, 200)
    town = Column("town", "nominal", codes * 1.0, tuple(f"town {n}" for n in range(200)))
    data = Dataset((town, Column("price", "numeric", effects[codes] + rng.normal(size=4000))), "price")
    assert rmse(auto(data.take(np.arange(3000))), data.take(np.arange(3000, 4000))) < 3


def test_many_classes_and_many_columns():
    rng = np.random.default_rng(0)
    labels = rng.integers(40, size=1400)
    points = np.c_[rng.normal(0, 4, (40, 3))[labels], np.zeros((1400, 300))] + rng.normal(0, 0.3, (1400, 303))
    model = auto(Dataset.from_arrays(points[:1200], labels[:1200]))
    assert np.mean(model.predict(points[1200:]) == labels[1200:]) > 0.9


def test_balance_catches_the_rare_class():
    rng = np.random.default_rng(0)
    labels = rng.random(3000) < 0.04
    points = rng.normal(size=(3000, 5)) + 1.5 * labels[:, None] * [1, 0, 0, 0, 0]
    data, rare = Dataset.from_arrays(points[:2000], labels[:2000]), points[2000:][labels[2000:]]
    assert (
        auto(data).predict(rare).mean() < 0.3 < 0.6 < auto(data, Settings(balance=True)).predict(rare).mean()
    )


@pytest.mark.parametrize("unit", [1e-180, 1e140])
def test_the_unit_changes_nothing(unit):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(150, 3))
    usual, other = (
        auto(Dataset.from_arrays(points * u, points[:, 0])).predict(points * u) for u in (1, unit)
    )
    assert other == pytest.approx(usual, abs=1e-3)


def test_tiny_and_constant_tables_give_an_answer_or_a_plain_refusal():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        rows = rng.integers(2, 12)
        points = np.where(
            rng.random((rows, 3)) < 0.2, np.nan, rng.integers(rng.integers(1, 4), size=(rows, 3))
        )
        data = Dataset.from_arrays(points, rng.integers(3, size=rows) * (1.0 if seed % 2 else 1))
        try:
            model = auto(data)
        except InputError as refusal:
            assert "nothing to learn" in str(refusal)
            continue
        assert np.isfinite(model.predict(np.ones((2, 3)))).all()


def test_it_is_seeded_and_an_attribute_of_weight_0_stays_out():
    data, settings = houses(200), Settings(weights={"area": 0})
    first = learn("auto", data, settings, 1)
    assert first == learn("auto", data, settings, 1) != learn("auto", data, settings, 2)
    assert "area" not in [each.name for each in first.learned_space.inputs]


def test_equal_rows_are_at_distance_0(model):
    doubled = model.data.take(np.arange(len(model.data)).repeat(2))
    assert (
        not Model(replace(doubled, ids=np.empty(0, np.intp)), model.settings)
        .distances()
        .diagonal(1)[::2]
        .any()
    )


def test_it_can_be_canceled():
    def cancel(fraction):
        if fraction > 0.3:
            raise Canceled

    with pytest.raises(Canceled):
        learn("auto", houses(300), Settings(), 0, cancel)


def test_a_project_keeps_it_and_a_damaged_one_is_refused(tmp_path):
    model, queries, path = auto(houses(300, gaps=0.1)), houses(30, 1, gaps=0.3), tmp_path / "auto.knn"
    write_project(Project(model.data, model.settings), path)
    opened = read_project(path)
    assert opened.settings == model.settings
    assert (Model(opened.data, opened.settings).predict(queries) == model.predict(queries)).all()
    space = model.settings.learned_space
    broken = replace(space, auto=replace(space.auto, matrix=space.auto.matrix[1:]))
    with pytest.raises(InputError, match="Auto's space"):
        write_project(Project(model.data, replace(model.settings, learned_space=broken)), path)
    assert read_project(path).settings == model.settings
