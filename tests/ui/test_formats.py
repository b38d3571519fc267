"""Other programs' formats, through the window."""

import gzip

import openpyxl
import pytest
from PySide6.QtWidgets import QFileDialog

from knn_desktop import read_table
from knn_desktop.document.derived.import_preview import ImportPreview
from knn_desktop.files.options import ReadOptions
from tests.files.tables.formats.test_typed import WRITERS, random_frame
from tests.reports.test_scripts import run
from tests.ui.test_lost_work import pick


@pytest.mark.parametrize("form", ["parquet", "sav", "jsonl", "zip"])
def test_a_file_is_dropped_then_predicted_and_saved_as_a_workbook(clerk, form):
    frame = random_frame(0)
    WRITERS[form](frame, path := clerk.folder / f"trees.{form}")
    clerk.drop(path)
    assert clerk.document.data.names == [*frame]
    clerk.window.tables.predicting.choose()
    assert f"*.{form}" in clerk.dialog(QFileDialog).nameFilters()[0]
    WRITERS[form](frame.head(3), queries := clerk.folder / f"new.{form}")
    clerk.name_file(queries)
    clerk.wait()
    pick(clerk, "Data", "Save Predictions")
    assert "Excel workbook (*.xlsx)" in clerk.dialog(QFileDialog).nameFilters()
    clerk.name_file(clerk.folder / "out.xlsx")
    clerk.wait()
    header, *rows = openpyxl.load_workbook(clerk.folder / "out.xlsx").active.values
    assert "prediction" in header and [row[0] for row in rows] == frame["size"].head(3).tolist()


@pytest.mark.parametrize("entry", ["Save As", "Save Points"])
def test_the_table_is_saved_as_a_workbook(clerk, entry):
    clerk.drop_text("x,y,class\n1.5,2,=a\n3,4.5,b\n")
    pick(clerk, "File", entry)
    clerk.name_file(clerk.folder / "out.xlsx")
    clerk.wait()
    assert openpyxl.load_workbook(clerk.folder / "out.xlsx").active["C2"].value == "=a"
    assert read_table(clerk.folder / "out.xlsx").class_names == ("=a", "b")


def test_export_script_follows_the_edits(clerk):
    clerk.drop_text("x,y,class\n1.5,2,a\n3,4.5,b\n9,9.5,b\n")
    clerk.document.change_settings("k", k=1)
    clerk.type_in(clerk.tab("Table").grid, 0, 0, "99")
    pick(clerk, "File", "Export Script")
    clerk.wait()
    clerk.name_file(script := clerk.folder / "m.py")
    clerk.wait()
    (queries := clerk.folder / "q.csv").write_text("x,y\n1.5,2\n90,2\n")
    assert run(script, queries) == ["b", "a"]


def test_export_script_refuses_before_it_asks_where(clerk):
    clerk.drop_text("x,y\n1.5,2.5\n3,4.5\n9,9.5\n")
    clerk.document.change_settings("degree", degree=1)
    pick(clerk, "File", "Export Script")
    clerk.wait()
    assert "cannot express a local polynomial" in clerk.message
    assert not clerk.window.findChildren(QFileDialog)


def test_the_preview_of_a_refused_compressed_file_shows_its_lines(tmp_path):
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"x,y,c\n1,2,a\n3,4,5,b\n6,7,a\n"))
    preview = ImportPreview.of(path, ReadOptions(), lambda _: None)
    assert "Line 3" in preview.problem and preview.first_lines.startswith("x,y,c\n1,2,a\n3,4,5,b")
