"""What follows when all the rows of a level get another."""

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings, learn
from knn_desktop.document.edits.cells import type_into
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.evaluation.scores import quick_score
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


@pytest.mark.parametrize("method", ["auto", "nca"])
def test_a_learned_space_follows_a_renamed_category(document, method):
    rng = np.random.default_rng(0)
    sites, (x, noise) = rng.choice([*"nsw"], 60), rng.normal(size=(2, 60))
    price = Column.of_numbers("price", x + 3 * (sites == "n"))
    numbers = Column.of_numbers("x", x), Column.of_numbers("noise", noise)
    data = Dataset((*numbers, Column.of_labels("site", sites.tolist()), price), "price")
    before = Model(data, learn(data, method))
    document.open(Project(data, before.settings), "Test")
    type_into(document, np.flatnonzero(sites == "n"), "site", "north")
    after = Model(document.data, document.project.settings)
    assert after.settings.has_learned_space
    assert after.predict(after.data) == pytest.approx(before.predict(data))
    assert quick_score(after).value == pytest.approx(quick_score(before).value)
