from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings
from knn_desktop.document.first_projects import fish_project
from knn_desktop.engine.evaluation.schemes import k_fold
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.learning.cross_validation import cross_validate, learn_and_score
from knn_desktop.engine.learning.prototypes import condense
from knn_desktop.engine.projection import Axes
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.figures.drawing import Labels, Line, Marks
from knn_desktop.figures.layers.lengths import distance_between_rows, distance_to_row
from knn_desktop.figures.scene import FittedProject
from knn_desktop.project import Project
from knn_desktop.runs import RUNS
from tests.engine.random_tables import random_kinds, random_settings, random_table

POINTS = [[3, 4], [0, 2], [-1, 0], [6, 8], [0, -7]]


def small(labels="abaab", **settings):
    data = Dataset.from_arrays(POINTS, list(labels), ["x", "y"])
    return Project(data, Settings(**{"k": 3, "scaling": "none", **settings}), Axes("x", "y"), probe=(0, 0))


def frames(name, project):
    run = RUNS[name](project, FittedProject(project))
    return [run.frame(index) for index in range(run.length)]


def labels(drawing):
    return [text for part in drawing if isinstance(part, Labels) for text in part.texts]


def test_a_prediction_is_measured_sorted_taken_weighed_and_voted():
    ask, one, every, ranked, taken, weighed, voted, mapped = frames("prediction", small(weighting="inverse"))
    assert "d = √(3² + 4²) = √25 = 5" in one.headline or "d = √(6² + 8²) = √100 = 10" in one.headline
    assert labels(every.over) == ["1", "2", "5", "7", "10"]
    assert ranked.headline == "2. Sort\nNearest first: 1 < 2 < 5 < 7 < 10"
    assert labels(ranked.over) == ["1st", "2nd", "3rd", "4th", "5th"]
    assert taken.headline == "3. Take k = 3\nKeep the 3 nearest rows, out to d = 5."
    assert labels(weighed.over) == ["1", "0.5", "0.2"]
    assert voted.headline == "5. Vote: a\na: 1 + 0.2 = 1.2 · b: 0.5"
    assert ask.map is voted.map is None and mapped.map is not None


def test_a_kernels_weights_are_the_formulas_and_not_rescaled():
    weighed = frames("prediction", small(weighting="gaussian", width=2))[5]
    assert labels(weighed.over) == [f"{np.exp(-(d**2) / 8):.3g}" for d in (1, 2, 5)]


def test_balance_a_threshold_and_values_show_in_the_last_step():
    assert frames("prediction", small(balance=True))[6].headline.endswith(
        "a: (1 + 1) / 3 = 0.6667 · b: 1 / 2 = 0.5"
    )
    voted = frames("prediction", small(positive="b", threshold=0.3))[6].headline
    assert voted.startswith("5. Vote: b") and "at least 30%" in voted
    assert frames("prediction", small([9.5, 4.0, 1.5, 7.0, 8.0]))[6].headline.endswith(
        "(1.5 + 4 + 9.5) / 3 = 5"
    )


@pytest.mark.parametrize(
    ("metric", "texts", "bold"),
    [
        ("euclidean", ["3", "4", "d = 5"], [[[0, 0], [3, 4]]]),
        ("manhattan", ["3", "4", "d = 7"], [[[0, 0], [3, 0]], [[3, 0], [3, 4]]]),
        ("chebyshev", ["3", "4", "d = 4"], [[[3, 0], [3, 4]]]),
    ],
)
def test_the_distance_is_the_solid_line(metric, texts, bold):
    drawing = distance_to_row(FittedProject(small(metric=metric)).projection, (0, 0), 0)
    assert labels(drawing) == texts
    assert [part.points.tolist() for part in drawing if isinstance(part, Line) and not part.dashed] == bold


def test_cosine_is_drawn_as_the_angle_at_the_origin():
    drawing = distance_between_rows(FittedProject(small(metric="cosine")).projection, 0, 1)
    assert labels(drawing) == ["36.9°", "d = 0.2", "‖x‖ = 5", "‖y‖ = 2"]
    assert drawing[0].points.tolist() == [[3, 4], [0, 0], [0, 2]]


def test_k_grows_to_every_row():
    scenes = frames("k", small())
    assert [scene.map.model.settings.k for scene in scenes] == [1, 2, 3, 4, 5]
    assert scenes[2].headline.startswith("k = 3\nAt the probe: 2 a, 1 b ⇒ a.")


def test_each_row_is_left_out_of_its_own_map_and_the_total_is_the_score():
    project = fish_project()
    *each, last = frames("leave-one-out", project)
    assert all(row not in scene.map.model.voting_rows for row, scene in enumerate(each))
    right = round(60 * Model(project.data, project.settings).leave_one_out()[0])
    assert sum(": right." in scene.headline for scene in each) == right
    assert last.headline.endswith(f"{right} of 60 right.") and len(last.over[0].x) == 60 - right
    # The sentence's vote and the verdict on it agree.
    for scene in each:
        said, truth, verdict = (
            scene.headline.split("⇒ ")[1].replace(". It is ", ": ").split(". ")[0].split(": ")
        )
        assert (said == truth) == (verdict == "right")


def test_a_group_is_left_out_together():
    project = small()
    site = replace(project.data["x"], name="site", kind="id", values=np.array([0.0, 0, 1, 1, 2]), used=False)
    data = replace(project.data, columns=(*project.data.columns, site), group="site")
    first = frames("leave-one-out", replace(project, data=data))[0]
    assert first.map.model.voting_rows.tolist() == [2, 3, 4]


def test_folds_are_those_of_the_evaluation():
    project = fish_project()
    splits, scenes = k_fold(project.data, 5), frames("folds", project)
    assert [scene.map.model.data.ids.tolist() for scene in scenes[:-1:2]] == [
        s.training.tolist() for s in splits
    ]
    assert scenes[-1].headline.startswith(
        f"5-fold accuracy {cross_validate(project.data, project.settings, splits).score.text}"
    )


def test_after_auto_the_folds_are_its_own():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 4)) * [1, 9, 9, 9]
    data = Dataset.from_arrays(points, np.where(points[:, 0] > 0, "a", "b"))
    outcome = learn_and_score("auto", data, Settings(scaling="none"))
    project = Project(data, outcome.settings)
    assert frames("folds", project)[-1].headline.startswith(f"5-fold accuracy {outcome.after.text}")
    with pytest.raises(InputError, match="in folds"):
        frames("leave-one-out", project)


def test_condensing_ends_with_the_rows_that_the_method_keeps():
    project = fish_project()
    first, *steps, last = frames("condense", project)
    kept = condense(project.data, project.settings).dropped.kept(project.data)
    assert last.map.model.voting_rows.tolist() == kept.tolist() and len(first.map.model.voting_rows) == 1
    for scene in steps:  # each new row is wrong on the map that it is shown on
        (new,), model = scene.over, scene.map.model
        row = int(np.flatnonzero((scene.projection.x == new.x) & (scene.projection.y == new.y))[0])
        assert model.answers(model.points_of(np.array([row])))[0] != model.targets[row]


@pytest.mark.parametrize(("seed", "metric"), [*enumerate(METRICS)])
def test_any_table_gives_frames_or_a_refusal(seed, metric):
    rng = np.random.default_rng(seed)
    kinds = random_kinds(rng)
    data = random_table(rng, kinds, 12, gaps=0.2, values=seed % 3 == 0)
    project = Project(data, random_settings(rng, metric, len(kinds)), Axes("a0", "a1"), probe=(0, 0))
    for name, kind in RUNS.items():
        if not kind.refusal(FittedProject(project).projection):
            for scene in frames(name, project):
                assert "\n" in scene.headline and "nan" not in scene.headline.split()
                assert any(isinstance(part, Marks) for part in scene.rows)
