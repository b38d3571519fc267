import csv
import io

import numpy as np
import pytest

from knn_desktop import Model, Settings, read_table
from tests.commands.test_scores import facts


@pytest.fixture(autouse=True)
def tables(tmp_path):
    rng = np.random.default_rng(0)
    for name, rows in (("loans.csv", 300), ("later.csv", 80)):
        is_bad = np.arange(rows) % 10 == 0
        points = (rng.normal(size=(rows, 2)) + 1.3 * is_bad[:, None]).round(4)
        lines = [f"{x},{y},{'bad' if bad else 'good'}" for (x, y), bad in zip(points, is_bad, strict=True)]
        (tmp_path / name).write_text("\n".join(["x,y,class", *lines]))


def test_predictions_follow_the_threshold_on_the_probability_that_is_written(command):
    status, output, _ = command("predict", "loans.csv", "later.csv", "--positive", "bad", "--threshold", 0.2)
    rows = list(csv.DictReader(io.StringIO(output)))
    assert status == 0 and any(row["p(bad)"] == "0.2" for row in rows)
    assert all((row["prediction"] == "bad") == (float(row["p(bad)"]) >= 0.2) for row in rows)


@pytest.mark.parametrize("key", ["f1", "auc", "brier"])
def test_the_curve_follows_the_score_and_the_key_accuracy_stays_plain(command, key):
    found, plain = (
        facts(command, "evaluate", "loans.csv", "--score", key),
        facts(command, "evaluate", "loans.csv"),
    )
    assert found["score"] == key and found["by_k"]["5"] == pytest.approx(found[key])
    assert found["scores"][key]["value"] == found[key] == plain[key]
    assert [found[name] for name in ("accuracy", "interval", "baseline")] == [
        plain["accuracy"],
        plain["interval"],
        0.9,
    ]


def test_a_fitted_threshold_is_saved_and_its_cost_is_always_the_held_out_one(command, tmp_path):
    learned = facts(
        command, "learn", "loans.csv", "--method", "threshold", "--recall", 0.8, "-o", "caught.knn"
    )
    found = facts(command, "evaluate", "caught.knn")
    assert found["threshold"] == learned["threshold"] and found["optimistic"] and found["recall"] >= 0.8
    assert found["refitted"] == {
        name: learned[name] for name in ("recall", "precision", "false_positive_rate")
    }
    assert facts(command, "evaluate", "caught.knn", "--folds", 5)["recall"] == learned["recall"]
    assert command("report", "caught.knn", "-o", "report.html")[0] == 0
    assert f"catches {round(30 * learned['recall'])} of 30" in (tmp_path / "report.html").read_text()
    assert facts(command, "evaluate", "caught.knn", "--threshold", "none")["threshold"] is None


def test_a_second_file_is_scored(command):
    found = facts(command, "evaluate", "loans.csv", "--test", "later.csv", "--k", 9)
    data = read_table("loans.csv")
    expected = Model(data, Settings(9)).evaluate(read_table("later.csv", like=data))
    assert (found["scheme"], found["rows"], found["confusion"]) == (
        "second-file",
        80,
        expected.confusion.tolist(),
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--positive", "ugly"], "Choose from bad, good"),
        (["--score", "rmse"], "does not suit"),
        (["--threshold", 20], "from 0.000001 to 1"),
    ],
)
def test_a_bad_choice_is_refused_in_one_line(command, words, message):
    status, output, errors = command("evaluate", "loans.csv", *words)
    assert (status, output) == (2, "") and message in errors and len(errors.splitlines()) == 1
