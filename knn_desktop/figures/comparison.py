"""Moved to figures.scene."""

from knn_desktop.figures.scene import Comparison, contrasted, linked, panel_project, shares_coordinates

__all__ = ["Comparison", "contrasted", "linked", "panel_project", "shares_coordinates"]
