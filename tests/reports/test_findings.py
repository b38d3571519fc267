"""A report opens with the answer, and holds the work that was done."""

import re
import shlex

import numpy as np
import pytest

from knn_desktop import Model, Settings, learn, read_table
from knn_desktop.cli import main
from knn_desktop.engine.learning.cross_validation import honest_predictions
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.progress import no_progress
from knn_desktop.files.projects.archive import write_project
from knn_desktop.project import Project
from knn_desktop.reports.contents.findings import Findings
from tests.figures.export.reading_back import run
from tests.reports.test_report import Page
from tests.reports.test_report_wording import rare_class_rows, report


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def houses(count):
    rng = np.random.default_rng(count)
    areas, noise = rng.uniform(50, 250, count).round(), rng.random(count).round(3)
    return [
        (a, n, "NS"[int(a) % 2], round(a * rng.uniform(900, 1100))) for a, n in zip(areas, noise, strict=True)
    ]


def test_a_case_and_a_second_file_follow_the_answer_and_the_command_gives_them_again(folder):
    lines = ["area,noise,side,price", *(",".join(map(str, row)) for row in houses(25))]
    (folder / "new.csv").write_text("\n".join(lines))
    words = "--log", "price", "--case", "AREA=120", "--case", "side=n", "--queries", "new.csv"
    page = report(folder, lines[0], houses(80), *words)
    model = Model(read_table("t.csv", log="price"))
    query = {"area": 120, "noise": None, "side": "N"}
    headings = ["The answer", "Map", "What mattered", "The second file", "The case", "Method", "Columns"]
    assert sorted(headings, key=page.texts.index) == headings
    answer = page.text.partition(" Map ")[0]
    assert f"predicted to be {model.predict(query)[0]:,.0f} (90% range: " in answer
    assert "It leaves 1 attribute blank" in answer and "is predicted better than by guessing" in answer
    new = read_table("new.csv", like=model.data)
    rmse = np.sqrt(np.mean((model.predict(new) - new["price"].values) ** 2))
    assert f"On the 25 rows of a second file, the RMSE is {rmse:,.0f}" in answer
    assert "relies most on “area”" in page.text and "first 20 of 25 rows" in page.text
    for voter in model.explain(query):
        assert f" {voter.row + 1} {model.data['price'].values[voter.row]:,.0f} " in page.text
    assert main(shlex.split(page.command)[1:]) == 0
    assert Page(folder / "report.html").text == page.text


@pytest.mark.parametrize(
    ("pair", "cause"),
    [("area", "lacks the ="), ("area=big", "must be a number"), ("price=3", "not an attribute")],
)
def test_a_bad_case_is_refused(folder, capsys, pair, cause):
    (folder / "t.csv").write_text("area,price\n1.5,20.5\n2.5,30.5\n")
    assert main(["report", "t.csv", "--case", pair, "-o", "r.html"]) and cause in capsys.readouterr().err


def test_by_subject_noise_is_no_better_than_guessing_and_rivals_come_unasked(folder):
    rng = np.random.default_rng(1)
    spots = rng.normal(size=(20, 2))
    rows = [
        (f"S{n}", *(spots[n] + rng.normal(0, 0.01, 2)).round(4), "ab"[n % 2])
        for n in range(20)
        for _ in range(4)
    ]
    (folder / "t.csv").write_text(
        "\n".join(["subject,x,y,class", *(",".join(map(str, row)) for row in rows)])
    )
    assert main(["report", "t.csv", "-o", "r.pdf"]) == 0
    text = run("pdftotext", "-l", "1", "-", "-", content=(folder / "r.pdf").read_bytes()).decode()
    for expected in (
        "is not predicted clearly better",
        "each subject left out",
        "20 groups",
        "Random forest",
    ):
        assert expected in " ".join(text.split())


def test_a_fitted_threshold_leads_with_its_cost_on_rows_that_did_not_fit_it(folder):
    report(folder, "x,y,class", rare_class_rows())
    data = read_table("t.csv")
    settings = learn(data, "threshold", Settings(k=25, recall=0.7))
    write_project(Project.of(data, settings), folder / "t.knn")
    assert main(["report", "t.knn", "--no-rivals", "-o", "report.html"]) == 0
    text, caught = Page(folder / "report.html").text, honest_predictions(data, settings).caught
    hits, alarms = re.search(r"catches (\d+) of 20 “rare”.*? (\d+) false alarms", text).groups()
    assert (int(hits), int(alarms)) == (caught.hits, caught.false_alarms)
    assert "than by guessing: AUC" in text and "Scores are leave-one-out" not in text


def test_a_pdf_of_a_crowded_surface_has_no_image(folder):
    rows = [(a, n, price) for a, n, _, price in houses(2600)]
    (folder / "t.csv").write_text("\n".join(["area,noise,price", *(",".join(map(str, row)) for row in rows)]))
    assert main(["plot", "t.csv", "--size", "70x60mm", "-o", "t.pdf"]) == 0
    assert b"/Subtype /Image" not in (folder / "t.pdf").read_bytes()


def test_under_a_threshold_a_second_file_has_its_cost_and_its_likeliest_rows(folder):
    words = "--k", "25", "--positive", "rare", "--threshold", "0.1", "--queries", "t.csv"
    page = report(folder, "x,y,class", rare_class_rows(), *words)
    answer = page.text.partition(" Map ")[0].partition("a second file")[2]
    assert all(part in answer for part in ("the AUC is", "catches", "any score is too good"))
    chances = Model(read_table("t.csv"), Settings(k=25)).probabilities(read_table("t.csv"))[:, 0]
    assert f"Probability of rare Actual {chances.argmax() + 1} rare {chances.max():.1%}" in page.text


def test_checked_rows_list_a_wrong_value_and_a_typing_error_and_the_command_gives_them_again(folder):
    rows = [(area, price) for area, _, _, price in houses(80)]
    rows[7], rows[20] = (rows[7][0], 10 * rows[7][1]), (900, 250_000)
    page = report(folder, "area,price", rows, "--check-rows")
    assert f"Surprise 8 {rows[7][1]:,} " in page.text
    assert re.search(r"Differs most in 21 \S+ area = 900 ", page.text)
    assert main(shlex.split(page.command)[1:]) == 0
    assert Page(folder / "report.html").text == page.text
    assert "Rows to check" not in report(folder, "area,price", rows).text


def test_the_curve_reaches_a_large_k(folder):
    report(folder, "x,y,class", rare_class_rows())
    model = Predictor(read_table("t.csv"), Settings(k=90))
    assert Findings.of(model, False, no_progress).curve.values[-1] == 90
