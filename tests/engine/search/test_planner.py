import numpy as np
import pytest

from knn_desktop import Dataset, Model
from knn_desktop.engine.search.planner import quickest
from knn_desktop.engine.search.searchers import MatmulSearch, TreeSearch


@pytest.mark.parametrize(("factors", "kind"), [(2, TreeSearch), (None, MatmulSearch)])
def test_eight_attributes_get_a_tree_only_if_they_move_together(factors, kind):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(50_000, factors or 8))
    rows = rows @ rng.normal(size=(factors, 8)) if factors else rows
    model = Model(Dataset.from_arrays(rows, np.arange(len(rows)) % 2))
    assert quickest(model.index.planner.embedded, 5000) is kind
