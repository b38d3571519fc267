import pytest

from knn_desktop.engine.maps import exact, quadtree, routes, shortcuts


@pytest.fixture
def deep_walks(monkeypatch):
    """Small maps take every step that large ones do."""
    monkeypatch.setattr(quadtree, "FIRST_DISTANCES", 300)
    monkeypatch.setattr(quadtree, "FEW_CANDIDATES", 0)
    monkeypatch.setattr(exact, "WORTH_PROVING", 1)
    monkeypatch.setattr(shortcuts, "WORTH_COUNTING", 3)


@pytest.fixture(autouse=True)
def small_maps_are_surveyed(monkeypatch):
    monkeypatch.setattr(routes, "SURVEY_LOAD", 0)
