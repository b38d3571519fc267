import pytest

from knn_desktop.engine.maps import exact
from knn_desktop.engine.maps.tiles import planner, quadtree, tiled_kinds


@pytest.fixture
def deep_walks(monkeypatch):
    """Small maps take every step that large ones do."""
    monkeypatch.setattr(quadtree, "FIRST_DISTANCES", 300)
    monkeypatch.setattr(quadtree, "FEW_CANDIDATES", 0)
    monkeypatch.setattr(exact, "WORTH_PROVING", 1)
    monkeypatch.setattr(tiled_kinds, "WORTH_COUNTING", 3)


@pytest.fixture(autouse=True)
def small_maps_are_binned(monkeypatch):
    monkeypatch.setattr(planner, "BINNING_LOAD", 0)
