import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.uncertainty.remoteness import oddest_attribute

UNSCALED = Settings(scaling="none")


def blobs(rows=150, seed=0):
    classes = np.arange(rows) % 3
    return np.random.default_rng(seed).normal(0, 1, (rows, 3)) + 4 * np.eye(3)[classes], classes


@pytest.mark.parametrize("has_target", [True, False])
def test_remoteness_is_the_mean_distance_to_five_rows_over_the_median(has_target):
    x, classes = blobs()
    distances = NearestNeighbors(n_neighbors=5).fit(x).kneighbors()[0].mean(1)
    found = Model(Dataset.from_arrays(x, classes if has_target else None), UNSCALED).row_scores()
    assert list(found) == (["prediction", "surprise", "remoteness"] if has_target else ["remoteness"])
    np.testing.assert_allclose(found["remoteness"], distances / np.median(distances))


def test_predictions_are_those_of_leave_one_out():
    x, classes = blobs(60)
    classes = classes // 2
    classes[::7] ^= 1
    expected = cross_val_predict(KNeighborsClassifier(5), x, classes, cv=LeaveOneOut())
    found = Model(Dataset.from_arrays(x, classes), UNSCALED).row_scores()
    np.testing.assert_array_equal(found["prediction"], expected)


@pytest.mark.parametrize("settings", [Settings(), Settings(k=1), Settings(k=None, weighting="gaussian")])
def test_wrong_labels_and_a_typing_error_come_first(settings):
    x, classes = blobs()
    classes[[10, 50, 90]] = (classes[[10, 50, 90]] + 1) % 3
    x[31, 1] *= 10
    model = Model(Dataset.from_arrays(x, classes), settings)
    found = model.row_scores()
    assert set(np.argsort(-found["surprise"])[:3]) == {10, 50, 90}
    assert found["remoteness"].argmax() == 31 and oddest_attribute(model, 31)[0].name == "column 2"


def test_a_wrong_value_outranks_the_neighbors_that_it_misleads():
    x = np.linspace(0, 1, 100)
    y = np.sin(6 * x) + np.random.default_rng(0).normal(0, 0.1, 100)
    y[40] += 10
    first, second = np.sort(surprise := Model(Dataset.from_arrays(x, y)).row_scores()["surprise"])[:-3:-1]
    assert surprise.argmax() == 40 and first > 5 * second


def test_a_row_without_a_target_is_predicted_and_one_without_attributes_is_not():
    x = blobs(30)[0]
    x[1] = np.nan
    found = Model(Dataset.from_arrays(x, [None, *"abc"[1:], *"abc" * 9])).row_scores()
    assert found["prediction"][:3].tolist() == ["a", None, "c"]
    assert np.isnan(found["surprise"][:3]).tolist() == [True, True, False]
    assert np.isnan(found["remoteness"][:3]).tolist() == [False, True, False]


def test_about_one_ordinary_query_in_a_hundred_is_unlike_anything_whatever_its_blanks():
    model, queries = Model(Dataset.from_arrays(*blobs(1500))), blobs(3000, 1)[0]
    assert 0.003 < model.is_unlike(queries).mean() < 0.025
    queries[:, 0] = np.nan
    assert 0.003 < model.is_unlike(queries).mean() < 0.025
    odd = [[4, 0, 0], [4, 0, 12], [np.nan, np.nan, 9], [np.nan] * 3]
    assert model.is_unlike(odd).tolist() == [False, True, True, False]


def test_a_tiny_table_calls_nothing_unlike():
    assert not Model(Dataset.from_arrays(*blobs(9))).is_unlike([[99, 99, 99]]).any()
