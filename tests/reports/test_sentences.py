import numpy as np
import pytest

from knn_desktop import Dataset, Model
from knn_desktop.engine.data.column import Column
from knn_desktop.reports.sentences import vote_sentence


@pytest.mark.parametrize(
    ("kind", "values", "answer"),
    [
        ("numeric", [180_000, 190_001.5], "185,001"),
        ("numeric", [1 / 3, 1], "0.66667"),
        ("date", [0, 3], "1970-01-02 12:00:00"),
    ],
)
def test_a_predicted_value_reads_as_the_targets_do(kind, values, answer):
    columns = Column("x", "numeric", np.array([2.0, 5.0])), Column("y", kind, np.array(values, float))
    model = Model(Dataset(columns, "y"))
    assert vote_sentence(model.explain([3]), model) == f"2 neighbors ⇒ y {answer}"
