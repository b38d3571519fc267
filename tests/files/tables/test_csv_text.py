import csv
import io

import numpy as np
import pytest

from knn_desktop.engine.data.column import spell_numbers
from knn_desktop.files.tables.arrow import to_strings
from knn_desktop.files.tables.write import as_text, write_columns


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("cell", ["a", "", " a", "a,b", "a\tb", 'a"b', "a\nb", "a\rb"])
@pytest.mark.parametrize("others", [[], ["x", ""]])
def test_every_cell_reads_back_as_written(cell, others, separator):
    rows = [["first", *others], [cell, *others]]
    text = io.StringIO(as_text(iter(rows), separator), newline="")
    assert list(csv.reader(text, delimiter=separator)) == rows


def test_numbers_that_repeat_are_spelled_as_they_are_alone():
    numbers = np.array([0.0, -0.0, np.nan, 0.2, 1, 1e22])
    assert spell_numbers(np.tile(numbers, 50)) == ["0", "-0", "", "0.2", "1", "1e+22"] * 50


@pytest.mark.parametrize("cell", ["a", "", " é", "a,b", 'a"b', "a\nb", "a\rb"])
@pytest.mark.parametrize("others", [[["x", ""]], [["x", ""], ["", ""]]])
def test_columns_are_written_as_their_rows_would_be(cell, others):
    columns, file = [["first", cell], *others], io.BytesIO()
    write_columns(file, [*map(to_strings, columns)])
    assert file.getvalue().decode() == as_text(zip(*columns, strict=True))
