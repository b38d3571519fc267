import numpy as np
import pytest

from knn_desktop import Dataset, Settings
from knn_desktop.engine.knn.fitted_metric import FittedMetric
from knn_desktop.engine.knn.scalings import SCALINGS


@pytest.mark.parametrize("scaling", SCALINGS)
def test_attributes_fitted_together_get_the_scales_that_each_gets_alone(scaling):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(9, 40)).round(1)
    points[rng.random(points.shape) < np.linspace(0, 1, 40)] = np.nan
    data, settings = Dataset.from_arrays(points), Settings(scaling=scaling)
    together, alone = (
        FittedMetric(data, settings),
        [FittedMetric(data.select(name), settings) for name in data.names],
    )
    assert together.means.tolist() == [alone[place].means[0] for place in together.order]
    assert together.factors.tolist() == [alone[place].factors[0] for place in together.order]
