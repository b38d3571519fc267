import json
from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings, read_table
from knn_desktop.engine.evaluation.confidence_intervals import wilson_interval
from knn_desktop.engine.evaluation.curves import best_index, k_curve, width_curve
from knn_desktop.engine.evaluation.held_out_votes import misclassified_rows
from knn_desktop.engine.evaluation.scores import quick_score, spell_score
from knn_desktop.engine.knn.learned.space import DroppedRows
from knn_desktop.engine.knn.metrics import METRICS
from tests.engine.random_tables import random_kinds, random_settings, random_table


@pytest.mark.parametrize("values", [False, True])
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("metric", METRICS)
def test_running_totals_equal_the_ordinary_vote_at_every_k(metric, seed, values):
    rng = np.random.default_rng([seed, list(METRICS).index(metric)])
    kinds = random_kinds(rng)
    data = random_table(rng, kinds, rng.choice([12, 90]), rng.choice([0, 0.15]), values)
    settings = random_settings(rng, metric, len(kinds))
    if seed == 0:
        settings = replace(settings, dropped=DroppedRows("target", data.ids[2::3]))
    curve = k_curve(Model(data, settings), [1, 2, 3, 4, 6, 9, 20, 500 if seed % 2 else 1])
    for k, training, left_out in zip(curve.values.tolist(), curve.training, curve.left_out, strict=True):
        model = Model(data, replace(settings, k=k))
        truth = model.targets[model.scored_rows]
        errors = model.answers(model.points_of(model.scored_rows)) - truth
        groups = truth if settings.balance else np.zeros(len(truth))
        right = np.mean([np.mean(errors[groups == group] == 0) for group in set(groups)])
        assert training == pytest.approx(np.sqrt(np.mean(errors**2)) if values else right, abs=1e-9)
        assert left_out == pytest.approx(quick_score(model).value, abs=1e-9)


def test_wine_matches_scikit_learn_but_for_tied_votes(real, reference):
    data = read_table(real / "wine.data", target="column 1", kinds={"column 1": "nominal"})
    results = json.loads((reference / "wine_loo.json").read_text())["results"]
    for weighting, name in (("uniform", "uniform"), ("inverse", "distance")):
        scores = Model(data, Settings(weighting=weighting)).leave_one_out([each["k"] for each in results])
        for each, score in zip(results, scores, strict=True):
            low, high = each[name]["correct_range_over_tie_rules"]
            assert low <= round(score * 178) <= high
            wrong = misclassified_rows(Model(data, Settings(each["k"], weighting=weighting)))
            assert set(wrong) ^ set(each[name]["wrong_rows"]) <= set(each[name]["tied_rows"])


@pytest.mark.parametrize("copies", [2, 60], ids=["too few to merge", "merged"])
def test_copies_are_left_out_together(copies):
    rng = np.random.default_rng(copies)
    rows = np.append(np.arange(120), rng.integers(20, size=copies))
    points, classes = rng.normal(size=(120, 4))[rows], rng.integers(3, size=120)[rows]
    model = Model(Dataset.from_arrays(points, classes), Settings(scaling="none"))
    assert (model.training.counts is None) == (copies == 2)
    curve = k_curve(model, [1, 2, 5])
    assert curve.copies == copies
    for k, score in zip([1, 2, 5], curve.fairest, strict=True):
        others = (Dataset.from_arrays(points[rows != row], classes[rows != row]) for row in rows)
        answers = [
            Model(d, Settings(k, scaling="none")).predict(p)[0] for d, p in zip(others, points, strict=True)
        ]
        assert score == pytest.approx(np.mean(answers == classes))


def test_the_red_wines_copies_no_longer_make_one_neighbor_best(real):
    data = read_table(real / "winequality-red.csv", target="quality", kinds={"quality": "nominal"})
    curve = k_curve(Model(data))
    textbook = k_curve(Model(data, Settings(copies_together=False)))
    assert (curve.copies, round(textbook.left_out[0], 2)) == (240, 0.66)
    assert curve.left_out[0] == 844 / 1599  # from the whole distance matrix, by scipy
    assert textbook.left_out.argmax() == 0
    assert curve.best > 5


def test_among_equal_scores_the_largest_k_is_best():
    assert best_index(np.array([0.9, 0.8, 0.9, 0.7]), is_gain=True) == 2
    assert best_index(np.array([2.0, 1.0, 1.0 + 1e-13, 3.0]), is_gain=False) == 2


def test_the_width_curve_scores_each_width_and_has_its_best_inside():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 150)
    model = Model(
        Dataset.from_arrays(x, np.sin(x) + rng.normal(0, 0.3, 150)), Settings(None, weighting="gaussian")
    )
    curve = width_curve(model)
    assert curve.values[0] < curve.best < curve.values[-1]
    best = model.with_settings(replace(model.settings, width=curve.best))
    assert curve.left_out.min() == pytest.approx(quick_score(best).value)
    assert curve.baseline == pytest.approx(model.targets.std())


def test_a_sampled_score_says_so_and_brackets_the_whole_one():
    rng = np.random.default_rng(0)
    classes = rng.integers(2, size=3000)
    model = Model(Dataset.from_arrays(rng.normal(size=(3000, 2)) + classes[:, None], classes))
    whole, sampled = quick_score(model), quick_score(model, most_rows=500)
    assert (whole.sampled, whole.rows, sampled.sampled, sampled.rows) == (False, 3000, True, 500)
    assert sampled.interval[0] < whole.value < sampled.interval[1]


def test_there_is_no_score_without_two_labeled_rows():
    assert quick_score(Model(Dataset.from_arrays([[2.0], [3.0]]))) is None
    lonely = Model(Dataset.from_arrays([[2.0], [3.0]], ["a", None]))
    assert quick_score(lonely) is None
    with pytest.raises(InputError, match="two labeled rows"):
        k_curve(lonely)


@pytest.mark.parametrize(("right", "rows"), [(0, 5), (7, 10), (140, 150), (30, 30)])
def test_the_interval_is_wilsons(right, rows):
    from scipy.stats import binomtest

    expected = binomtest(right, rows).proportion_ci(method="wilson")
    assert wilson_interval(right / rows, rows) == pytest.approx(tuple(expected))


def test_only_a_perfect_score_is_spelled_as_100_percent():
    assert [spell_score(share, True, 0) for share in (0.934, 0.998, 1.0)] == ["93%", "99%", "100%"]
    assert [spell_score(value, False) for value in (3.14159, 12345.6)] == ["3.14", "12,346"]


@pytest.mark.parametrize("balance", [False, True])
def test_more_classes_than_neighbors_get_the_ordinary_vote(balance):
    rng = np.random.default_rng(0)
    classes = rng.integers(40, size=400)
    data = Dataset.from_arrays(rng.normal(size=(400, 2)).round(1) + classes[:, None], classes)
    expected = [
        quick_score(Model(data, Settings(k, balance=balance))).as_balanced(False).value for k in range(1, 7)
    ]
    assert Model(data, Settings(balance=balance)).leave_one_out(range(1, 7)).tolist() == expected
