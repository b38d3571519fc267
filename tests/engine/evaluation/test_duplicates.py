from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings, read_table
from knn_desktop.engine.evaluation.curves import k_curve, width_curve
from knn_desktop.engine.evaluation.duplicates import find_copies
from knn_desktop.engine.evaluation.folds import models_of_splits
from knn_desktop.engine.evaluation.held_out_votes import misclassified_rows
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.engine.evaluation.schemes import hold_out, k_fold, sampled_folds
from knn_desktop.engine.evaluation.scores import quick_score
from knn_desktop.engine.learning.cross_validation import cross_validate, honest_score, learn_and_score
from knn_desktop.engine.learning.methods import METHODS, learn
from knn_desktop.engine.projection import Axes, Projection
from knn_desktop.figures.captions import projection_scores
from tests.engine import brute_force_scores as reference


def oversampled(attributes=3, seed=0):
    """Pure noise: 180 rows of one class, and 20 of the other nine times each."""
    rows = np.append(np.arange(180), np.repeat(np.arange(180, 200), 9))
    points = np.random.default_rng(seed).normal(size=(200, attributes)).round(2)
    return Dataset.from_arrays(points[rows], np.where(rows < 180, "ok", "fraud"), list("abcde")[:attributes])


def with_heaps(*heaps, rows=140):
    """Rows near 40 of one class, and for each (cells, size), equal rows of another."""
    points = np.random.default_rng(0).normal(40, 8, (rows, 4)).round(2)
    points = np.vstack([points, *(np.tile(cells, (size, 1)) for cells, size in heaps)])
    return Dataset.from_arrays(points, np.where(np.arange(len(points)) < rows, "stay", "leave"))


@pytest.mark.parametrize("attributes", [3, 5])
def test_oversampled_noise_scores_at_chance_everywhere(attributes):
    data, settings = oversampled(attributes), Settings(1)
    model = Model(data, settings)
    drawn = projection_scores(Projection(model, Axes("a", "b")))
    scores = [
        drawn.whole.value,
        drawn.map.value,
        left_out_predictions(model).score.value,
        k_curve(model).left_out[0],
        width_curve(Model(data, Settings(1, weighting="gaussian"))).left_out.max(),
        1 - len(misclassified_rows(model)) / 360,
        cross_validate(data, settings, k_fold(data)).score.value,
        cross_validate(data, settings, hold_out(data)).score.value,
        honest_score(data, settings).value,
    ]
    assert scores == pytest.approx([0.5] * len(scores), abs=0.12)
    assert drawn.text.endswith("160 copies held out together")


def test_the_textbooks_score_is_one_setting_away_and_says_that_copies_flatter_it():
    data, settings = oversampled(), Settings(1, copies_together=False)
    model, textbook = Model(data, settings), Model(data, Settings(1)).leave_one_out()[0]
    assert quick_score(model).value == k_curve(model).left_out[0] == textbook > 0.9
    assert honest_score(data, settings).value > 0.9
    assert projection_scores(Projection(model, Axes())).text.endswith("flattered by 160 copies")


@pytest.mark.parametrize("name", [name for name in METHODS if name != "best-width"])
def test_no_method_finds_anything_in_oversampled_noise(name):
    assert learn_and_score(name, oversampled(), Settings(1)).after.value < 0.65


def test_gains_and_editing_see_through_copies():
    data = oversampled()
    assert learn("info-gain", data, Settings()).weights is None
    assert (Model(data, learn("edit", data, Settings(1))).voting_rows >= 180).sum() < 60


@pytest.mark.parametrize("target", ["classes", "balanced", "values"])
@pytest.mark.parametrize("weighting", ["uniform", "inverse", "gaussian"])
def test_scores_equal_brute_force_when_copies_differ_in_their_targets(target, weighting):
    rng = np.random.default_rng(len(target) + len(weighting))
    points = rng.integers(25, size=(36, 3))[np.append(np.arange(36), rng.integers(12, size=20))]
    targets = rng.choice(3, 56, p=[0.6, 0.3, 0.1]) + (0.5 if target == "values" else 0)
    data = Dataset.from_arrays(points, targets, list("abc"))
    copies, settings = reference.equal_rows(data), Settings(weighting=weighting, balance=target == "balanced")
    curve = k_curve(Model(data, settings), [1, 2, 6])
    assert curve.copies == 20
    for k, by_curve in zip([1, 2, 6], curve.left_out, strict=True):
        own = replace(settings, k=k)
        scores = projection_scores(Projection(Model(data, own), Axes("a", "b")))
        assert [by_curve, scores.whole.value] == pytest.approx([reference.score(data, own, copies)] * 2)
        assert scores.map.value == pytest.approx(reference.score(data.select(["a", "b"]), own, copies))


def test_copies_do_not_narrow_the_interval():
    rng = np.random.default_rng(0)
    points, classes = rng.normal(size=(60, 3)), rng.integers(2, size=60)
    for targets in (classes, classes + 0.5):
        once = quick_score(Model(Dataset.from_arrays(points, targets), Settings(1)))
        often = Dataset.from_arrays(np.tile(points, (5, 1)), np.tile(targets, 5))
        assert quick_score(Model(often, Settings(1))).interval == pytest.approx(once.interval, rel=0.01)


@pytest.mark.parametrize(("copies", "are_common"), [(10, False), (11, True)])
def test_copies_are_common_over_five_percent_and_fewer_still_stay_out_of_best_and_folds(copies, are_common):
    rng = np.random.default_rng(0)
    rows = np.arange(200) % (200 - copies)
    data = Dataset.from_arrays(rng.normal(size=(200, 3))[rows], rng.integers(2, size=200)[rows])
    model = Model(data, Settings(1))
    assert (find_copies(data).count, find_copies(data).are_common) == (copies, are_common)
    assert (quick_score(model).value < model.leave_one_out()[0]) == are_common
    assert k_curve(model).fairest[0] < model.leave_one_out()[0]
    assert not any(set(rows[training]) & set(rows[test]) for training, test in k_fold(data))


def test_copies_may_have_gaps_and_either_zero():
    points = np.random.default_rng(0).normal(size=(40, 4))
    points[:10, 0], points[10:20, 1] = np.nan, 0.0
    again = np.where(np.isnan(points), -np.nan, np.where(points == 0, -0.0, points))
    assert find_copies(Dataset.from_arrays(np.vstack([points, again]), [0, 1] * 40)).count == 40


@pytest.mark.parametrize(
    "heaps",
    [
        [([0, 0, 0, 0], 60)],
        [([0.05, 0.05, 0.1, 1], 60)],
        [([40, 40, 40, 40], 60)],
        [([0, 0, 0, 0], 30), ([99, 99, 99, 99], 30)],
        [([0, 0, 0, 0], 30), ([0, np.nan, 0, 0], 30)],
    ],
    ids=["zeros", "detection limits", "a default", "floor and ceiling", "zeros and gaps"],
)
def test_a_heap_of_equal_rows_is_not_copies(heaps):
    data = with_heaps(*heaps)
    found = cross_validate(data, Settings(), k_fold(data, 10))
    assert (find_copies(data).count, found.score.rows, found.recall[0]) == (0, 200, 1)
    assert quick_score(Model(data)).value == Model(data).leave_one_out()[0]


def test_a_heap_split_by_a_category_is_not_copies_and_does_not_hide_real_ones():
    heap = with_heaps(([0, 0, 0, 0], 60))
    rows = np.append(np.arange(200), np.arange(30))
    points = np.column_stack([*(column.values[rows] for column in heap.attributes), rows % 4])
    assert find_copies(Dataset.from_arrays(points, rows < 140)).count == 30


def test_rows_that_are_equal_by_coincidence_are_not_copies():
    rng = np.random.default_rng(0)
    ratings = np.tile(rng.integers(11, size=(100, 9)), (2, 1))
    two_numbers = np.tile(rng.normal(size=(100, 2)), (2, 1))
    crowded = rng.integers(14, size=(2000, 3))
    for points in (ratings, two_numbers, crowded):
        assert len(np.unique(points, axis=0)) < 0.9 * len(points)
        assert find_copies(Dataset.from_arrays(points, np.arange(len(points)) % 2)).originals is None


@pytest.mark.parametrize(
    ("name", "copies"),
    [("winequality-red.csv", 240), ("zoo.data", 0), ("vote.arff", 0), ("titanic-train.csv", 0)],
)
def test_of_the_real_tables_only_the_wines_change_their_score(real, name, copies):
    model = Model(read_table(real / name))
    score = quick_score(model)
    assert (score.copies, score.value == pytest.approx(model.leave_one_out()[0])) == (copies, not copies)


@pytest.mark.parametrize(("rows", "heap"), [(4000, 2500), (21_000, 0)])
def test_folds_score_every_row(rows, heap):
    data = with_heaps(([0, 0, 0, 0], heap), rows=rows)
    found = cross_validate(data, Settings(), k_fold(data, 10))
    assert (found.rows.tolist(), found.sampled) == (list(range(rows + heap)), False)


def test_a_row_outside_the_sampled_folds_goes_to_the_fold_that_lacks_its_copy():
    points = np.random.default_rng(0).normal(size=(200, 4))
    model = Model(Dataset.from_arrays(np.tile(points, (2, 1)), np.tile(points[:, 0], 2)))
    folds = models_of_splits(model, [(split, model.settings) for split in sampled_folds(model, 150, 0)])
    parts = folds.held_out(model.scored_rows)
    assert sum(len(rows) for rows, _ in parts) == 400
    for rows, trained in parts:
        assert not np.isin(rows % 200, trained.data.ids % 200).any()


def test_rows_that_differ_only_in_the_last_of_many_columns_are_no_copies():
    points = np.random.default_rng(0).normal(size=(40, 3000))
    points[30:] = points[:10]
    points[35:, -1] += 1
    found = find_copies(Dataset.from_arrays(points, np.arange(40) % 2))
    assert found.originals.tolist() == [*range(30), *range(5), *range(35, 40)]


def test_jobs_that_ask_at_once_share_one_search():
    data = Dataset.from_arrays(np.tile(np.random.default_rng(0).normal(size=(20, 3000)), (2, 1)), [0, 1] * 20)
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(find_copies, [data] * 4)
    assert first.count == 20
    assert all(other is first for other in others)
