"""Notes beside the table, or far from it."""

import pytest

from knn_desktop import InputError

pytestmark = pytest.mark.usefixtures("small_blocks")


def lines(rows=30):
    return ["x,y,class", *(f"{r % 7}.5,{r % 5}.25,{'ab'[r % 2]}" for r in range(rows))]


def sheet(cells, rows=30, is_padded=True):
    """The table with more cells at (line, column) from 1. A spreadsheet pads each line."""
    grid = [line.split(",") for line in lines(rows)]
    for (line, column), text in cells.items():
        grid += [[] for _ in range(line - len(grid))]
        grid[line - 1] += [""] * (column - len(grid[line - 1]))
        grid[line - 1][column - 1] = text
    width = max(map(len, grid)) if is_padded else 0
    return "\n".join(",".join(row + [""] * (width - len(row))) for row in grid)


@pytest.mark.parametrize("is_padded", [True, False])
@pytest.mark.parametrize(
    ("cells", "rows"),
    [
        ({(3000, 26): "note"}, 30),
        ({(3000, 26): "42"}, 1500),
        ({(5, 26): "note"}, 4),
        ({(900, 9): "check this"}, 1500),
        ({(32, 4): "note"}, 30),
        ({(60, 3): "note"}, 30),
        ({(33, 2): "checked"}, 30),
        ({(60, 1): "42"}, 30),
        ({(2, 6): "mean", (2, 7): "3.5", (3, 6): "sd", (3, 7): "2", (4, 6): "n", (4, 7): "30"}, 30),
    ],
)
def test_stray_cells_are_skipped_and_named(reading, table, described, cells, rows, is_padded):
    found = reading(sheet(cells, rows, is_padded))
    assert described(found.data) == described(table("\n".join(lines(rows))))
    assert str(min(cells)[0]) in found.warnings[0]


@pytest.mark.parametrize("cells", [{(7, 4): "remeasured"}, {(1, 9): "Checked by", (2, 9): "Ann"}])
def test_a_remark_in_a_saved_sheet_is_no_column(table, described, cells):
    assert described(table(sheet(cells))) == described(table("\n".join(lines())))


def test_a_stray_cell_to_the_left_is_skipped(table, described):
    text = "\n".join(["42,,,,,", ",,,,,", *(",,," + line for line in lines())])
    assert described(table(text)) == described(table("\n".join(lines())))


@pytest.mark.parametrize(
    ("cells", "rows", "name"),
    [
        ({(1, 4): "extra", (9, 4): "3"}, 30, "extra"),
        ({(1, 5): "extra", (9, 5): "3"}, 30, "extra"),
        ({(line, 4): "3" for line in range(400, 900)}, 1000, "column 4"),
        ({(1, 9): "extra"} | {(line, 9): "3" for line in range(2, 12)}, 30, "extra"),
    ],
)
def test_a_column_that_is_named_or_fills_later_is_kept(table, cells, rows, name):
    assert "3" in table(sheet(cells, rows))[name].texts()


def test_a_sparse_last_column_without_a_header_is_kept(table):
    assert table("1,2,a / " + "3,4, / 5,6, / " * 10).names == ["column 1", "column 2", "column 3"]


def test_a_row_with_a_cell_too_many_is_still_refused(table):
    with pytest.raises(InputError, match="Line 7 has 4 cells"):
        table(sheet({(7, 4): "b"}, is_padded=False))


def test_queries_below_a_few_blank_lines_are_still_rows(table):
    assert len(table("x,class / 1,a / 2,b / 3,a / 4,b / 4,b /  /  /  / 5, / 6,")) == 7
