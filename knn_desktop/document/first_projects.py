"""The documents that need no file."""

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.projection import Axes
from knn_desktop.engine.synthetic.tables import fish_catch
from knn_desktop.project import Project, View

FISH_NAME = "Fish"
BLANK_NAME = "Untitled"


def fish_project() -> Project:
    """Returns the opening scene. Its probe stands where the vote is 3 sea bass, 1 eel, 1 salmon."""
    return Project(
        fish_catch(), Settings(scaling="none"), Axes("lightness", "length"), probe=(54, 60), pinned=True
    )


def blank_project() -> Project:
    x, y = (Column(name, "numeric", np.empty(0)) for name in "xy")
    data = Dataset((x, y, Column("class", "nominal", np.empty(0), ("A", "B"))), "class")
    return Project(data, Settings(scaling="none"), Axes("x", "y"), view=View((0, 160), (0, 100), 1))
