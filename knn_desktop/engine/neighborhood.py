"""Moved."""

from knn_desktop.engine.knn.decision import TIE as TIE
