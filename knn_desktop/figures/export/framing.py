"""Moved to figures.scene."""

from knn_desktop.figures.scene import framed

__all__ = ["framed"]
