from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings
from knn_desktop.engine.data.log_scale import LogScale, is_skewed
from knn_desktop.engine.evaluation.held_out_votes import votes_for
from knn_desktop.engine.evaluation.scores import quick_score
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.learning.methods import METHODS
from tests.engine.brute_force import BruteForce, logarithm, rows_of
from tests.engine.random_tables import random_settings, random_table


def skewed(rows=150, attributes=2, classes=False):
    """A table on logarithmic scales, and the same one with the logarithms as its cells."""
    rng = np.random.default_rng(rows)
    logs = rng.normal(2, 1, (rows, attributes))
    heights = np.sin(logs).sum(1) + rng.normal(3, 0.1, rows)
    data = Dataset.from_arrays(10**logs, heights > 4 if classes else 10**heights)
    plain = Dataset.from_arrays(logs, heights > 4 if classes else heights)
    return data.with_logs(data.names[:attributes] if classes else data.names), plain


def test_every_number_has_a_place_and_comes_back():
    values = np.array([-1e6, -3, -0.5, -0.1, 0, 0.2, 0.5, 7, 129_900, 2e5, 1.25e40, np.nan])
    scale = LogScale(0.5)
    assert (np.diff(scale.coordinates(values[:-1])) > 0).all()
    assert scale.coordinates(values[:-1]) == pytest.approx([logarithm(value, 0.5) for value in values[:-1]])
    assert scale.values(scale.coordinates(values))[:-2].tolist() == values[:-2].tolist()
    assert scale.values(scale.coordinates(values))[-2:] == pytest.approx(values[-2:], nan_ok=True)
    assert scale.values([np.log10(221.309), 1e9], 0.002) == pytest.approx([221, 1e150])


def test_the_line_ends_at_the_smallest_size_or_far_below_positive_values():
    assert LogScale.fitting(np.array([0, 3, -2, np.nan])).linear_within == 2
    assert LogScale.fitting(np.array([5, 300, np.nan])).linear_within == 0.005
    assert LogScale.fitting(np.array([0.0])).linear_within == 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("metric", METRICS)
def test_distances_and_values_match_brute_force_with_zeros_negatives_and_gaps(metric, seed):
    rng, kinds = np.random.default_rng(seed), ["numeric", "nominal", "numeric", "duration"]
    data = random_table(rng, kinds, 30, 0.1, values=True).with_logs(["a0", "a3", "target"])
    settings, queries = random_settings(rng, metric, 4), random_table(rng, kinds, 10, 0.1)
    queries = queries.take(queries["a0"].known)
    model, plain = Model(data, settings), BruteForce(data, settings)
    assert model.predict(queries) == pytest.approx([*map(plain.mean, rows_of(queries))], abs=1e-9)
    found = sorted(model.explain(queries.take(slice(1))))
    assert np.array(found) == pytest.approx(np.array(plain.voters(rows_of(queries)[0])), abs=1e-9)


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(weighting="inverse", metric="manhattan"),
        Settings(k=12, degree=1),
        Settings(k=None, weighting="gaussian", width=0.4),
        Settings(k=None, weighting="gaussian", width=0.4, degree=1),
    ],
)
def test_values_and_maps_are_those_of_the_logarithms(settings):
    data, plain = skewed(600)
    model, other = Model(data, settings), Model(plain, settings)
    queries = np.random.default_rng(0).uniform(0, 4, (300, 2))
    assert model.predict(10**queries) == pytest.approx(10 ** other.predict(queries), rel=1e-8)
    found = model.regions((1, 1000), (10, 10_000), (90, 90))
    assert found == pytest.approx(10 ** other.regions((0, 3), (1, 4), (90, 90)), rel=1e-6)


def test_errors_are_in_the_targets_own_units():
    data, _ = skewed(40)
    plain = BruteForce(data, Settings())
    errors = [plain.mean(row, number) - value for number, (row, value) in plain.labeled.items()]
    rmse = np.sqrt(np.mean(np.square(errors)))
    assert quick_score(Model(data)).value == pytest.approx(rmse)
    assert Model(data).leave_one_out([1, 2, 5, 9])[2] == pytest.approx(rmse)


@pytest.mark.parametrize("method", ["auto", "nca", "neural", "select"])
def test_learning_sees_the_logarithms_and_lapses_without_them(method):
    data, plain = skewed(80, 3, classes=method == "nca")
    learned, expected = (
        METHODS[method].learn(table, Settings(), 0, lambda _: None) for table in (data, plain)
    )
    queries = np.random.default_rng(0).uniform(1, 3, (20, 3))
    found, wanted = Model(data, learned).predict(10**queries), Model(plain, expected).predict(queries)
    assert (found if data.has_classes else np.log10(found)) == pytest.approx(wanted, rel=0.02)
    assert not Model(data.with_logs([]), learned).settings.has_learned_space


def test_only_numbers_have_a_logarithm_and_it_survives_edits():
    data, _ = skewed(20, classes=True)
    with pytest.raises(InputError, match="holds classes"):
        data.with_logs("target")
    with pytest.raises(InputError, match="is nominal"):
        replace(data, target=None).with_logs("target")
    column = data["column 1"]
    assert data.take(slice(3)).with_cells("column 1", [0], [0])["column 1"].log == column.log
    assert column.with_levels().log is None


def test_a_long_right_tail_suggests_a_logarithm():
    rng = np.random.default_rng(0)
    tail = rng.lognormal(size=500)
    assert is_skewed(tail) and is_skewed(np.floor(5 * tail))
    assert not any(map(is_skewed, [rng.normal(9, 1, 500), -tail, tail * (tail > 2), np.ones(50), tail[:0]]))


def test_a_held_out_row_with_nothing_known_gets_the_geometric_mean_of_a_logarithmic_target():
    model = Model(Dataset.from_arrays([2, 3, 4], [1.0, 10.0, 100.0]).with_logs(["target"]))
    assert votes_for(model, model.space.query_points([[np.nan]]))[0] == pytest.approx([10])
