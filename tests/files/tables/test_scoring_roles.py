"""The guessed group, leaks, and the options that settle them."""

from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import InputError, Model, read_table
from knn_desktop.files.options import Pasted, ReadOptions
from knn_desktop.files.projects.archive import write_project
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.scoring_roles import role_notes
from knn_desktop.project import Project

WHO = np.arange(24).repeat(4)
SEX = np.where(WHO < 14, "male", "female")
NOISE = np.random.default_rng(0).normal(size=(3, 96)).round(3)
NAMES = [f"P{who:02}" for who in WHO]


def csv_of(**columns):
    return "\n".join(",".join(map(str, row)) for row in (columns, *zip(*columns.values(), strict=True)))


VISITS = csv_of(size=NOISE[0], pace=NOISE[1], Subject=NAMES, Sex=SEX)
LOANS = csv_of(
    size=NOISE[0],
    pace=NOISE[1],
    sub_grade=[f"{'ABCD'[who // 6]}{who % 6}" for who in WHO],
    rate=(5 * (WHO // 6) + NOISE[2] / 4).round(2),
    grade=["ABCD"[who // 6] for who in WHO],
)
MONTHS = csv_of(
    date=[f"{2000 + month // 12}-{month % 12 + 1:02}-01" for month in range(96)],
    people=1000.5 + np.arange(96) ** 2,
    pace=NOISE[1],
    jobless=(50 * np.sin(np.arange(96) / 15) + NOISE[0] / 2).round(2),
)


def table(text, **options):
    return read(Pasted(text), ReadOptions(**options)).data


def kinds_of_notes(data):
    return {note.kind: note.columns for note in role_notes(data)}


@pytest.mark.parametrize("name", ["Subject", "patient_no", "PatientID", "subjectid", "store_id", "id"])
@pytest.mark.parametrize("codes", [NAMES, 7 * WHO + 3], ids=["text", "numbers"])
def test_a_name_makes_the_group(name, codes):
    data = table(csv_of(size=NOISE[0], **{name: codes}, value=NOISE[1]), target="value")
    assert (data.group, [column.name for column in data.attributes]) == (name, ["size"])


@pytest.mark.parametrize("codes", [NAMES, WHO + 1, WHO * 7 % 24 + 4600], ids=["text", "in order", "mixed"])
def test_a_constant_class_makes_the_group(codes):
    assert table(csv_of(size=NOISE[0], chick=codes, Sex=SEX)).group == "chick"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient_age", WHO * 7 % 24 + 20),
        ("patients", WHO % 12 * 2 + np.arange(96) % 2),
        ("dose", WHO + 1),
        ("iq", WHO + 85),  # the classes are ranges of it
        ("x", WHO),
        ("Feature_2", WHO * 7 % 24),
        ("rings", WHO + 3 * (WHO >= 14)),  # two clusters
        ("birth mass", WHO * 7 % 24 * 37 + 2500),
        ("Subject", WHO / 2),
        ("finding", [f"F{who}" if who % 2 and who < 22 else "" for who in WHO]),
        ("Subject", [f"P{who % 9}" for who in WHO]),
        ("Subject", [f"P{row // 2}" for row in range(96)]),
        ("town", [f"T{who}" if who < 14 else f"U{who % 2}" for who in WHO]),  # a class spans only two
    ],
)
def test_measurements_and_too_few_values_or_rows_make_no_group(name, values):
    assert table(csv_of(size=NOISE[0], pace=NOISE[1], **{name: values}, Sex=SEX), target="Sex").group is None


def test_the_finest_of_several_is_the_group():
    assert (
        table(csv_of(size=NOISE[0], family=[f"F{w // 2}" for w in WHO], child=NAMES, Sex=SEX)).group
        == "child"
    )


def test_options_settle_the_group():
    for options in ({"group": None}, {"group": "none"}, {"use": ("Subject",)}, {"ignore": ("Subject",)}):
        assert table(VISITS, **options).group is None
    assert table(VISITS, group="PACE").group == "pace"
    assert table(VISITS, ignore=("size", "pace")).group is None
    for options, message in (
        ({"group": "Sex", "target": "Sex"}, "both the target and the group"),
        ({"group": "who"}, "no column “who”"),
        ({"group": "Subject", "ignore": ("size", "pace")}, "only attribute"),
        ({"by_time": "Subject"}, "dates or numbers"),
    ):
        with pytest.raises(InputError, match=message):
            table(VISITS, **options)


def test_a_namesake_leak_starts_unused_and_is_no_group():
    data = table(LOANS, target="grade")
    assert (data.group, data["sub_grade"].used, data["rate"].used) == (None, False, True)
    assert kinds_of_notes(data) == {"dropped": ["sub_grade"], "leak": ["rate"]}
    kept = table(LOANS, target="grade", use=("sub_grade",))
    assert (kept.group, kinds_of_notes(kept)) == (None, {"leak": ["sub_grade", "rate"]})


def test_a_namesake_that_tells_little_stays():
    data = table(csv_of(size=NOISE[0], old_grade=(WHO // 6 + NOISE[1]).round(2), grade=WHO // 6))
    assert (len(data.attributes), role_notes(data)) == (2, [])


def test_gaps_can_leak_and_so_can_a_function_of_a_value():
    boats = np.where(SEX == "female", NOISE[2].astype(str), "")
    assert kinds_of_notes(table(csv_of(size=NOISE[0], boat=boats, Sex=SEX))) == {"leak": ["boat"]}
    wages = table(csv_of(size=NOISE[0], logwage=NOISE[1] / 9, wage=np.exp(NOISE[1] / 9)), target="wage")
    assert kinds_of_notes(wages) == {"dropped": ["logwage"]}


def test_what_only_tells_the_subjects_apart_is_no_leak_once_they_are_the_group():
    text = csv_of(size=NOISE[0], height=NOISE[1][WHO], Subject=NAMES, Sex=SEX)
    assert kinds_of_notes(table(text)) == {"group": ["Subject"]}
    assert kinds_of_notes(table(text, group=None)) == {"leak": ["height", "Subject"]}


def test_a_drifting_target_calls_for_time_and_has_no_leak():
    assert kinds_of_notes(table(MONTHS)) == {"drift": ["date"]}
    data = table(MONTHS, by_time="date")
    assert (role_notes(data), data.attributes[0].name) == ([], "date")


def test_a_date_with_few_values_hides_no_leak():
    dates = [f"2031-0{1 + row % 3}-01" for row in range(96)]
    data = table(csv_of(size=NOISE[0], issued=dates, rate=WHO // 6 + NOISE[1] / 20, grade=WHO // 6))
    assert kinds_of_notes(data) == {"leak": ["rate"]}


def test_python_is_told_and_queries_need_no_group(tmp_path):
    (path := tmp_path / "visits.csv").write_text(VISITS)
    data = read_table(path)
    assert data.notes[-1].startswith("“Subject” is the group")
    assert len(Model(data).predict(table("size,pace\n0,0\n1,1", like=data))) == 2
    assert read_table(path, use="Subject").group is None


def test_a_project_keeps_its_roles(tmp_path):
    def reopened(data, **options):
        write_project(Project(data), tmp_path / "a.knn")
        return read_table(tmp_path / "a.knn", **options)

    visits, months = table(VISITS), table(MONTHS, by_time="date")
    assert (reopened(visits).group, reopened(months).by_time) == ("Subject", "date")
    assert reopened(replace(visits, group=None)).group is None
    assert reopened(table(LOANS, target="grade", use=("sub_grade",)))["sub_grade"].used
    assert reopened(visits, group="none").group is reopened(visits, target="Subject").group is None
    assert reopened(months, by_time="none").by_time is None
