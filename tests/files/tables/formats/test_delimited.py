import csv
import io
import random
import subprocess
import sys

import numpy as np
import pytest

from knn_desktop import InputError
from knn_desktop.files.tables import arrow
from knn_desktop.files.tables.formats.delimited import split_cells

PIECES = [
    "a",
    "é",
    "1",
    " ",
    ",",
    ",",
    "\n",
    "\r\n",
    "\r",
    '"',
    '"b"',
    ',"c,d",',
    '""',
    "\0",
    "\x1f",
    "\ufeff",
]


@pytest.mark.parametrize("separator", [",", "\t", "§", "\x1f"])
def test_the_cells_and_lines_are_those_of_the_csv_module(separator):
    draw = random.Random(1)
    for _ in range(1000):
        text = "".join(draw.choices(PIECES, k=draw.randint(1, 9))).replace(",", separator)
        block, is_open = split_cells(text, separator)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        line, expected = 0, []
        for cells in reader:
            expected.append((line, [cell.lstrip(" ") for cell in cells]))
            line = reader.line_num
        # An empty line may have any number of empty cells.
        found, expected = ([(n, c if any(c) else []) for n, c in rows] for rows in (block.rows(), expected))
        assert (
            len(found) == len(expected) and found[: len(found) - is_open] == expected[: len(found) - is_open]
        )


@pytest.mark.parametrize("spelling", ["{:.18e}", "{:.6E}", "{!r}", "{:.4f}", "{:.25f}", " {:+.3f}\t"])
@pytest.mark.parametrize("mark", ".,")
def test_numbers_are_the_floats_that_python_gives(spelling, mark):
    draw = random.Random(3)
    texts = [spelling.format(draw.gauss(0, 1) * 10.0 ** draw.randint(-9, 18)) for _ in range(5000)]
    numbers = arrow.parse_floats(arrow.to_strings(text.replace(".", mark) for text in texts), mark)
    assert numbers.tobytes() == np.array([*map(float, texts)]).tobytes()


@pytest.mark.parametrize(
    "text", ["", " ", "NA", "-", ",", "1-2", "e5", "1e", "1_0", "0x1", "1.5", "inf", "$1"]
)
def test_anything_but_a_plain_number_is_nan(text):
    np.testing.assert_array_equal(arrow.parse_floats(arrow.to_strings(["2,5", text]), ","), [2.5, np.nan])


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("1,5;2,5 / 3,5;4,5", ";"),
        ("1.5,red;blue,x / 2.5,red;tan,y", ","),
        ("Lee, Ann;12 / Roy, Bo;14", ";"),
        ('"a;b",1 / "c;d",2', ","),
    ],
)
def test_between_two_even_separators_the_cleaner_cells_decide(reading, text, separator):
    assert reading(text).options.separator == separator


@pytest.mark.usefixtures("small_blocks")
def test_a_quote_left_open_far_down_is_named_by_its_line(reading):
    with pytest.raises(InputError, match="Line 4002 opens a quote"):
        reading("x,c\n" + '1,"a\nb"\n' * 2000 + '2,"b\n' + "3,a\n" * 9000)


def test_pyarrow_is_imported_with_the_first_file_and_pandas_never(saved):
    code = (
        "import sys, knn_desktop.app, knn_desktop.ui.window; print('pyarrow' in sys.modules);"
        "knn_desktop.read_table(sys.argv[1]); print('pyarrow' in sys.modules, 'pandas' in sys.modules)"
    )
    path = saved("Title / x,c / " + "".join(f'{row}.5,"a,{row % 2}" / ' for row in range(50)) + "NA,b")
    assert subprocess.check_output([sys.executable, "-c", code, path]).split() == [
        b"False",
        b"True",
        b"False",
    ]


def test_reading_leaves_the_limit_of_the_csv_module_alone(table):
    limit = csv.field_size_limit(1000)
    try:
        assert len(table(f'x,c / 1,"{"a, " * 1000}" / 2,b')) == 2
        assert csv.field_size_limit() == 1000
    finally:
        csv.field_size_limit(limit)
