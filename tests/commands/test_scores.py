import json
import re

import numpy as np
import pytest

from knn_desktop.files.projects.archive import read_project
from tests.engine.evaluation.test_balanced import lopsided
from tests.engine.evaluation.test_duplicates import oversampled, with_heaps


@pytest.fixture
def saved(tmp_path):
    def save(data):
        columns = [column.texts() for column in data.columns]
        lines = [data.names, *zip(*columns, strict=True)]
        (tmp_path / "table.csv").write_text("\n".join(map(",".join, lines)))
        return "table.csv"

    return save


def facts(command, *words):
    status, output, errors = command(*words, "--json")
    assert status == 0, errors
    return json.loads(output)


def test_with_balance_the_curve_is_balanced_and_the_key_accuracy_stays_plain(command, saved):
    table = saved(lopsided())
    found = facts(command, "evaluate", table, "--balance")
    confusion = np.array(found["confusion"])
    assert found["accuracy"] == pytest.approx(confusion.trace() / 600)
    assert found["interval"][0] < found["accuracy"] < found["interval"][1]
    assert found["by_k"]["5"] == pytest.approx(found["balanced_accuracy"])
    assert (found["score"], found["baseline"], found["balanced_baseline"]) == ("balanced_accuracy", 0.95, 0.5)
    text = command("evaluate", table, "--balance")[1]
    assert (
        re.search(r"Baseline\nBalanced accuracy .* 50\.0%\n", text)
        and "The balanced accuracy for each k" in text
    )
    assert facts(command, "learn", table, "--balance", "--method", "best-k")["score"] == "balanced_accuracy"


@pytest.mark.parametrize("scheme", [[], ["--folds", 10], ["--hold-out", 0.3]])
def test_copies_are_held_out_together_until_an_option_says_otherwise(command, saved, scheme):
    words = "evaluate", saved(oversampled()), "--k", 1, *scheme
    together, apart = facts(command, *words), facts(command, *words, "--no-copies-together")
    assert max(together["accuracy"], together["by_k"]["1"]) < 0.62
    assert min(apart["accuracy"], apart["by_k"]["1"]) > 0.88
    assert (together["copies_held_out"], apart["copies_held_out"], apart["copies"]) == (True, False, 160)
    assert "held out with its copies" in command(*words)[1]


def test_a_project_keeps_the_choice_about_copies(command, saved, tmp_path):
    command("convert", saved(oversampled()), "--k", 1, "--no-copies-together", "-o", "kept.knn")
    assert not read_project(tmp_path / "kept.knn").settings.copies_together
    assert facts(command, "evaluate", "kept.knn")["accuracy"] > 0.9
    assert facts(command, "evaluate", "kept.knn", "--copies-together")["accuracy"] < 0.6


def test_a_report_holds_copies_out_and_names_its_score(command, saved, tmp_path):
    table = saved(oversampled())
    expected = facts(command, "evaluate", table, "--k", 1, "--balance")["balanced_accuracy"]
    assert command("report", table, "--k", 1, "--balance", "-o", "report.html")[0] == 0
    page = (tmp_path / "report.html").read_text()
    assert expected < 0.6 and f"{expected:.1%}" in page
    assert "held out with its copies" in page and "The balanced accuracy for each k" in page


def test_folds_find_a_class_that_is_one_heap_of_zeros(command, saved):
    found = facts(command, "evaluate", saved(with_heaps(([0, 0, 0, 0], 60))), "--folds", 10)
    assert (found["rows"], found["accuracy"], found["copies"]) == (200, 1, 0)


def test_figures_from_a_sample_say_so_and_the_baseline_is_exact(command, saved):
    table = saved(lopsided(5555, 2445))
    found, text = facts(command, "evaluate", table), command("evaluate", table)[1]
    assert (found["baseline"], found["rows"], found["sampled_by_k"]) == (5555 / 8000, 8000, True)
    exact, sampled = text.split("The accuracy for each k, on a sample of 5,000 of 8,000 rows.")
    assert "in 8,000 rows" in exact and "sample" not in exact
    assert "Leave-one-out (sample)" in sampled
