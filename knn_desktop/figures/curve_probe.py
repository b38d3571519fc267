"""Moved to figures.probe_marks."""

from knn_desktop.figures.probe_marks import FIT_COLOR, HALOS, KERNEL_COLOR

__all__ = ["FIT_COLOR", "HALOS", "KERNEL_COLOR"]
