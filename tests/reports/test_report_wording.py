"""A report names and rounds as a reader expects, and describes the method that gave its scores."""

import base64
import re
import shlex
from dataclasses import replace

import numpy as np
import pytest

from knn_desktop import Model, Settings
from knn_desktop.cli import main
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.files.tables.read import read
from knn_desktop.project import Project, View
from knn_desktop.reports import write_report
from knn_desktop.reports.command_line import ReportSource
from tests.figures.export.reading_back import exported, texts
from tests.reports.test_report import Page

NAMES = ["Ada", "Bo", "Cleo", "Dot", "Eddie", "Fern"]
LONG_NUMBER = re.compile(r"[\d.]{10,}")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def report(folder, header, rows, *words):
    (folder / "t.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]), "utf-8")
    assert main(["report", "t.csv", "-o", "report.html", "--no-rivals", *words]) == 0
    return Page(folder / "report.html")


def test_the_neighbors_have_the_names_that_the_map_shows(folder):
    rows = [(name, n + 0.5, n * n + 0.5, "ab"[n % 2]) for n, name in enumerate(NAMES)]
    page = report(folder, "name,x,y,class", rows, "--k", "2", "--probe", "0.5,0.5")
    assert {*NAMES} <= {*texts(base64.b64decode(page.sources[0].partition(",")[2]))}
    assert re.search(r"Share of the vote Ada a 0 50.0% Bo b \S+ 50.0%", page.text)


def test_the_ids_of_a_table_too_large_for_names_on_the_map_stay_out(folder):
    rows = [(f"P{n}x", n + 0.5, n * n + 0.5, "ab"[n % 2]) for n in range(30)]
    page = report(folder, "name,x,y,class", rows, "--k", "1", "--probe", "0.5,0.5")
    assert "Share of the vote 1 a 0 100.0%" in page.text and "P0x" not in page.text


def test_computed_numbers_are_rounded(folder):
    rows = [(n / 7, n * n / 3, 2654.322576280184 + 1000 * n / 7) for n in range(12)]
    page = report(folder, "x,y,price", rows, "--target", "price", "--k", "1", "--probe", "0,0")
    assert "2654.3 to 4225.8" in page.text and "Share of the vote 1 2654.3 0" in page.text
    assert not LONG_NUMBER.findall(page.text)


def test_numbers_that_lie_close_together_keep_the_digits_that_differ(folder):
    rows = [(51.5071 + n / 70_000, n, "ab"[n % 2]) for n in range(12)]
    assert "51.5071 to 51.5072571" in report(folder, "latitude,y,class", rows).text


def test_a_dragged_view_and_probe_are_rounded_and_the_command_still_gives_the_report(folder):
    points = np.random.default_rng(0).random((20, 2)).round(2) * 4000
    report(folder, "x,y,class", [(round(x), round(y), "ab"[int(x > y)]) for x, y in points])
    reading = read(folder / "t.csv")
    view = View((-100 / 3, 12_500 / 3), (-100 / 7, 30_000 / 7), 3 / 7)
    project = replace(Project.of(reading.data), view=view, probe=(2654.322576280184, 1000 / 3), pinned=True)
    write_report(project, ReportSource("t.csv", reading), "first.html", rivals=False)
    first = Page(folder / "first.html")
    assert "--probe 2654.32,333.33" in first.command and not LONG_NUMBER.findall(first.text)
    assert main(shlex.split(first.command)[1:]) == 0
    assert Page(folder / "report.html").text == first.text


def rare_class_rows(count=200):
    points = np.random.default_rng(0).normal(size=(count, 2)).round(3)
    return [(x + (n % 10 == 0), y, "rare" if n % 10 == 0 else "usual") for n, (x, y) in enumerate(points)]


def test_with_balanced_classes_the_score_is_balanced_accuracy_throughout(folder):
    page = report(folder, "x,y,class", rare_class_rows(), "--balance", "--k", "15")
    recalls = [float(re.search(rf"{name} \S+ ([\d.]+)%", page.text)[1]) for name in ("rare", "usual")]
    headline = float(re.search(r"Baseline Balanced accuracy ([\d.]+)%", page.text)[1])
    assert headline == pytest.approx(np.mean(recalls), abs=0.1)
    assert "% 50.0% Accuracy" in page.text and "The balanced accuracy for each k" in page.text
    found = left_out_predictions(Model(read(folder / "t.csv").data, Settings(k=15, balance=True)))
    assert any(text.startswith(f"balanced accuracy {headline}%") for text in texts(exported(found, "svg")))


def test_copies_are_held_out_together_unless_the_command_says_otherwise(folder):
    noise = np.random.default_rng(0).normal(size=(100, 3)).round(4)
    rows = [(*point, "ab"[n % 2]) for n, point in enumerate(noise)] * 2
    page = report(folder, "x,y,z,class", rows, "--k", "1")
    assert "from all the others but its own copies" in page.text and "100 copied rows" in page.text
    assert 30 < float(re.search(r"Baseline Accuracy ([\d.]+)%", page.text)[1]) < 70
    page = report(folder, "x,y,z,class", rows, "--k", "1", "--no-copies-together")
    assert "Accuracy 100.0%" in page.text and "They flatter the score" in page.text
    assert "its own copies" not in page.text and "--no-copies-together" in page.command


def test_a_curve_from_a_sample_says_so_and_the_baseline_is_exact(folder):
    page = report(folder, "x,y,class", rare_class_rows(5010))
    assert "with each row left out, on 5,010 rows." in page.text and "% 90.0% Balanced accuracy" in page.text
    assert "on a sample of 5,000 of 5,010 rows" in page.text


def test_the_command_keeps_a_transposed_table_and_its_missing_code(folder):
    lines = [("x", 1, 2, 77, 4, 5, 6), ("y", 3, 1, 4, 1, 5, 9), ("class", *"ababab")]
    first = report(folder, "name,A,B,C,D,E,F", lines, "--transpose", "--missing", "77")
    assert "6 rows and 1 missing value" in first.text
    assert main(shlex.split(first.command)[1:]) == 0
    assert Page(folder / "report.html").text == first.text


def test_the_method_says_how_gaps_and_empty_rows_counted(folder):
    rows = [*rare_class_rows(20), (0.5, "", "rare"), ("", "", "rare"), ("", "", "usual")]
    page = report(folder, "x,y,class", rows)
    assert "A row with gaps was predicted from its known attributes alone." in page.text
    assert "The 2 rows with no known attribute took no part." in page.text
    assert "the 5 nearest of the 21 other labeled rows" in page.text and "left out, on 21 rows" in page.text
    assert "gaps" not in report(folder, "x,y,class", rare_class_rows(20)).text


def test_components_under_cosine_promise_no_map_and_list_no_probe(folder):
    rows = [(n + 0.5, n % 3 + 0.5, n % 5 + 0.5, "ab"[n % 2]) for n in range(12)]
    page = report(folder, "x,y,z,class", rows, "--metric", "cosine", "--components", "--probe", "0,0")
    assert "Components cannot show Cosine distance" in page.text
    assert "The map uses" not in page.text and "Share of the vote" not in page.text
    assert not any("Map," in text for text in texts(base64.b64decode(page.sources[0].partition(",")[2])))


@pytest.mark.parametrize(("attributes", "is_shrunk"), [(30, True), (3, False)])
def test_the_method_says_when_the_covariance_was_shrunk(folder, attributes, is_shrunk):
    cells = np.random.default_rng(0).normal(size=(10, attributes)).round(3)
    header = ",".join([*(f"a{n}" for n in range(attributes)), "class"])
    page = report(
        folder, header, [(*row, "ab"[n % 2]) for n, row in enumerate(cells)], "--metric", "mahalanobis"
    )
    assert ("shrunk to 0.0625 of their size" in page.text) == is_shrunk == ("shrunk" in page.text)


def test_mahalanobis_without_numbers_has_nothing_to_shrink(folder):
    rows = [("red", "big", "a"), ("red", "", "b"), ("blue", "big", "a"), ("blue", "small", "b")]
    assert "shrunk" not in report(folder, "u,v,class", rows, "--metric", "mahalanobis").text
