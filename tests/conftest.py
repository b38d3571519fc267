import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def _shared(folder):
    if not (SHARED_DATA / folder).is_dir():
        pytest.skip("the real tables and outside answers are not beside this checkout")
    return SHARED_DATA / folder


@pytest.fixture
def real():
    """The folder of tables as people download them."""
    return _shared("real")


@pytest.fixture
def reference():
    """The folder of answers from R, Weka, scikit-learn and statsmodels."""
    return _shared("reference")
