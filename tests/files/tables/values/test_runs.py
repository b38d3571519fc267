from dataclasses import replace

import pytest

from knn_desktop import read_table
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.write import write_table


def lines(labels, name="species", is_first=True):
    """A table with these labels, where a dot is a blank cell."""
    rows = [[label.strip("."), f"{row * 7 % 11}.5", f"{row * 5 % 13}.25"] for row, label in enumerate(labels)]
    rows.insert(0, [name, "length", "width"])
    return "\n".join(",".join(row if is_first else row[::-1]) for row in rows)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a...b..c....", "aaaabbbccccc"),
        ("a...bc....", "aaaabccccc"),
        ("a..b..a..b..", "aaabbbaaabbb"),
        ("1...2..3....", "111122233333"),
        ("a" + "." * 299 + "b" + "." * 299, "a" * 300 + "b" * 300),
    ],
    ids=["distinct", "one of a single row", "even", "numbered", "long"],
)
def test_a_label_on_the_first_row_of_its_run_fills_the_run(reading, described, written, meant, is_first):
    found, clean = (reading(lines(labels, is_first=is_first)) for labels in (written, meant))
    assert described(found.data) == described(clean.data)
    assert "In “species”, each label is written once" in found.warnings[0]


def test_runs_within_runs_are_filled(table):
    data = table("site,sex,x / north,m,1.5 / ,,2.5 / ,f,1.1 / ,,4 / ,,3 / south,m,7 / ,,2 / ,f,3.5 / ,,6")
    assert data["site"].texts() == ["north"] * 5 + ["south"] * 4
    assert data["sex"].texts() == [*"mmfffmmff"]


def test_one_click_reads_the_blanks_as_missing_and_saving_keeps_them(saved, tmp_path):
    path = saved(lines("a...b..c....", "class"))
    first = read(path)
    second = read(path, replace(first.options, **first.switches[0].change))
    assert (second.data["class"].missing, second.switches) == (9, ())
    for name in ("again.csv", "again.xlsx"):
        write_table(second.data, tmp_path / name)
        assert read_table(tmp_path / name)["class"].texts() == second.data["class"].texts()


@pytest.mark.parametrize("name", ["again.csv", "again.xlsx"])
@pytest.mark.parametrize("is_first", [True, False])
def test_saving_a_table_with_no_target_keeps_its_gaps_and_a_true_code(saved, tmp_path, name, is_first):
    text = lines("a...b..c....", is_first=is_first).replace("7.5", "-999")
    data = read_table(saved(text), target=None, missing=["", "none"])
    assert (data["species"].missing, data["length"].values.min()) == (9, -999)
    write_table(data, tmp_path / name)
    again = read_table(tmp_path / name, target=None)
    assert [(c.name, c.kind, c.texts()) for c in again.columns] == [
        (c.name, c.kind, c.texts()) for c in data.columns
    ]


def test_uneven_runs_of_recurring_labels_stay_blank_with_a_note(reading):
    found = reading(lines("a...b.a..b...."))
    assert found.data["species"].missing == 10
    assert "If a label stands for the rows below it" in found.warnings[0]


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        ("abc.........", "class"),
        (".a...b....", "class"),
        ("a..a..b..b..", "class"),
        ("a...........", "class"),
        ("a...b..c....", "remarks"),
        (["the scale was wet " * 4, ".", ".", "the tag was lost", ".", "."], "summary"),
        ("7...3..9....", "dose"),
    ],
)
def test_other_sparse_columns_keep_their_gaps(reading, labels, name):
    found = reading(lines(labels, name))
    assert (found.data[name].missing, found.warnings) == (labels.count("."), ())


def test_a_blank_target_among_queries_stays_unknown(table):
    like = table(lines("aabbcc", "class"))
    assert table(lines("a...b..c....", "class"), like=like)["class"].missing == 9
