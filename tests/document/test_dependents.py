"""What follows when all the rows of a level get another."""

import numpy as np
import pytest

from knn_desktop import Dataset, Settings
from knn_desktop.document.edits.cells import type_into
from knn_desktop.engine.data.column import Column
from knn_desktop.project import Project

DATA = Dataset(
    (Column.of_labels("site", [*"nnnsss"]), Column.of_labels("class", [*"aabbcc"])),
    "class",
)


@pytest.mark.parametrize(("label", "expected"), [("z", ("z", 0.2)), ("b", (None, None))])
def test_the_positive_class_follows_a_new_name_and_goes_with_a_merger(document, label, expected):
    settings = Settings(positive="a", threshold=0.2)
    document.open(Project(DATA, settings, compared=(settings,)), "Test")
    type_into(document, np.arange(2), "class", label)
    assert [(each.positive, each.threshold) for each in document.project.panels] == [expected] * 2
    document.undo()
    assert document.project.panels == (settings, settings)


def test_the_typed_case_follows_a_renamed_category(document):
    document.open(Project(DATA, case={"site": "n"}), "Test")
    type_into(document, np.arange(3), "site", "north")
    assert document.project.case == {"site": "north"}
    document.undo()
    assert document.project.case == {"site": "n"}
