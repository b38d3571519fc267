from dataclasses import replace

import numpy as np
import pytest
from sklearn.impute import KNNImputer

from knn_desktop import Dataset, Settings, fill_gaps, learn
from knn_desktop.engine.data.column import Column


def cells(data):
    return np.column_stack([column.values for column in data.attributes])


@pytest.mark.parametrize(("weighting", "weights"), [("uniform", "uniform"), ("inverse", "distance")])
@pytest.mark.parametrize("lacking", [[2], [0, 3], [0, 1, 2, 3]])
def test_it_agrees_with_scikit_learn_where_the_neighbors_are_complete(weighting, weights, lacking):
    x = np.random.default_rng(0).normal(size=(80, 4))
    x[np.ix_(range(0, 80, 7), lacking)] = np.nan
    filled = fill_gaps(Dataset.from_arrays(x), Settings(k=4, scaling="none", weighting=weighting))
    np.testing.assert_allclose(cells(filled), KNNImputer(n_neighbors=4, weights=weights).fit_transform(x))


def test_the_target_takes_no_part_even_through_learned_weights():
    random = np.random.default_rng(0)
    x = random.normal(size=(90, 4))
    classes = np.where(x[:, 0] > 0, "a", "b").astype(object)
    x[random.random(x.shape) < 0.1], classes[:5] = np.nan, None
    data = Dataset.from_arrays(x, classes)
    learned = learn(data, "info-gain", Settings(balance=True))
    filled = fill_gaps(data, learned)
    assert learned.weights and filled["target"] is data["target"]
    np.testing.assert_array_equal(cells(filled), cells(fill_gaps(Dataset.from_arrays(x))))
    np.testing.assert_array_equal(cells(filled)[~np.isnan(x)], x[~np.isnan(x)])


def test_a_category_is_voted_on_a_date_stays_whole_and_unused_columns_stay_empty():
    size = Column("size", "numeric", np.array([1, 2, 3, 11, 12, 13.0]))
    color = Column.of_labels("color", ["red", "", "red", "blue", "blue", ""])
    day = Column("day", "date", np.array([np.nan, 10, 13, 50, 51, 52]))
    unused = replace(day, name="unused", used=False)
    filled = fill_gaps(Dataset((size, color, day, unused)), Settings(k=2, weights={"color": 0}))
    assert filled["color"].texts() == ["red"] * 3 + ["blue"] * 3
    assert filled["day"].values[0] == 12 and filled["unused"] is unused
