"""Moved to examples.example_file."""

from knn_desktop.examples.example_file import page_project

__all__ = ["page_project"]
