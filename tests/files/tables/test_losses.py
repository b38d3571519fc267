from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, read_table
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.losses import lost_on_reopening, lost_on_replacing
from knn_desktop.files.tables.write import write_table

SIZES = "x,size,class\n1.5,low,a\n2.5,high,b\n3.5,medium,a\n4.5,low,b\n5.5,high,a\n6.5,medium,b\n"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("x,c\n$1.50,a\n$2.50,b\n", "$1.50"),
        ("x,c\n1.5,a\n2.5,b\n\nSource: the May survey\n", "the May survey"),
        ("t,c\n2031-05-01T07:30+02:00,a\n2031-05-02T07:30+02:00,b\n", "+02:00"),
        ("@relation r\n@attribute x numeric\n@attribute c {b,a}\n@data\n1.5,a\n2.5,b\n", "declarations"),
    ],
)
def test_what_only_the_old_file_holds_is_named(tmp_path, text, named):
    (path := tmp_path / "t.csv").write_text(text)
    assert named in " ".join(lost_on_replacing(path, ReadOptions()))


@pytest.mark.parametrize(
    "text", [SIZES, "x;t;c\n1.50;2031-05-01;a\n?;2031-05-02;b\n-2e3;;b\n", "1.5,2.5,a\n3.5,4.5,b\n"]
)
def test_a_clean_file_loses_nothing(tmp_path, text):
    (path := tmp_path / "t.csv").write_text(text)
    assert lost_on_replacing(path, ReadOptions()) == []


def test_a_csv_does_not_keep_a_chosen_order_of_levels(tmp_path):
    (path := tmp_path / "t.csv").write_text(SIZES)
    data = read_table(path)
    assert lost_on_reopening(data, path) == []
    size = replace(data["size"], kind="ordinal").reordered(["medium", "low", "high"])
    write_table(data := data.with_column("size", size), path)
    assert lost_on_reopening(data, path) in (["the order of the levels"], ["the columns' kinds"])


def test_a_csv_does_not_keep_a_logarithm(tmp_path):
    (path := tmp_path / "t.csv").write_text(SIZES)
    assert lost_on_reopening(read_table(path).with_logs("x"), path) == ["logarithmic scales"]


def test_a_csv_named_after_another_column_keeps_its_target(tmp_path):
    data = Dataset.from_arrays([[1.5, 7.5], [2.5, 3.5], [4.5, 9.5]], [0.5, 2.25, 1.75], ["mass", "size"])
    write_table(data := data.with_column("target", replace(data["target"], name="z")), tmp_path / "mass.csv")
    assert read_table(tmp_path / "mass.csv").target == "z"


def test_a_true_minus_999_in_the_middle_of_a_long_table_comes_back(tmp_path):
    x = 12.5 + np.arange(30_000) % 7
    x[15_000] = -999
    write_table(Dataset.from_arrays(x, ["a", "b"] * 15_000, ["x"]), tmp_path / "t.csv")
    assert read_table(tmp_path / "t.csv")["x"].values[15_000] == -999
