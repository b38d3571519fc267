"""Merged cells, stray cells and times in workbooks."""

from datetime import time, timedelta

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from openpyxl.worksheet.cell_range import CellRange

from knn_desktop import read_table
from knn_desktop.files.tables.formats import workbook
from knn_desktop.files.tables.read import read


def save_xlsx(path, rows, merges):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merges:
        book.active.merge_cells(cells)
    book.save(path)


def save_ods(path, rows, merges):
    document, sheet = OpenDocumentSpreadsheet(), Table(name="Leaves")
    ranges = [*map(CellRange, merges)]
    sizes = {(cells.min_row, cells.min_col): cells.size for cells in ranges}
    covered = {cell for cells in ranges for cell in cells.cells} - sizes.keys()
    for line, values in enumerate(rows, 1):
        row = TableRow()
        for column in range(1, max(map(len, rows)) + 1):
            value, given = values[column - 1] if column <= len(values) else None, {}
            if isinstance(value, str):
                given = {"valuetype": "string", "stringvalue": value}
            elif value is not None:
                given = {"valuetype": "float", "value": value}
            if size := sizes.get((line, column)):
                given |= {"numberrowsspanned": size["rows"], "numbercolumnsspanned": size["columns"]}
            row.addElement(CoveredTableCell() if (line, column) in covered else TableCell(**given))
        sheet.addElement(row)
    document.spreadsheet.addElement(sheet)
    document.save(path)


@pytest.fixture(params=["xlsx", "ods"])
def merged(request, tmp_path):
    def read_sheet(rows, *merges):
        path = tmp_path / f"a.{request.param}"
        {"xlsx": save_xlsx, "ods": save_ods}[request.param](path, rows, merges)
        return read_table(path)

    return read_sheet


HEADER = ["Species", "length", "width"]
ROWS = [["alder", 5, 3.1], [None, 5.5, 3.2], ["birch", 4, 2.1], [None, 4.5, None], [None, 3.5, 2.2]]
CLEAN = "Species,length,width / alder,5,3.1 / alder,5.5,3.2 / birch,4,2.1 / birch,4.5,2.1 / ,3.5,2.2"


def test_a_merged_cell_fills_its_range(merged, table, described):
    assert described(merged([HEADER, *ROWS], "A2:A3", "A4:A5", "C4:C5")) == described(table(CLEAN))


def test_merged_titles_notes_and_totals_are_not_the_table(merged, table, described):
    rows = [["Leaves"], [], HEADER, *ROWS, ["Total", None, 10.6], ["Measured in the field by Ann"], []]
    indented = [[], *([None, *row] for row in rows)]
    data = merged(indented, "B2:D3", "B5:B6", "B7:B8", "D7:D8", "B10:C10", "B11:D12")
    assert described(data) == described(table(CLEAN))


def test_cells_merged_only_for_room_add_no_row_or_column(merged, table, described):
    rows = [["x", None, "c"], [1, None, "a"], [], [2, None, "b"], []]
    data = merged(rows, "A1:B1", "A2:B3", "C2:C3", "A4:B5", "C4:C5")
    assert described(data) == described(table("x,c / 1,a / 2,b"))


def test_merged_groups_are_joined_to_the_names_below(merged):
    header = [["Leaves"], ["Blade", None, "Stalk", None, "Tree"], ["length", "width", "length", "width"]]
    data = merged(
        [*header, [5, 3, 1, 0.4, "alder"], [4, 2, 2, 0.3, "birch"]], "A1:E1", "A2:B2", "C2:D2", "E2:E3"
    )
    assert (data.names, len(data)) == (
        ["Blade length", "Blade width", "Stalk length", "Stalk width", "Tree"],
        2,
    )


@pytest.mark.parametrize("cell", ["Z10000", "XFD40", "C900", "F3"])
def test_a_stray_cell_is_skipped_without_reading_the_empty_ones(tmp_path, monkeypatch, cell):
    book, spelled, seen = openpyxl.Workbook(), workbook._spelled, []
    for row in [["x", "y", "class"], *([r / 4, r % 3, "ab"[r % 2]] for r in range(20))]:
        book.active.append(row)
    book.active[cell] = "note"
    book.save(tmp_path / "a.xlsx")
    monkeypatch.setattr(workbook, "_spelled", lambda value: seen.append(value) or spelled(value))
    found = read(tmp_path / "a.xlsx")
    assert (found.data.names, len(found.data)) == (["x", "y", "class"], 20)
    assert f"line {book.active[cell].row}" in found.warnings[0]
    assert len(seen) < 2000


def test_times_in_a_workbook_are_those_of_their_text(tmp_path, table, described):
    laps = [
        timedelta(hours=25, minutes=57, seconds=18),
        timedelta(minutes=38, seconds=31.5),
        -timedelta(hours=1),
    ]
    clocks = [time(7, 30), time(0, 0, 30), time(23, 59, 59)]
    save_xlsx(tmp_path / "a.xlsx", [["lap", "clock", "c"], *zip(laps, clocks, "aba", strict=True)], [])
    text = "lap,clock,c / 25:57:18,7:30:00,a / 0:38:31.5,0:00:30,b / -1:00:00,23:59:59,a"
    assert described(read_table(tmp_path / "a.xlsx")) == described(table(text))


def test_times_in_an_open_document_are_those_of_their_text(tmp_path, table, described):
    document, sheet = OpenDocumentSpreadsheet(), Table(name="Laps")
    for lap, label in [("lap", "c"), ("PT25H57M18S", "a"), ("PT00H38M31.5S", "b"), ("-PT01H00M00S", "a")]:
        row, kind = TableRow(), "string" if lap == "lap" else "time"
        row.addElement(TableCell(valuetype=kind, **{kind + "value": lap}))
        row.addElement(TableCell(valuetype="string", stringvalue=label))
        sheet.addElement(row)
    document.spreadsheet.addElement(sheet)
    document.save(tmp_path / "a.ods")
    text = "lap,c / 25:57:18,a / 0:38:31.5,b / -1:00:00,a"
    assert described(read_table(tmp_path / "a.ods")) == described(table(text))
