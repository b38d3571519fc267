"""format-1.knn was written by the first release. Never rewrite it: every version must open it as it is."""

from pathlib import Path

import numpy as np

from knn_desktop import Dataset, Model
from knn_desktop.engine.projection import Axes
from knn_desktop.files.projects.schema import from_format_1
from knn_desktop.files.tables.read import read
from knn_desktop.project import ClassStyle, Project, View

SAMPLE = Path(__file__).with_name("format-1.knn")


def test_a_project_of_format_1_opens_with_its_choices():
    project = read(SAMPLE).project
    data, settings = project.data, project.settings
    assert (len(data), data.target, data.class_names) == (40, "kind", ("sprat", "=eel", "empty class"))
    assert [column.kind for column in data.attributes] == [
        "numeric",
        "numeric",
        "date",
        "ordinal",
        "nominal",
        "asymmetric",
    ]
    assert (settings.k, settings.metric, settings.p, settings.lesson.method) == (3, "euclidean", 3.5, "edit")
    assert project.styles["sprat"] == ClassStyle("#123456", "star")
    assert project.view == View((0.1, 0.2), (-1e-9, 1 / 3), 2.5)
    assert (project.figure.title, project.compared[0].p, data.recipe.shape) == ("Bay <b>", np.inf, "moons")


def test_its_network_finds_the_neighbors_that_it_found_when_it_was_saved():
    project = read(SAMPLE).project
    model = Model(project.data, project.settings)
    distances, rows = model.neighbors(project.queries)
    assert rows.tolist() == [[26, 0, 21], [6, 1, 36], [10, 16, 34]]
    np.testing.assert_allclose(
        distances[0], [0.08640137825083777, 0.1256683000858054, 0.5289977911468046], rtol=1e-9
    )
    assert model.predict(project.queries).tolist() == ["=eel", "sprat", "=eel"]


def test_rows_that_its_window_showed_beside_the_view_stay_in_sight():
    data = Dataset.from_arrays([(50, 50), (-10, 50), (900, 50)], ["a", "b", "a"], ["x", "y"])
    view = from_format_1(Project(data, axes=Axes("x", "y"), view=View((0, 100), (0, 100), 1))).view
    assert view.x[0] < -10 and (view.x[1], view.y) == (100, (0, 100))
