from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings, read_table
from knn_desktop.document.edits import add_noise, cells, classes, columns, rows, second_file
from knn_desktop.document.edits.dependents import settings_for
from knn_desktop.document.edits.rereading import read_again
from knn_desktop.document.first_projects import fish_project
from knn_desktop.document.history import DeleteRows, InsertRows, SetCells, SetColumn, SetFields, SetTable
from knn_desktop.document.sources import Origin
from knn_desktop.engine.learning.methods import learn
from knn_desktop.engine.projection import Axes
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.read import read
from knn_desktop.project import Project

TABLE = "wide,tall,kind\n1,2,cat\n2,1,cat\n2,2,cat\n8,9,dog\n9,8,dog\n9,9,dog\n"
FISH = fish_project()


def state(project):
    data = project.data
    cells = [(each.name, each.kind, each.levels, each.used, each.values.tobytes()) for each in data.columns]
    choices = {name: value for name, value in vars(project).items() if name not in ("data", "view", "probe")}
    return cells, data.ids.tolist(), data.target, choices


@pytest.fixture
def pets(document, settle, tmp_path):
    """The document, with a table read from a file, and a weight."""
    (path := tmp_path / "pets.csv").write_text(TABLE)
    reading = read(path)
    project = Project(reading.data, Settings(k=1, weights={"wide": 2}), Axes("wide", "tall"))
    document.open(project, path.name, path, reading, Origin(path, ReadOptions()))
    settle()
    return document


@pytest.fixture
def queries(pets, settle, tmp_path):
    (path := tmp_path / "new.csv").write_text("tall,wide,kind\n8,8,dog\n1,1,cat\n")
    second_file.load_queries(pets, path, ReadOptions(), lambda: None)
    settle()
    return path


@pytest.mark.parametrize(
    "edit",
    [
        InsertRows(np.array([60, 61]), np.ones((2, 3))),
        DeleteRows(np.array([40, 3])),
        DeleteRows(np.arange(50)),
        SetCells(np.array([1, 5]), {"length": np.array([np.nan, 7])}),
        SetColumn("length", replace(FISH.data["length"], name="size", used=False)),
        SetTable(FISH.data.take(slice(9))),
        SetFields({"settings": Settings(k=1), "axes": Axes("length", "lightness")}),
    ],
    ids=lambda edit: type(edit).__name__,
)
def test_an_edit_gives_its_inverse_and_that_gives_the_edit(edit):
    changed, inverse = edit.apply(FISH)
    restored, again = inverse.apply(changed)
    assert state(restored) == state(FISH) != state(changed) == state(again.apply(restored)[0])


@pytest.mark.parametrize(
    "command",
    [
        lambda document: columns.rename_column(document, "wide", "width"),
        lambda document: columns.use_column(document, "wide", False),
        lambda document: columns.set_kind(document, "wide", "ordinal"),
        lambda document: columns.set_weight(document, "tall", 3),
        lambda document: columns.set_target(document, "wide"),
        lambda document: classes.rename_class(document, 0, "lion"),
        lambda document: cells.type_into(document, np.array([0]), "kind", "fox"),
        lambda document: cells.paste_block(document, np.array([5]), 0, "3\t3\n4\t4\n"),
        lambda document: add_noise.add_noise(document, 2, 0.5, 0),
        lambda document: read_again(document, ReadOptions(ignore=("tall",))),
        second_file.remove_queries,
    ],
)
def test_a_command_is_one_step_that_undoes_whole(pets, queries, settle, command):
    before = state(pets.project), pets.sources
    command(pets)
    settle()
    after = state(pets.project), pets.sources
    assert after != before and pets.history.count() == 2
    pets.undo()
    assert (state(pets.project), pets.sources) == before
    pets.redo()
    assert (state(pets.project), pets.sources) == after


def test_a_refused_edit_changes_nothing(pets):
    before = pets.project
    with pytest.raises(InputError, match="not a number"):
        cells.type_into(pets, np.array([0]), "wide", "broad")
    assert pets.project is before and not pets.history.count()


def test_an_edit_that_was_prepared_for_an_earlier_table_is_refused(pets, settle):
    messages = []
    pets.notified.connect(lambda *message: messages.append(message))
    pets.jobs.start("edit", lambda _: None, lambda _: None)  # so that the next one has to wait
    columns.set_kind(pets, "wide", "ordinal")
    rows.delete_rows(pets, np.array([0]))
    settle()
    assert pets.data["wide"].kind == "numeric"
    assert messages == [("The table changed in the meantime. Make that choice again.", True)]


def test_a_gesture_that_is_cut_short_is_taken_back(pets):
    before = state(pets.project)
    with pytest.raises(InputError), pets.gesture("Erase"):
        rows.delete_rows(pets, np.array([0]))
        raise InputError("No.")
    assert state(pets.project) == before and not pets.history.count()


def test_the_table_is_modified_until_saved_and_again_when_undone_past_that(pets):
    rows.delete_rows(pets, np.array([0]))
    assert pets.is_modified
    pets.mark_saved(pets.revision, pets.project, name="pets.knn")
    assert (pets.is_modified, pets.name) == (False, "pets.knn")
    pets.undo()
    assert pets.is_modified


def test_a_pasted_block_follows_the_date_order_of_each_column(document, settle, tmp_path):
    (path := tmp_path / "dates.csv").write_text(
        "born,seen,kind\n25/03/2001,03/25/2001,a\n2/4/2011,4/2/2011,b\n"
    )
    document.open(Project(read(path).data), path.name)
    cells.paste_block(document, document.data.ids[1:], 0, "01/02/2020\t01/02/2020\n")
    settle()
    assert [document.data[name].texts()[1] for name in ("born", "seen")] == ["2020-02-01", "2020-01-02"]


class TestWeights:
    def test_they_follow_a_renamed_column_with_its_axis_and_the_queries(self, pets, queries):
        columns.rename_column(pets, "wide", "width")
        project = pets.project
        assert (project.settings.weights, project.axes.x) == ({"width": 2}, "width")
        assert project.queries["width"].values.tolist() == [8, 1]

    def test_those_given_by_position_do_not_shift_when_a_column_goes(self):
        old, new = (Dataset.from_arrays(np.eye(len(names)), names=list(names)) for names in ("abc", "bc"))
        assert settings_for(Settings(weights=[1, 2, 3]), old, new).weights == {"b": 2, "c": 3}

    def test_they_become_equal_when_only_removed_noise_had_any(self, pets, settle):
        add_noise.set_noise_attributes(pets, 1)
        settle()
        pets.change_settings("Change weights", weights={"wide": 0, "tall": 0})
        add_noise.set_noise_attributes(pets, 0)
        settle()
        assert pets.project.settings.weights is None and not pets.analysis.problem

    def test_a_learned_space_follows_a_new_name_but_not_to_other_cells(self, pets):
        data, names = pets.data, {"wide": "width"}
        learned = learn("nca", data, Settings(k=1))
        renamed = data.with_column("wide", replace(data["wide"], name="width"))
        other = renamed.with_block(np.array([0]), {"width": np.array([5.0])})
        in_force = [Model(new, settings_for(learned, data, new, names)).settings for new in (renamed, other)]
        assert [each.has_learned_space for each in in_force] == [True, False]


class TestQueries:
    def test_they_are_predicted_and_follow_the_table(self, pets, queries, settle):
        predicted = pets.analysis.queries
        assert predicted.predictions.answers.tolist() == [1, 0] and predicted.marks
        rows.delete_rows(pets, np.arange(3))
        settle()
        assert predicted.predictions.answers.tolist() == [1, 1] and not predicted.is_stale

    def test_other_axes_draw_them_anew_without_predicting_again(self, pets, queries, settle):
        predicted = pets.analysis.queries
        predictions, marks = predicted.predictions, predicted.marks
        pets.show(axes=Axes("tall", "wide"))
        settle()
        assert predicted.predictions is predictions and predicted.marks and predicted.marks is not marks

    def test_a_renamed_class_keeps_their_score(self, pets, queries, settle):
        classes.rename_class(pets, 0, "lion")
        settle()
        assert pets.analysis.queries.predictions.score.value == 1

    def test_their_file_goes_and_comes_with_them(self, pets, queries, settle):
        pets.undo()
        assert (pets.second_file, pets.analysis.queries.predictions) == (None, None)
        pets.redo()
        assert pets.second_file.source == queries and pets.origin.name == "pets.csv"
        pets.open(Project(read_table(queries)), "Other")
        assert pets.second_file is None
