import csv
import json

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from knn_desktop import read_table
from knn_desktop.files.projects.archive import read_project


@pytest.fixture
def houses(tmp_path):
    rng = np.random.default_rng(0)
    area, sheds = rng.lognormal(5, 1, 80).round(2), rng.poisson(2, 80)
    cells = np.column_stack([area, sheds, (area * (3 + sheds) * rng.uniform(90, 110, 80)).round()])
    np.savetxt(tmp_path / "t.csv", cells, "%.10g", ",", header="area,sheds,price", comments="")
    return cells


def test_predictions_are_scikit_learns_on_the_logarithms_also_from_a_project(command, houses, tmp_path):
    (tmp_path / "q.csv").write_text("area\n3\n150\n9000\n")
    words = "--ignore", "sheds", "--log", "area", "--log", "price"
    plain = KNeighborsRegressor().fit(np.log(houses[:, :1]), np.log(houses[:, 2]))
    expected = np.exp(plain.predict(np.log([[3], [150], [9000]])))
    assert command("convert", "t.csv", *words, "-o", "t.knn")[0] == 0
    for source in (("t.csv", "q.csv", *words), ("t.knn", "q.csv")):
        lines = csv.DictReader(command("predict", *source)[1].splitlines())
        assert [float(line["prediction"]) for line in lines] == pytest.approx(expected)
    assert read_project(tmp_path / "t.knn").data.logs == ["area", "price"]
    assert read_table("t.knn", log="none").logs == [] and read_table("t.csv", log="area").logs == ["area"]


def test_inspect_suggests_it_and_states_the_rule_for_0(command, houses):
    found = json.loads(command("inspect", "t.csv", "--log", "sheds", "--json")[1])
    assert found["columns"][0]["skewed"] and found["columns"][1]["log"]
    assert found["columns"][1]["missing"] == 0
    assert any("of 0, so its logarithmic scale is linear from 0 to 1." in note for note in found["notes"])
    assert "linear from 0 to 1" in command("evaluate", "t.csv", "--log", "sheds")[2]


@pytest.mark.parametrize(
    ("words", "cause"), [(["--log", "nothing"], "no column"), (["--kind", "area=nominal"], "is nominal")]
)
def test_only_a_column_of_numbers_takes_it(command, houses, words, cause):
    status, _, error = command("evaluate", "t.csv", "--log", "area", *words)
    assert status and cause in error
