"""The window's name for the one way to change a column's kind."""

from knn_desktop.files.kinds import converted

__all__ = ["converted"]
