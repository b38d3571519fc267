import pytest

from knn_desktop import InputError, read_table
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.projects.archive import write_project
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.values.kinds import converted
from knn_desktop.project import Project


@pytest.fixture
def both(saved, tmp_path):
    """A table whose column v has these cells, and its project."""

    def save(cells):
        table = saved(
            "x;v;class / " + " / ".join(f"{n}.5;{cell};a" for n, cell in enumerate(cells.split("|")))
        )
        write_project(Project(read_table(table)), tmp_path / "table.knn")
        return table, tmp_path / "table.knn"

    return save


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        ("low|high|medium|low", "ordinal", [0, 2, 1, 0]),
        ("10-20|<5|5-10|>20", "ordinal", [2, 0, 1, 3]),
        ("10 kg|5 kg|7 kg", "ordinal", [2, 0, 1]),
        ("25.01.2031|13.02.2031|14.01.2030", "ordinal", [1, 2, 0]),
        ("$5|ask|$7|ask", "numeric", [5, None, 7, None]),
        ("$5|ask|ask|ask", "numeric", [5, None, None, None]),
        ("no|yes|no", "numeric", [0, 1, 0]),
        ("38:31|1:00:00", "numeric", [2311, 3600]),
        ("1970-01-02|1970-01-05", "numeric", [1, 4]),
        ("19700102|19700105", "date", [1, 4]),
        ("90|30", "duration", [90, 30]),
        ("present|absent", "asymmetric", [1, 0]),
    ],
)
def test_a_kind_is_the_same_from_a_file_a_project_and_the_window(both, cells, kind, values):
    paths = both(cells)
    columns = [read_table(path, kinds={"v": kind})["v"] for path in paths]
    for column in (*columns, converted(read_table(paths[0])["v"], kind)[0]):
        assert (column.kind, [None if v != v else v for v in column.values.tolist()]) == (kind, values)


def test_lost_cells_are_named_and_an_impossible_kind_is_refused_from_either(both):
    for path in both("$5|ask|$7|ask"):
        assert "“ask”" in read(path, ReadOptions(kinds={"v": "numeric"})).warnings[0]
        with pytest.raises(InputError, match="cannot be date"):
            read_table(path, kinds={"v": "date"})


def test_queries_follow_times_that_were_made_numeric(both, saved):
    training = read_table(both("38:31|1:00:00")[0], kinds={"v": "numeric"})
    assert read_table(saved("x,v / 1.5,40:00", "queries.csv"), like=training)["v"].values.tolist() == [2400]


def test_times_meet_a_table_that_has_them_as_fractions_of_a_day(both, saved):
    training = read_table(both("0.25|0.75")[0])
    assert read_table(saved("x,v / 1.5,12:00:00", "queries.csv"), like=training)["v"].values.tolist() == [0.5]
