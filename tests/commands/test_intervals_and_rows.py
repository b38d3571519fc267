import csv
import io
import json

import numpy as np
import pytest

from knn_desktop import Model, read_table


@pytest.fixture
def prices(command, tmp_path):
    random = np.random.default_rng(0)
    lines = [f"{50 * a + b:.1f},{a:.2f},{b:.2f}" for a, b in random.uniform(1, 9, (60, 2))]
    lines[3] = lines[3].rpartition(",")[0] + ","
    (tmp_path / "t.csv").write_text("\n".join(["price,area,age", *lines]))
    (tmp_path / "q.csv").write_text("area,age\n5,5\n5,\n500,5\n")
    return "t.csv", "--target", "price"


def columns(text):
    return {name: cells for name, *cells in zip(*csv.reader(io.StringIO(text)), strict=True)}


def test_predict_adds_an_interval_and_marks_what_is_unlike_anything(command, prices):
    found = columns(command("predict", *prices, "q.csv", "--interval", 0.8, "--unlike")[1])
    assert list(found) == ["area", "age", "prediction", "lower", "upper", "unlike"]
    expected = Model(read_table("t.csv", target="price")).intervals([[5, 5], [5, np.nan], [500, 5]], 0.8)
    np.testing.assert_allclose(np.array([found["lower"], found["upper"]], float), expected)
    assert found["unlike"] == ["no", "no", "yes"]
    assert columns(command("predict", *prices, "q.csv")[1])["prediction"] == found["prediction"]


@pytest.mark.parametrize(("level", "words"), [(90, "such as 0.9"), (0.99, "Too few rows for a 99% range")])
def test_an_interval_that_cannot_be_had_is_refused_without_output(command, prices, level, words):
    status, out, error = command("predict", *prices, "q.csv", "--interval", level)
    assert (status, out) == (2, "") and words in error


def test_evaluate_saves_each_row_with_its_scores_but_never_over_the_table(command, prices, tmp_path):
    assert command("evaluate", *prices, "--rows", "rows.csv")[0] == 0
    found = columns((tmp_path / "rows.csv").read_text())
    assert list(found) == ["price", "area", "age", "prediction", "surprise", "remoteness"]
    for name, values in Model(read_table("t.csv", target="price")).row_scores().items():
        np.testing.assert_allclose(np.array(found[name], float), values)
    assert "overwrite" in command("evaluate", *prices, "--rows", "t.csv")[2]


@pytest.mark.parametrize("name", ["out.csv", "out.knn"])
def test_convert_fills_gaps_of_a_table_and_of_a_project(command, prices, name):
    command("convert", *prices, "-o", "t.knn")
    for source in (prices, ["t.knn"]):
        assert (
            "Filled 1 gap from the neighbors, in age." in command("convert", *source, "--fill", "-o", name)[2]
        )
        assert read_table(name)["age"].missing == 0


def test_evaluate_gives_the_coverage_only_when_asked(command, prices):
    found = json.loads(command("evaluate", *prices, "--interval", 0.8, "--json")[1])["coverage"]
    assert (found["level"], found["rows"]) == (0.8, 60) and found["share"] == pytest.approx(0.8, abs=0.05)
    assert "The 80% ranges held" in command("evaluate", *prices, "--interval", 0.8)[1]
    assert "ranges" not in command("evaluate", *prices)[1]
