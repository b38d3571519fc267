"""A k-nearest-neighbor workbench. These names are the Python interface; see docs/python.md."""

from typing import TYPE_CHECKING

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.model import Model
from knn_desktop.engine.runtime.errors import InputError

if TYPE_CHECKING:
    from knn_desktop.files.tables.read import read_table

__all__ = ["Dataset", "InputError", "Model", "Settings", "read_table"]


def __getattr__(name: str) -> object:
    """Loads the table reader on first use: it would add a fifth to the start of `knn --help`."""
    if name != "read_table":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from knn_desktop.files.tables.read import read_table

    return read_table
