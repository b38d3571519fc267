import csv
import io
import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn_desktop import Dataset, InputError, Model, Settings, read_table
from knn_desktop.engine.data.column import Column
from knn_desktop.files.atomic import atomic_write
from knn_desktop.files.tables.write import as_tab_separated, write_distances, write_table

ODD_CLASSES = [
    *(
        "+",
        "-",
        "=1+1",
        "@home",
        "'=x",
        "'",
        "-3",
        "1",
        "2",
        "1.0",
        "007",
        "1,5",
        "NA",
        "None",
        "?",
        "'?",
        "null",
    ),
    *(
        "Cat",
        "cat",
        "a<b",
        "$5 & $6",
        "_hidden",
        "鮭",
        'say "hi"',
        "a;b",
        "Total",
        "class",
        "2031-05-04",
        "yes",
        "#1",
        "---",
    ),
]


def drawing(points, labels):
    x, y = np.array(points, float).reshape(-1, 2).T
    columns = (Column("x", "numeric", x), Column("y", "numeric", y), Column.of_labels("class", labels))
    return Dataset(columns, "class")


coordinates = st.floats(allow_infinity=False) | st.integers(0, 3) | st.sampled_from([1.234, -3])


@given(st.lists(st.tuples(coordinates, coordinates, st.sampled_from(["", *ODD_CLASSES])), max_size=14))
def test_a_saved_drawing_reads_back_bit_for_bit(tmp_path_factory, rows):
    data = drawing([row[:2] for row in rows], [row[2] for row in rows])
    path = tmp_path_factory.getbasetemp() / "drawing.csv"
    write_table(data, path)
    again = read_table(path)
    assert (again.names, again.target, again.has_classes) == (data.names, "class", True)
    assert again["class"].texts() == data["class"].texts()
    for name in "xy":
        np.testing.assert_array_equal(again[name].values, data[name].values)


def test_formulas_are_escaped_and_numbers_are_not(tmp_path):
    write_table(drawing([(-3, 0.5)] * 4, ["+", "-", "=1+1", "@home"]), tmp_path / "a.csv")
    assert (
        tmp_path / "a.csv"
    ).read_text() == "x,y,class\n-3,0.5,'+\n-3,0.5,'-\n-3,0.5,'=1+1\n-3,0.5,'@home\n"


def test_a_target_that_would_not_be_guessed_is_declared(tmp_path, table):
    data = table(
        "size,species,legs / 1.5,cat,4 / 2.5,hen,2 / 3.5,cat,4 / 4.5,hen,2",
        target="legs",
        kinds={"legs": "numeric"},
    )
    write_table(data, tmp_path / "a.csv")
    again = read_table(tmp_path / "a.csv")
    assert (again.names, again.target, again.has_values) == (data.names, "legs", True)


def test_a_table_without_a_target_keeps_its_names(tmp_path):
    write_table(replace(drawing([(1, 2)], ["a"]), target=None), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "x,y,class\n1,2,a\n"


def test_the_clipboard_gets_quoted_and_escaped_cells():
    assert as_tab_separated([["=a", "b\tc", "-1.5", "d\re"]]) == '\'=a\t"b\tc"\t-1.5\t"d\re"\n'


def matrix(model, **options):
    file = io.BytesIO()
    write_distances(model, file, **options)
    return list(csv.reader(io.StringIO(file.getvalue().decode())))


def test_the_matrix_has_row_names_and_can_show_similarities(table):
    data = table('name,tree,age / =a,ash,0 / "b,c",elm,10 / d,yew,0', target=None)
    model = Model(data, Settings(metric="gower"))
    assert matrix(model) == [
        ["", "'=a", "b,c", "d"],
        ["'=a", "0", "1", "0.5"],
        ["b,c", "1", "0", "1"],
        ["d", "0.5", "1", "0"],
    ]
    assert matrix(model, similarities=True)[1] == ["'=a", "1", "0", "0.5"]
    with pytest.raises(InputError, match="no similarity"):
        matrix(Model(data), similarities=True)


def test_a_failed_save_leaves_the_old_file_alone(saved, tmp_path):
    path = saved("old")
    with pytest.raises(InputError, match="No space left"), atomic_write(path) as file:
        file.write(b"new")
        raise OSError(28, "No space left on device")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and modes")
def test_saving_follows_links_and_keeps_permissions(saved, tmp_path):
    path, link = saved("old"), tmp_path / "link.csv"
    path.chmod(0o640)
    link.symlink_to(path)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o640, True)


def test_saving_into_an_absent_folder_names_the_cause(tmp_path):
    with pytest.raises(InputError, match="folder does not exist"), atomic_write(tmp_path / "no" / "a.csv"):
        pass
