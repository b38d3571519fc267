"""What is said of a second file: its unseen values, and that its rows are the table's own."""

import numpy as np
import pytest

from knn_desktop import read_table
from knn_desktop.cli import main
from knn_desktop.files.tables import queries as query_files

PEOPLE = "sex,smokes,size,height,c / female,no,low,160.5,S / male,yes,high,180.5,L / female,no,low,165.5,S"
OWN_ROWS = "They find themselves"


@pytest.fixture
def notes(saved):
    def notes(text, second, **options):
        data = read_table(saved(text), target="c", **options)
        return " ".join(read_table(saved(second, "second.csv"), like=data).notes)

    return notes


def csv_of(rows):
    header = [*(f"a{place}" for place in range(len(rows[0]) - 1)), "c"]
    return "\n".join(",".join(map(str, row)) for row in [header, *rows])


def measured(count, seed):
    draw = np.random.default_rng(seed)
    return [[*draw.normal(size=3).round(3), draw.choice(["x", "y"])] for _ in range(count)]


def categories(count, seed):
    draw = np.random.default_rng(seed)
    return [[*draw.choice(["red", "tan", "jet"], 4), draw.choice(["x", "y"])] for _ in range(count)]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (
            "F,no,low,170,S / M,no,low,171,S / F,no,low,172,S",
            "In “sex”, 3 queries have “F”, “M” where the table has “female”, “male”, "
            "so “sex” does not count for them.",
        ),
        (
            "male,often,low,170,S",
            "In “smokes”, 1 query has “often” where the table has “no”, “yes”, "
            "so “smokes” does not count for it.",
        ),
        (
            "male,no,mid,170,S",
            "In “size”, 1 query has “mid” where the table has “low”, “high”, "
            "so “size” does not count for it.",
        ),
        (
            "male,no,low,170,XL",
            "In “c”, 1 query has “XL” where the table has “L”, “S”, so no prediction for it can be right.",
        ),
        ("MALE ,TRUE,Low,170,s / ,NA,?,171,", ""),
    ],
    ids=["nominal", "binary", "ordinal", "target", "other spellings and gaps"],
)  # fmt: skip
def test_unseen_values_are_named_beside_the_known_ones_with_their_cost(notes, second, expected):
    assert notes(PEOPLE, "sex,smokes,size,height,c / " + second, kinds={"size": "ordinal"}) == expected


def test_thousands_of_unseen_values_make_a_short_note(notes):
    second = "sex,smokes,size,height" + "".join(f" / s{row},no,low,170" for row in range(1500))
    assert "1,500 queries have “s0”, “s1”, “s10”, “s100”, “s1000” and many more where" in notes(
        PEOPLE, second
    )


def test_new_values_of_ids_texts_and_ignored_columns_are_not_called_unseen(notes):
    second = "sex,smokes,size,height / F,often,mid,170"
    assert notes(PEOPLE, second, kinds={"sex": "text", "size": "id"}, ignore=["smokes"]) == ""


@pytest.mark.usefixtures("small_blocks")
def test_the_command_counts_unseen_values_over_all_parts(saved, capsys, monkeypatch):
    monkeypatch.setattr(query_files, "CELLS_AT_ONCE", 100)
    second = saved("sex,smokes,size,height\n" + "F,no,low,170\n" * 2500 + "M,no,low,170", "second.csv")
    assert main(["predict", str(saved(PEOPLE)), str(second)]) == 0
    assert "2,501 queries have “F”, “M” where the table has “female”, “male”" in capsys.readouterr().err


def test_the_command_says_that_the_training_file_finds_itself(saved, capsys):
    path = str(saved(csv_of(measured(40, 1))))
    assert main(["predict", path, path]) == 0
    assert f"All 40 queries are rows of the table. {OWN_ROWS}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rows", "second", "expected"),
    [
        (measured(40, 1), measured(40, 1)[::-1], "All 40 queries"),
        (measured(40, 1), measured(40, 1)[:9], "All 9 queries"),
        (measured(40, 1), measured(30, 1) + measured(10, 2), "30 of the 40 queries"),
        (categories(900, 1), categories(900, 1), "All 900 queries"),
        ([[1.5, "", "x"], [-0.0, 2.5, "y"]], [[1.5, "", "x"], [0, 2.5, "y"]], "All 2 queries"),
    ],
    ids=["reversed", "a part", "mostly", "few categories", "gaps"],
)
def test_rows_of_the_table_are_said_to_find_themselves(notes, rows, second, expected):
    assert f"{expected} are rows of the table. {OWN_ROWS}" in notes(csv_of(rows), csv_of(second))


@pytest.mark.parametrize(
    ("rows", "second"),
    [
        (measured(40, 1), measured(40, 2)),
        (measured(40, 1), measured(3, 1) + measured(37, 2)),
        (categories(900, 1), categories(900, 2)),
        (categories(120, 1), categories(300, 2)),
        (categories(120, 1), categories(3, 2)),
    ],
    ids=["new", "a few", "all equal by chance", "most equal by chance", "three by chance"],
)
def test_new_rows_are_not_called_the_tables_own(notes, rows, second):
    assert "themselves" not in notes(csv_of(rows), csv_of(second))
