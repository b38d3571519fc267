"""Other programs' formats, through the window."""

import openpyxl
import pytest
from PySide6.QtWidgets import QFileDialog

from knn_desktop import read_table
from tests.files.tables.formats.test_typed import WRITERS, random_frame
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
