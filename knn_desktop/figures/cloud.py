"""Moved to figures.drawing."""

from knn_desktop.figures.drawing import cloud_image

__all__ = ["cloud_image"]
