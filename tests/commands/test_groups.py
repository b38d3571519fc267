"""--group and --by-time."""

import json
from pathlib import Path

import pytest

from knn_desktop import Model, read_table
from tests.files.tables.test_scoring_roles import LOANS, MONTHS, VISITS


def test_the_group_is_told_scored_and_reversed(command):
    Path("visits.csv").write_text(VISITS)
    facts = json.loads(command("inspect", "visits.csv", "--json")[1])
    assert (facts["group"], [column["used"] for column in facts["columns"]]) == ("Subject", [1, 1, 0, 1])
    _, text, notes = command("evaluate", "visits.csv")
    assert "with each Subject left out" in text
    assert "--group none reverses this" in notes
    grouped, plain = (
        json.loads(command("evaluate", "visits.csv", "--json", "--k", 1, "--weight", "Subject=99", *more)[1])
        for more in ([], ["--group", "none"])
    )
    assert (grouped["scheme"], grouped["group"], plain["group"]) == ("leave-one-group-out", "Subject", None)
    assert grouped["accuracy"] < 0.7 < plain["accuracy"] == 1


def test_by_time_holds_in_the_score_the_curve_and_a_project(command):
    Path("months.csv").write_text(MONTHS)
    assert "--by-time" in command("evaluate", "months.csv")[2]
    command("convert", "months.csv", "--by-time", "date", "-o", "months.knn")
    expected = pytest.approx(Model(read_table("months.csv", by_time="date")).leave_one_out()[0])
    for words in (["months.csv", "--by-time", "date"], ["months.knn"]):
        facts = json.loads(command("evaluate", *words, "--json")[1])
        assert (facts["scheme"], facts["rows"]) == ("by-time", 80)
        assert (facts["rmse"], facts["by_k"]["5"]) == (expected, expected)
    status, _, error = command("evaluate", "months.knn", "--folds", 5)
    assert status and "--by-time none" in error


def test_leaks_are_told_until_an_option_settles_them(command):
    Path("loans.csv").write_text(LOANS)
    notes = command("evaluate", "loans.csv", "--target", "grade")[2]
    assert "“sub_grade” is not used" in notes
    assert "“rate” alone gives “grade” away" in notes
    assert not command(
        "evaluate", "loans.csv", "--target", "grade", "--use", "rate", "--ignore", "sub_grade"
    )[2]


def test_a_report_names_the_scheme_and_its_command_keeps_it(command):
    Path("visits.csv").write_text(VISITS)
    command("report", "visits.csv", "--by-time", "pace", "-o", "a.html")
    report = Path("a.html").read_text("utf-8")
    assert all(words in report for words in ("--group Subject", "--by-time pace", "in order of “pace”"))
    assert "Leave-one-out" not in report
