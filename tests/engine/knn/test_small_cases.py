"""Small cases that other tools get wrong."""

import json

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings, read_table
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.weightings import WEIGHTINGS


def model(points, targets=None, **settings):
    return Model(Dataset.from_arrays(points, targets), Settings(**{"scaling": "none"} | settings))


@pytest.mark.parametrize("other", ["apple", "quince"])
def test_a_tied_vote_goes_to_the_nearest_whatever_the_names(other):
    tied = model([1, 4], ["pear", other], k=2)
    assert tied.predict([2]).tolist() == ["pear"]
    assert tied.probabilities([2]).tolist() == [[0.5, 0.5]]
    assert tied.explain([2]).tie_broken_by == "nearest"


def test_a_tie_at_equal_distances_goes_to_the_first_name():
    explanation = model([0.1, 0.5], ["pear", "apple"], k=2).explain([0.3])
    assert (explanation.prediction, explanation.tie_broken_by) == ("apple", "name")


def test_rows_tied_for_the_last_place_share_it():
    explanation = model([2, 3, 7, 7], ["a", "b", "b", "c"], k=2).explain([5])
    assert [(voter.row, voter.share) for voter in explanation] == [(1, 2 / 3), (2, 2 / 3), (3, 2 / 3)]


@pytest.mark.parametrize("weighting", ["inverse", "inverse_square"])
def test_exact_matches_take_the_whole_vote(weighting):
    assert model([2, 2, 5], [10.0, 20.0, 90.0], k=3, weighting=weighting).predict([2]).tolist() == [15]


@pytest.mark.parametrize("weighting", ["gaussian", "exponential"])
def test_a_far_query_survives_vanishing_weights(weighting):
    assert model([0, 1], ["a", "b"], k=2, weighting=weighting, width=0.1).predict([900]).tolist() == ["b"]


def test_a_zero_vector_is_farthest_under_cosine():
    explanation = model([[0, 0], [3, 0], [0, 3]], list("abc"), k=1, metric="cosine").explain([-2, -1])
    assert explanation.prediction == "c"
    assert explanation.distances == pytest.approx([1.447], abs=5e-4)


def test_parallel_vectors_are_exact_matches_under_cosine():
    parallel = model([[1, 1], [5, 5], [3, 3]], list("aab"), k=3, metric="cosine", weighting="inverse")
    assert parallel.probabilities([2, 2])[0] == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("metric", METRICS)
def test_text_labels_work_under_every_metric_and_weighting(metric, weighting):
    trees = model([[1, 1], [4, 9]], ["oak", "élan"], metric=metric, weighting=weighting)
    # Under Jaccard every number here is just "present", so the first name wins: that is oak too.
    assert trees.predict([[2, 1]]).tolist() == ["oak"]


def test_k_above_the_number_of_rows_means_all():
    assert model([0, 1, 5], list("aab"), k=5).probabilities([4])[0] == pytest.approx([2 / 3, 1 / 3])
    assert model([3], ["a"], k=5).predict([4]).tolist() == ["a"]
    with pytest.raises(InputError, match="no labeled rows"):
        model(np.empty((0, 1)), []).predict([4])


@pytest.mark.parametrize("scaling", ["zscore", "mad", "range"])
def test_a_constant_column_does_not_count(scaling):
    constant = model([[0, 0.1], [1, 0.1], [5, 0.1]], list("aab"), k=1, scaling=scaling)
    assert constant.predict([[5, 0.2]]).tolist() == ["b"]
    assert constant.neighbors([[5, 0.2]])[0].tolist() == [[0]]


def test_timestamps_keep_their_precision():
    start = 1.9e15
    stamps = model([start, start + 2, start + 5], list("abc"), k=2)
    assert stamps.neighbors([start + 3])[0].tolist() == [[1, 2]]


def test_a_huge_p_is_chebyshev_and_does_not_overflow():
    assert model([[0, 0], [3e40, 4e40]], metric="minkowski", p=1e5).distances()[0, 1] == pytest.approx(4e40)


def test_integer_classes_come_back_as_integers_in_numeric_order():
    odd = model([[0, 0], [4, 0], [0, 3]], [-5, 70, 8], k=1)
    assert odd.classes == [-5, 8, 70]
    assert odd.predict([[4, 0], [0, 0]]).tolist() == [70, -5]


def test_a_row_without_a_target_is_never_a_neighbor_and_does_not_sway_the_scales():
    with_query = model([[2], [4], [1000]], ["a", "b", None], k=3, scaling="zscore")
    distances, rows = with_query.neighbors([[1000]])
    assert (distances.tolist(), rows.tolist()) == ([[996, 998]], [[1, 0]])


def test_a_query_with_nothing_known_gets_an_empty_prediction():
    pair = model([[2, 3], [4, 5]], ["a", "b"], k=1)
    assert pair.predict([[np.nan, np.nan], [np.nan, 5]]).tolist() == ["", "b"]
    assert np.isnan(pair.probabilities([[np.nan, np.nan]])).all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"k": 0}, "k must"),
        ({"k": 2.5}, "k must"),
        ({"p": 0.5}, "p must"),
        ({"width": 0}, "width must"),
        ({"metric": "taxi"}, "no metric “taxi”"),
        ({"weights": [0, 0]}, "weight 0"),
        ({"weights": [1, -1]}, "at least 0"),
        ({"weights": [1]}, "1 weights for 2"),
        ({"weights": {"mass": 2}}, "no column “mass”"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        model([[2, 3], [4, 5]], ["a", "b"], **settings)


@pytest.mark.parametrize("queries", [[[1, 2, 3]], [[1, 2], [3]], [["one", 2]], [[1e200, 0]]])
def test_bad_queries_are_refused(queries):
    with pytest.raises(InputError):
        model([[2, 3], [4, 5]], ["a", "b"]).predict(queries)


def test_seven_neighbors_on_the_esl_mixture_give_the_books_errors(real, reference):
    train = read_table(real / "esl-mixture-train.csv")
    lattice = np.genfromtxt(real / "esl-mixture-lattice.csv", delimiter=",", names=True)
    seven = Model(train, Settings(k=7, scaling="none"))
    says_one = seven.predict(np.column_stack([lattice["x1"], lattice["x2"]])) == "1"
    book = json.loads((reference / "esl_mixture.json").read_text())["book_figure_13_4"]
    assert np.mean(seven.predict(train) != train.target_column.texts()) == book["training_error"] == 0.145
    test_error = lattice["marginal"] @ np.where(says_one, 1 - lattice["prob"], lattice["prob"])
    assert round(test_error, 3) == book["test_error"] == 0.225


@pytest.mark.parametrize("targets", [[1.5, None, 2.5], np.array([1, 2.0, 3], object)])
def test_float_targets_are_values_even_among_gaps_and_integers(targets):
    model = Model(Dataset.from_arrays([[2], [3], [5]], targets))
    assert model.data.has_values and model.predict([[4]]).tolist() == [2]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Model(np.eye(2)), "from_arrays"),
        (lambda: Model(Dataset.from_arrays(np.eye(2)), 3), "Settings"),
        (lambda: Dataset.from_arrays(np.eye(2), [[1], [1, 2]]), "for each row"),
        (lambda: Settings(k="3"), "not the text “3”"),
        (lambda: Settings(weights=3), "for each attribute"),
        (lambda: Settings(metric=["cosine"]), "no metric"),
    ],
)
def test_a_slip_in_a_call_is_refused_with_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_one_k_needs_no_list():
    model = Model(Dataset.from_arrays([2, 3, 5, 9], ["a", "a", "a", "b"]))
    assert model.leave_one_out(1).tolist() == [0.75]
