import pytest
from sklearn.datasets import load_iris

from knn_desktop import Dataset, Model, Settings
from knn_desktop.engine.learning.methods import learn
from knn_desktop.engine.runtime.progress import no_progress
from knn_desktop.reports.experiments import EXPERIMENTS


@pytest.mark.parametrize(("method", "is_marked"), [(None, False), ("info-gain", True), ("edit", False)])
def test_error_against_n_is_marked_if_its_settings_have_seen_the_test_rows(method, is_marked):
    data = Dataset.from_arrays(*load_iris(return_X_y=True))
    settings = learn(method, data, Settings()) if method else Settings()
    result = EXPERIMENTS["growth"].run(Model(data, settings), no_progress)
    assert ("optimistic" in result.content.y_axis.title, "Optimistic" in result.note) == (is_marked,) * 2
