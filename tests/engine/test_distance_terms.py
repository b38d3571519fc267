import math

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.distance_terms import distance_terms, nearest_unlike_neighbor, presence_counts
from knn_desktop.engine.knn import fitted_metric
from knn_desktop.engine.knn.learned.space import LearnedSpace, NetworkLayer, inputs_of
from knn_desktop.engine.knn.metrics import METRICS
from tests.engine.brute_force import FLAGS, MEASURES, BruteForce, equal, rows_of
from tests.engine.random_tables import random_kinds, random_settings, random_table

every_trial = pytest.mark.parametrize(("metric", "seed"), [(m, seed) for m in METRICS for seed in range(12)])


def trial(metric, seed):
    rng = np.random.default_rng([seed, 3, list(METRICS).index(metric)])
    kinds = random_kinds(rng)
    data = random_table(rng, kinds, 14, rng.choice([0, 0.15]))
    settings = random_settings(rng, metric, len(kinds))
    return Model(data, settings), BruteForce(data, settings), rows_of(data)


def plain_term(plain, a, x, y):
    """One attribute's term, or None if it is skipped."""
    settings, kind, w = plain.settings, plain.kinds[a], plain.weights[a]
    metric, copies = settings.metric, 2 if kind == "nominal" and settings.one_hot else 1
    if metric in ("gower", "matching", "jaccard"):
        presence = kind in {"gower": ["asymmetric"], "matching": [], "jaccard": ["numeric", *FLAGS]}[metric]
        if x[a] is None or y[a] is None or (presence and x[a] == y[a] == 0):
            return None
        if presence:
            return w * ((x[a] != 0) != (y[a] != 0))
        return copies * w * (plain.delta(a, x[a], y[a]) if metric == "gower" else x[a] != y[a])
    x, y = plain.filled(x), plain.filled(y)
    if metric == "hamming":
        return copies * w * (x[a] is None or x[a] != y[a])
    if metric == "chebyshev":
        return w * plain.delta(a, x[a], y[a])
    power = {"manhattan": 1, "minkowski": settings.p}.get(metric, 2)
    return copies * w * plain.delta(a, x[a], y[a]) ** power


@every_trial
def test_the_terms_give_the_distance_and_each_is_its_attributes_own(metric, seed):
    model, plain, rows = trial(metric, seed)
    breakdown = distance_terms(model, model.points_of(np.array([0])).as_rows(), np.arange(len(rows)))
    weighted = [a for a, weight in enumerate(plain.weights) if weight]
    assert [column.name for column in breakdown.columns] == [f"a{a}" for a in weighted]
    for row, cells in enumerate(rows):
        terms, expected = breakdown.terms[:, row], plain.distance(rows[0], cells)
        assert breakdown.distances[row] == pytest.approx(expected, abs=1e-7)
        if np.isnan(terms).all():
            assert expected == 2 if metric == "cosine" else expected in (0, 1)
            continue
        total = np.nanmax(terms) if metric == "chebyshev" else np.nansum(terms)
        if breakdown.divisors is not None:
            total /= breakdown.divisors[row]
        power = {"euclidean": 2, "mahalanobis": 2, "minkowski": plain.settings.p}.get(metric, 1)
        assert total ** (1 / power) == pytest.approx(expected, abs=1e-7)
        if expected > 1e-7:
            assert np.nansum(breakdown.shares[:, row]) == pytest.approx(1)
            if metric != "chebyshev":
                assert breakdown.shares[:, row] == pytest.approx(terms / np.nansum(terms), nan_ok=True)
        for term, a in zip(terms, weighted, strict=True):
            # Under cosine and whitening, a term depends on the other attributes too.
            if metric != "cosine" and not (metric == "mahalanobis" and plain.kinds[a] in MEASURES):
                own = plain_term(plain, a, rows[0], cells)
                assert term == pytest.approx(math.nan if own is None else own, nan_ok=True, rel=1e-9)


@every_trial
def test_the_counts_are_of_the_binary_attributes_that_both_rows_have(metric, seed):
    model, plain, rows = trial(metric, seed)
    binary = (*FLAGS, "numeric") if metric == "jaccard" else FLAGS
    for row in range(1, 5):
        cells = zip(rows[0], rows[row], plain.kinds, plain.weights, strict=True)
        states = [(x != 0, y != 0) for x, y, kind, w in cells if w and kind in binary and None not in (x, y)]
        expected = [states.count((x, y)) for x in (True, False) for y in (True, False)]
        assert list(presence_counts(model, 0, row)) == expected


@every_trial
def test_the_rival_is_the_first_of_the_nearest_rows_of_other_classes(metric, seed, monkeypatch):
    monkeypatch.setattr(fitted_metric, "CELLS_AT_ONCE", 8)
    model, plain, rows = trial(metric, seed)
    for row, name in enumerate(model.class_names):
        given = plain.given(rows[row])
        others = {n: cells for n, (cells, label) in plain.labeled.items() if label != name and n != row}
        distances = {n: given.distance(rows[row], cells) for n, cells in others.items() if given.knows(cells)}
        expected = min((n for n, d in distances.items() if equal(d, min(distances.values()))), default=None)
        assert nearest_unlike_neighbor(model, model.points_of(np.array([row])), name, row) == expected


def test_a_table_of_one_class_has_no_rival():
    model = Model(Dataset.from_arrays([2, 3], ["a", "a"]))
    assert nearest_unlike_neighbor(model, model.points_of(np.array([0])), "a") is None


def test_shares_survive_a_power_at_which_the_terms_overflow():
    model = Model(
        Dataset.from_arrays([[0, 0], [900, 300]]), Settings(metric="minkowski", p=500, scaling="none")
    )
    breakdown = distance_terms(model, model.points_of(np.array([0])), np.array([1]))
    assert breakdown.shares[:, 0] == pytest.approx([1, 0])
    assert breakdown.distances == pytest.approx([900])


def test_in_a_learned_space_the_terms_are_its_axes():
    data = random_table(np.random.default_rng(1), ["numeric", "numeric", "nominal"], 40)
    plain = Model(data)
    inputs = inputs_of(plain.space)
    width = plain.coordinates(plain.points_of()).shape[1]
    layer = NetworkLayer(np.random.default_rng(2).normal(size=(2, width)), np.zeros(2))
    model = Model(data, Settings(learned_space=LearnedSpace("a map", "target", inputs, (layer,))))
    breakdown = distance_terms(model, model.points_of(np.array([0])), np.array([1]))
    gap = np.diff(plain.coordinates(plain.points_of())[:2], axis=0)[0] @ layer.matrix.T
    assert breakdown.terms[:, 0] == pytest.approx(gap**2)
