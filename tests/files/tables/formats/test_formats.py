import datetime
import zipfile

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow

from knn_desktop import InputError, read_table
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.read import read

CLEAN = "len,when,ok,kind / 1.234,2031-05-04,TRUE,eel / 2,2031-05-05,FALSE,sea bass"
ROWS = [
    ["len", "when", "ok", "kind"],
    [1.234, datetime.date(2031, 5, 4), True, "eel"],
    [2, datetime.date(2031, 5, 5), False, "sea bass"],
]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_opens_on_its_first_table(tmp_path, table, described):
    indented = [[], ["The catch"], *([None, *row] for row in ROWS)]
    path = workbook(tmp_path / "a.xlsx", About=[["Read me"]], Fish=indented, More=[["x", "y"], [1, 2]])
    found = read(path)
    assert described(found.data) == described(table(CLEAN))
    assert (found.options.sheet, found.sheets) == ("Fish", ("About", "Fish", "More"))
    assert "line 2" in found.warnings[0]
    assert read(path, ReadOptions(sheet="More")).data.names == ["x", "y"]
    with pytest.raises(InputError, match="The sheets are: About, Fish, More"):
        read(path, ReadOptions(sheet="Less"))


def test_an_open_document_sheet(tmp_path):
    document, sheet = OpenDocumentSpreadsheet(), Table(name="Fish")
    for cells in [["len", "kind"], [1.5, "eel"], [2.5, "cod"]]:
        row = TableRow()
        for cell in cells:
            value = (
                {"valuetype": "string", "stringvalue": cell}
                if isinstance(cell, str)
                else {"valuetype": "float", "value": cell}
            )
            row.addElement(TableCell(**value))
        sheet.addElement(row)
    document.spreadsheet.addElement(sheet)
    document.save(tmp_path / "a.ods")
    assert [c.texts() for c in read_table(tmp_path / "a.ods").columns] == [["1.5", "2.5"], ["eel", "cod"]]


def test_a_cell_in_the_far_corner_of_a_sheet_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="100 million cells"):
        read(tmp_path / "a.xlsx")


def test_an_empty_workbook_and_an_archive_are_refused(tmp_path):
    with pytest.raises(InputError, match="empty"):
        read(workbook(tmp_path / "a.xlsx", Blank=[]))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.mkdir("tables")
    with pytest.raises(InputError, match="zip archive is empty"):
        read(tmp_path / "a.zip")


ARFF = """% A comment
@RELATION\tfish
@attribute 'größe in cm' real
@attribute when date "yyyy-MM-dd"
@attribute size {small, large}
@attribute count integer
@data
1.234,2031-05-04,large,2
?,"2031-05-05",small,2
"""


def test_arff_declares_its_kinds_and_ends_in_its_target(table):
    data = table(ARFF)
    assert [(c.name, c.kind) for c in data.attributes] == [
        ("größe in cm", "numeric"),
        ("when", "date"),
        ("size", "nominal"),
    ]
    assert (data["size"].levels, data.target, data.has_values) == (("small", "large"), "count", True)
    assert data["größe in cm"].texts() == ["1.234", ""]


def test_sparse_arff(table):
    data = table("@relation r / @attribute x numeric / @attribute c {a,b} / @data / {0 2.5} / {1 b}")
    assert [column.texts() for column in data.columns] == [["2.5", "0"], ["a", "b"]]


@pytest.mark.parametrize(
    ("row", "cause"), [("1,2031-05-04,huge,2", "does not list"), ("1,2", "one value for each")]
)
def test_a_bad_arff_row_is_named(table, row, cause):
    with pytest.raises(InputError, match=f"Line 10 .*{cause}"):
        table(ARFF + row)


def test_orange_declares_kinds_and_roles(table):
    data = table(
        "name\tlegs\tsize\tage\tz / s\td\tvery\\ small big\tc\tc / meta\t\t\tclass\ti"
        " / Bo\t4\tbig\t2\t1 / Al\t2\tvery small\t2\t5"
    )
    assert [(column.name, column.kind) for column in data.attributes] == [
        ("legs", "nominal"),
        ("size", "nominal"),
    ]
    assert (data["size"].levels, data.target, data.has_values) == (("very small", "big"), "age", True)
