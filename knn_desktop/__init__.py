"""A k-nearest-neighbor workbench. These names are the Python interface; see docs/python.md."""

from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import InputError
from knn_desktop.engine.model import Model
from knn_desktop.engine.settings import Settings
from knn_desktop.files.reading import read_table

__all__ = ["Dataset", "InputError", "Model", "Settings", "read_table"]
