"""The format-2 samples were written by 0.3.0. Never rewrite them: every version must open them as they are.

Their tables are generated. Between them they use every field that format 2 added.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from knn_desktop import Model, Settings, open_project, save_project
from knn_desktop.engine.data.conventions import ColumnConventions, Conventions
from knn_desktop.engine.data.log_scale import LogScale
from knn_desktop.engine.evaluation.folds import kept_predictions
from knn_desktop.engine.projection import Axes
from knn_desktop.examples.lesson import LessonPage, read_lesson, write_lesson
from knn_desktop.files.projects.archive import FORMAT
from knn_desktop.project import ClassStyle, ColumnKind, Layers, View

CLASSES = Path(__file__).with_name("format-2-classes.knn")
VALUES = Path(__file__).with_name("format-2-values.knn")
LESSON = Path(__file__).with_name("format-2.knnlesson")


def test_a_project_of_classes_opens_with_its_choices():
    project = open_project(CLASSES)
    data, settings = project.data, project.settings
    assert (len(data), data.target, data.group, data.by_time) == (120, "health", "tank", None)
    assert [column.kind for column in data.attributes] == ["numeric", "duration", "nominal", "ordinal"]
    assert data["mass"].log == LogScale(0.0017)
    assert data.conventions == Conventions(
        decimal=",",
        date_order="dmy",
        na_is_missing=False,
        missing=("-999",),
        columns={
            "mass": ColumnConventions(decimal=".", date_order="mdy", former_names=("weight",), unit="kg"),
            "bay": ColumnConventions(aliases={"N": "north"}),
        },
    )
    assert (settings.k, settings.weighting, settings.width) == (35, "gaussian", 0.5)
    assert (settings.score, settings.copies_together) == ("brier", False)
    assert (settings.positive, settings.threshold, settings.recall) == ("sick", 0.125, 0.8)
    assert project.panels == (Settings(k=1, metric="gower"), settings)
    assert project.axes == Axes("mass", "dive", by_score=True, after_auto=True)
    assert project.layers == Layers(lengths=True, grid=True)
    assert (project.view, project.probe) == (View((0, 2.5), (0, 320), 100), (1.5, 120))
    assert project.case == {"mass": "45", "bay": "north"}
    assert project.former_styles == {"bay": {"north": ClassStyle("#654321", "plus")}}
    assert project.former_kinds == {"fins": ColumnKind("ordinal", ("few", "some", "many"), False)}


def test_its_auto_and_threshold_predict_as_they_did_when_it_was_saved():
    project = open_project(CLASSES)
    model = Model(project.data, project.settings)
    assert model.predict(project.queries).tolist() == ["well", "sick", "well", "well", "well", "sick"]
    assert model.neighbors(project.queries)[1][:2, :3].tolist() == [[21, 8, 46], [7, 35, 10]]
    np.testing.assert_allclose(
        model.probabilities(project.queries)[:, 0], [0, 0.4439073807, 0, 0, 0, 0.2865174107], atol=1e-9
    )
    partial_case = {"dive": None, "fins": None, **project.case}
    assert model.probabilities(partial_case)[0, 0] == pytest.approx(0.9889416092)
    assert model.evaluate().score.value == pytest.approx(0.04515981)
    assert model.leave_one_out([3])[0] == pytest.approx(0.04517568)


def test_a_project_of_values_opens_with_its_choices():
    project = open_project(VALUES)
    data, settings = project.data, project.settings
    assert (len(data), data.target, data.by_time, data["price"].log) == (390, "price", "day", LogScale(0.042))
    assert (settings.k, settings.width, settings.score, settings.interval) == (10, 0.6, "mae", 0.8)
    assert project.layers == Layers(band=True)


def test_its_values_ranges_and_score_by_time_are_those_that_it_was_saved_with():
    project = open_project(VALUES)
    model = Model(project.data, project.settings)
    np.testing.assert_allclose(model.predict(project.queries), [171.073490, 244.938155, 217.037162])
    lower, upper = model.intervals(project.queries)
    np.testing.assert_allclose(lower, [122.146125, 156.508808, 162.169781])
    np.testing.assert_allclose(upper, [239.599406, 383.331140, 290.467985])
    assert model.evaluate().score.value == pytest.approx(65.911283)
    assert model.leave_one_out([3])[0] == pytest.approx(67.367522)


def test_the_saved_folds_still_recognize_their_rows():
    project = open_project(VALUES)
    model = Model(project.data, project.settings)
    answers, _ = kept_predictions(model, model.scored_rows[-325:])
    assert np.array_equal(answers, project.settings.folds.answers)


def test_a_lesson_opens_with_its_pages_and_predicts_as_it_did():
    lesson = read_lesson(LESSON)
    vote, score = lesson.pages
    assert lesson.title == "Two moons"
    assert vote == LessonPage(
        vote.project,
        heading="The vote",
        text="The {k} nearest say **{answer}**.",
        hide_answer=True,
        sliders=True,
        list_rows=True,
        tool="probe",
        run="prediction",
        frame=3,
        select=(2, 5),
    )
    assert score == LessonPage(
        score.project,
        heading="The score",
        text="{A score} against {B score}",
        tab="Evaluation",
        fill=True,
        experiment="dimensions",
        panes=("Calibration",),
        scheme="5-fold",
    )
    assert score.project.panels == (Settings(k=3), Settings(k=9, metric="manhattan"))
    assert Model(vote.project.data, vote.project.settings).predict([vote.project.probe])[0] == "circle"
    scores = [Model(score.project.data, settings).leave_one_out()[0] for settings in score.project.panels]
    assert scores == pytest.approx([28 / 30, 27 / 30])


@pytest.mark.skipif(FORMAT > 2, reason="a later format is written")
@pytest.mark.parametrize("sample", [CLASSES, VALUES, LESSON], ids=lambda path: path.name)
def test_what_is_saved_cannot_change_without_a_new_format_number(sample, tmp_path):
    def contents(path):
        with zipfile.ZipFile(path) as archive:
            return json.loads(archive.read(archive.namelist()[0]))

    read, write = (read_lesson, write_lesson) if sample == LESSON else (open_project, save_project)
    write(read(sample), tmp_path / sample.name)
    assert contents(tmp_path / sample.name) == contents(sample)
