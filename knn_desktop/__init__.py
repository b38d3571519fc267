"""A k-nearest-neighbor workbench. These names are the Python interface; see docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.imputation import fill_gaps
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.model import Model

if TYPE_CHECKING:
    from knn_desktop.engine.learning.cross_validation import learn
    from knn_desktop.files.tables.read import read_table
    from knn_desktop.notebook import open_project, plot, save_project

__all__ = [
    "Dataset",
    "InputError",
    "Model",
    "Settings",
    "fill_gaps",
    "learn",
    "open_project",
    "plot",
    "read_table",
    "save_project",
]
_LOADED_ON_USE = {
    "learn": "engine.learning.cross_validation",
    "read_table": "files.tables.read",
    **dict.fromkeys(("open_project", "plot", "save_project"), "notebook"),
}


def __getattr__(name: str) -> object:
    """Loads learning, files and figures on first use: they would slow the start of `knn --help`."""
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LOADED_ON_USE[name]}"), name)
