from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pytest

from knn_desktop import Dataset, InputError, read_table
from knn_desktop.cli import main
from knn_desktop.engine.data.column import Column
from knn_desktop.files.tables.formats import xlsx_writer
from knn_desktop.files.tables.write import write_table
from tests.files.tables.formats.test_typed import random_frame

TEXTS = [
    "=1+1",
    "+a",
    "@b",
    "007",
    "1e5",
    "2031-05-04",
    "http://a.example",
    "{=A1}",
    "<r><t>a</t></r>",
    "TRUE",
]


def cells(path):
    return [[cell.value for cell in row] for row in openpyxl.load_workbook(path).active.rows]


def test_a_saved_workbook_gives_the_same_table(tmp_path, described):
    for seed in range(15):
        data = read_table(random_frame(seed), target="size" if seed % 3 == 0 else "last")
        write_table(data, tmp_path / "a.xlsx")
        (target, found), expected = described(read_table(tmp_path / "a.xlsx")), described(data)
        assert (target, sorted(found)) == (expected[0], sorted(expected[1])), seed


def test_text_stays_text_and_numbers_keep_every_digit(tmp_path):
    numbers = np.random.default_rng(0).normal(size=len(TEXTS)) / 7
    write_table(
        Dataset((Column("=x", "numeric", numbers), Column.of_labels("t", TEXTS))), tmp_path / "a.xlsx"
    )
    assert cells(tmp_path / "a.xlsx") == [["=x", "t"], *map(list, zip(numbers, TEXTS, strict=True))]
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert {cell.data_type for cell in [sheet["A1"], *sheet["B"]]} == {"s"}


def test_times_are_excels_own_where_it_has_them(table, tmp_path):
    data = table("day,lap / 2031-05-04 07:30,26:00:00 / 1850-01-02,-0:01:00", target=None)
    write_table(data, tmp_path / "a.xlsx")
    assert cells(tmp_path / "a.xlsx")[1:] == [
        [datetime(2031, 5, 4, 7, 30), timedelta(hours=26)],
        ["1850-01-02", "-0:01:00"],
    ]
    assert [c.texts() for c in read_table(tmp_path / "a.xlsx").columns] == [c.texts() for c in data.columns]


def test_predictions_as_a_workbook(saved, tmp_path):
    training = saved("x,class / 1,=a / 2,=a / 8,b / 9,b")
    queries = saved("id;x;cost;note / 007;1,5;2,25;=A1 / 008;n/a;3;ok", "q.csv")
    assert main(["predict", str(training), str(queries), "--k", "2", "-o", str(tmp_path / "a.xlsx")]) == 0
    assert cells(tmp_path / "a.xlsx") == [
        ["id", "x", "cost", "note", "prediction", "p(=a)", "p(b)"],
        ["007", 1.5, 2.25, "=A1", "=a", 1, 0],
        ["008", "n/a", 3, "ok", None, None, None],
    ]


def test_a_table_past_excels_limits_leaves_no_file(table, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="32,767 characters"):
        write_table(Dataset((Column.of_labels("t", ["a" * 40_000]),)), tmp_path / "a.xlsx")
    monkeypatch.setattr(xlsx_writer, "ROWS", replace(xlsx_writer.ROWS, most=2))
    with pytest.raises(InputError, match="rows for a workbook"):
        write_table(table("x / 1 / 2 / 3"), tmp_path / "a.xlsx")
    assert not (tmp_path / "a.xlsx").exists()
