"""A second file follows the conventions of the table that predicts it, unless its own cells show others."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from openpyxl import Workbook

from knn_desktop import Dataset, Model, Settings, read_table
from knn_desktop.cli import main
from knn_desktop.engine.data.column import Column
from knn_desktop.files.projects.archive import write_project
from knn_desktop.files.tables.read import read
from knn_desktop.project import Project, View

DAY_FIRST = "when,c / 25/02/2031,winter / 03/11/2031,fall"
COMMAS = 'w,c / "1,2",light / "1300,5",heavy'
CASES = {
    "day first": (DAY_FIRST, {}, "when / 02/11/2031", ["2031-11-02"]),
    "month first": ("when,c / 02/25/2031,a / 11/03/2031,b", {}, "when;x / 02/11/2031;1", ["2031-02-11"]),
    "a chosen order": ("when,c / 2031-02-25,a", {"date_order": "dmy"}, "when / 02/11/2031", ["2031-11-02"]),
    "its own order": (DAY_FIRST, {}, "when / 02/11/2031 / 02/25/2031", ["2031-02-11", "2031-02-25"]),
    "its other column's order": (DAY_FIRST, {}, "when,due / 02/11/2031,02/25/2031", ["2031-02-11"]),
    "a column's own order": (
        "when,b,d,c / 25/02/2031,02/25/2031,02/25/2031,a / 03/11/2031,11/03/2031,11/03/2031,b",
        {},
        "when,b,d / 02/11/2031,02/26/2031,02/26/2031",
        ["2031-11-02"],
    ),
    "decimal commas": (COMMAS, {}, 'w,x / "1,250",6', ["1.25"]),
    "thousands points": (COMMAS, {}, "w,x / 1.250,6", ["1250"]),
    "its own mark": (COMMAS, {}, 'w,x / "1,250",6 / 3.5,6', ["1250", "3.5"]),
    "a column's own mark": ('w,x,c / "1,2",0.5,a / "7,5",1.5,b', {}, 'w,x / "1,250",6.5', ["1.25"]),
    "thousands commas": ("w;c / 1,200;a / 7,500.5;b", {}, "w;x / 1,250;6", ["1250"]),
    "no commas to go by": ("w,c / 1.2,a / 7.5,b", {}, "w;x / 1,250;6", ["1.25"]),
    "a chosen code": ("w,c / 12,a / 15,b / 77,b", {"missing": ["77"]}, "w,x / 77,1 / 13,1", ["", "13"]),
    "a usual code": (
        "w,c / " + " / ".join(f"{11 + row / 10},{'ab'[row % 2]}" for row in range(30)) + " / -999,a",
        {},
        "w,x / -999,1",
        [""],
    ),
    "a real -999": ("w,c" + "".join(f" / {-111 * n},a" for n in range(30)), {}, "w,x / -999,1", ["-999"]),
    "minutes and seconds": ("t,c / 38:31,a / 41:05,b", {}, "t,x / 12:30,1", ["12:30"]),
    "NA as a label": ("area,c / EU,a / NA,b", {}, "area,x / NA,1 / EU,NA", ["NA", "EU"]),
    "NA as a gap": ("area,c / EU,a / AS,b", {}, "area,x / NA,1", [""]),
    "NA chosen as a label": ("area,c / EU,a / AS,b", {"na_is_missing": False}, "area,x / NA,1", ["NA"]),
}  # fmt: skip


@pytest.mark.parametrize("is_reopened", [False, True], ids=["table", "project"])
@pytest.mark.parametrize("case", CASES)
def test_a_second_file_follows_the_table_unless_it_shows_otherwise(saved, tmp_path, case, is_reopened):
    text, options, second, expected = CASES[case]
    data = read_table(saved(text), target="c", **options)
    if is_reopened:
        write_project(Project(data), tmp_path / "kept.knn")
        data = read_table(tmp_path / "kept.knn")
    assert read_table(saved(second, "second.csv"), like=data).columns[0].texts() == expected


@pytest.mark.parametrize(
    ("text", "second", "other_way", "answers"),
    [
        (DAY_FIRST, "when / 02/11/2031", ["--query-date-order", "mdy"], ["fall", "winter"]),
        (COMMAS, 'w,x / "1,250",6', ["--query-decimal", "."], ["light", "heavy"]),
    ],
)
def test_the_command_predicts_alike_from_a_table_and_its_project(
    saved, tmp_path, capsys, text, second, other_way, answers
):
    def predicted(*words):
        assert main(["predict", *map(str, words), "--k", "1"]) == 0
        return capsys.readouterr().out.splitlines()[1].split(",")[-3]

    table, second, project = saved(text), saved(second, "second.csv"), tmp_path / "kept.knn"
    assert main(["convert", str(table), "-o", str(project)]) == 0
    capsys.readouterr()
    assert [predicted(table, second), predicted(project, second)] == answers[:1] * 2
    assert predicted(project, second, *other_way) == answers[1]


def test_a_workbook_keeps_its_true_numbers_beside_a_table_with_decimal_commas(saved, tmp_path):
    book = Workbook()
    for row in (["w", "x"], [1.125, 1]):
        book.active.append(row)
    book.save(tmp_path / "second.xlsx")
    data = read_table(saved(COMMAS), decimal=",")
    assert read_table(tmp_path / "second.xlsx", like=data)["w"].texts() == ["1.125"]


@pytest.mark.parametrize(
    ("table", "cells", "numbers"),
    [
        (COMMAS, ["1,250", "1.250"], [1.25, 1250]),
        (COMMAS, ["1,250", 1.125, -12.375, 1.125e-7, 2.5, 3000], [1.25, 1.125, -12.375, 1.125e-7, 2.5, 3000]),
        (COMMAS, [*(n + 0.125 for n in range(50)), "1,250"], [*(n + 0.125 for n in range(50)), 1.25]),
        (COMMAS, ["1,250", "2,000.5", 1.125], [1250, 2000.5, 1.125]),
        ("w,c / 1.2,light / 1300.5,heavy", ["1,250", 1.125], [1250, 1.125]),
    ],
)
def test_the_text_cells_of_a_second_workbook_follow_the_tables_decimal_mark(saved, table, cells, numbers):
    book, path = Workbook(), saved("", "second.xlsx")
    for cell in ["w", *cells]:
        book.active.append([cell, "x"])
    book.save(path)
    assert read_table(path, like=read_table(saved(table)))["w"].values.tolist() == numbers


def test_a_chosen_decimal_comma_leaves_the_true_numbers_of_a_workbook(saved):
    book, path = Workbook(), saved("", "table.xlsx")
    for row in (["w", "c"], [1.125, "a"], ["1,250", "b"]):
        book.active.append(row)
    book.save(path)
    assert read_table(path, decimal=",")["w"].values.tolist() == [1.125, 1.25]


def in_format_1(project, path):
    """Reopened from a file without any of the keys that format 2 added."""
    write_project(project, path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    contents = json.loads(parts["project.json"])
    for table in filter(None, (contents["project"]["data"], contents["project"]["queries"])):
        table.pop("conventions", None)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (parts | {"project.json": json.dumps(contents | {"format": 1})}).items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("text", "note", "second", "expected"),
    [
        (
            DAY_FIRST,
            "No row of “when” shows whether the day or the month comes first; "
            "“03/11/2031” is read day first.",
            "when / 02/11/2031",
            "2031-11-02",
        ),
        (COMMAS, "In “w”, “1,200” is read as having a decimal mark.", 'w,x / "1,250",6', "1.25"),
        (COMMAS, "In “w”, “1.200” is read as having a thousands separator.", "w,x / 1.250,6", "1250"),
        (COMMAS, "In “w”, “1,200” is read as having a thousands separator.", "w;x / 1,250;6", "1250"),
    ],
)  # fmt: skip
def test_a_project_of_format_1_gets_the_conventions_that_its_notes_state(
    saved, table, tmp_path, text, note, second, expected
):
    data = read_table(in_format_1(Project(replace(table(text), notes=(note,))), tmp_path / "old.knn"))
    assert read_table(saved(second), like=data).columns[0].texts() == [expected]


def test_a_query_of_format_1_keeps_a_third_number_in_a_column_of_0_and_1(table, tmp_path):
    from knn_desktop.files.tables.read import read

    data = table("kids,c / 0,a / 1,b")
    queries = Dataset((Column("kids", "binary", np.array([5.0, 0]), ("0", "1")),))
    queries = read(in_format_1(Project(data, queries=queries), tmp_path / "old.knn")).project.queries
    for each in (data, data.with_column("kids", Column("kids", "numeric", data["kids"].values))):
        distances, _ = Model(each, Settings(k=1, scaling="none")).neighbors(queries)
        assert distances.ravel().tolist() == [4, 0]


def test_a_table_from_a_frame_keeps_its_names():
    class Frame(list):
        columns = ("length", "target")

    data = Dataset.from_arrays(Frame([[1.5, 2.5], [3.5, 4.5]]), ["a", "b"])
    assert (data.names, data.class_names) == (["length", "target", "target_"], ("a", "b"))


def test_a_view_that_format_1_showed_stretched_stays_so(table, tmp_path):
    view = View((0, 1), (0, 500), 1)
    project = Project(table("x,y,c\n0.5,3,a\n0.7,400,b\n"), view=view)
    assert read(in_format_1(project, tmp_path / "old.knn")).project.view == replace(view, aspect=None)
