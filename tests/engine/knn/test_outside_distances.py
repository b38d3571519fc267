"""Distances against R's daisy, and against the values that textbooks work out."""

import json
from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Dataset, Model, Settings, read_table
from knn_desktop.engine.data.column import Column

GOWER = Settings(metric="gower")


def daisy(reference, table):
    return json.loads((reference / f"daisy_{table}.json").read_text())["cases"]


@pytest.mark.parametrize("name", ["plain", "asymm", "asymm_ordratio", "weighted"])
def test_gower_matches_daisy_on_the_flowers(reference, name):
    case = daisy(reference, "flower")[name]
    kinds = dict.fromkeys(["winters", "shadow", "tubers", "color"], "nominal")
    kinds |= dict.fromkeys(["soil", "preference", *case.get("dense_ranked", [])], "ordinal")
    kinds |= dict.fromkeys(case.get("asymmetric_binary", []), "asymmetric")
    data = read_table(reference / "flower.csv", target=None, kinds=kinds)
    matrix = Model(data, replace(GOWER, weights=case.get("weights"))).distances()
    assert matrix == pytest.approx(np.array(case["matrix"]), abs=1e-12)


def test_an_unused_level_takes_a_step_only_between_used_ones(reference):
    data = Dataset((Column("a", "ordinal", np.array([0.0, 1, 1, 1, 3]), tuple("abcde")),))
    expected = daisy(reference, "flower")["ordinal_probe"]["matrix"]
    assert Model(data, GOWER).distances() == pytest.approx(np.array(expected), abs=1e-12)


@pytest.mark.parametrize("name", ["first30", "first30_measurements_and_sex", "first30_ranges_from_all"])
def test_gower_matches_daisy_on_penguins_with_gaps(real, reference, name):
    data = read_table(real / "penguins.csv", target=None)
    if name != "first30_ranges_from_all":
        data = data.take(slice(30))
    if name == "first30_measurements_and_sex":
        data = data.select(data.names[2:7])
    # Where a pair shares no attribute, R has no answer and the distance here is 1.
    expected = np.nan_to_num(np.array(daisy(reference, "penguins")[name]["matrix"], float), nan=1)
    assert Model(data, GOWER).distances()[:30, :30] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("euclidean", [3.61, 2.24, 5.10, 4.24, 1, 5.39]),
        ("manhattan", [5, 3, 6, 6, 1, 7]),
        ("chebyshev", [3, 2, 5, 3, 1, 5]),
    ],
)
def test_four_points_of_the_textbook(metric, expected):
    data = Dataset.from_arrays([[1, 2], [3, 5], [2, 0], [4, 5]])
    matrix = Model(data, Settings(metric=metric, scaling="none")).distances()
    assert matrix[np.tril_indices(4, -1)].round(2).tolist() == expected


def test_jaccard_of_three_patients(tmp_path):
    path = tmp_path / "patients.csv"
    path.write_text("name,fever,cough,t1,t2,t3,t4\nJack,Y,N,P,N,N,N\nMary,Y,N,P,N,P,N\nJim,Y,P,N,N,N,N\n")
    kinds = dict.fromkeys(["fever", "cough", "t1", "t2", "t3", "t4"], "asymmetric")
    matrix = Model(read_table(path, target=None, kinds=kinds), Settings(metric="jaccard")).distances()
    assert matrix[np.tril_indices(3, -1)].round(2).tolist() == [0.33, 0.67, 0.75]


def test_cosine_similarity_of_two_documents():
    data = Dataset.from_arrays([[5, 0, 3, 0, 2, 0, 0, 2, 0, 0], [3, 0, 2, 0, 1, 1, 0, 1, 0, 1]])
    assert round(1 - Model(data, Settings(metric="cosine", scaling="none")).distances()[0, 1], 2) == 0.94


def test_three_sea_bass_outvote_an_eel_and_a_salmon():
    data = Dataset.from_arrays([1, 2, 3, 4, 5, 9], ["eel", "salmon", *["sea bass"] * 3, "salmon"])
    assert Model(data).explain([0]).totals == {"sea bass": 3, "eel": 1, "salmon": 1}
    assert Model(data).predict([0]).tolist() == ["sea bass"]


def test_rows_with_gaps_crowd_gowers_neighborhoods_but_not_those_of_manhattan_by_range():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(3000, 4))
    points[rng.random(points.shape) < 0.1] = np.nan
    data, has_gap = Dataset.from_arrays(points), np.isnan(points).any(1)
    queries = rng.normal(size=(200, 4))
    by_range = Settings(metric="manhattan", scaling="range")
    gower, manhattan, default = (
        has_gap[Model(data, each).neighbors(queries)[1]].mean() for each in (GOWER, by_range, Settings())
    )
    assert gower > 2 * has_gap.mean() and max(manhattan, default) < has_gap.mean() + 0.05
    complete = data.take(~has_gap)
    expected = Model(complete, GOWER).neighbors(queries)[0]
    assert Model(complete, by_range).neighbors(queries)[0] == pytest.approx(4 * expected)
