import base64
import shlex
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from knn_desktop import Model, Settings, read_table
from knn_desktop.cli import main
from knn_desktop.engine.knn.metrics import METRICS
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.learning.cross_validation import honest_score
from knn_desktop.engine.learning.methods import learn
from knn_desktop.figures.export.fonts import missing_characters
from knn_desktop.files.tables.read import read
from knn_desktop.project import Project
from knn_desktop.reports import write_report
from knn_desktop.reports.command_line import ReportSource
from knn_desktop.reports.method import method_paragraph
from tests.figures.export.reading_back import run, texts

CLASSES = ["<script>alert(1)</script>", "{{ 7*7 }} & {nb} **鮭**"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.texts = set(), [], []
        self.feed(path.read_text("utf-8"))
        self.text = " ".join(self.texts)
        self.command = next(text for text in self.texts if text.startswith("knn report"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts += [data.strip()] if data.strip() else []


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    rows = [
        f"P{n * 37 % 101}x,{n * 7 % 23}.5,{n * 5 % 19}.5,{n * 3 % 17}.5,{CLASSES[n * 7 % 23 > 11]}"
        for n in range(40)
    ]
    (tmp_path / "my fish.csv").write_text("\n".join(["name,depth <cm>,mass,-span,class", *rows]), "utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "my fish.csv"


def report(table, *words, output="report.html"):
    assert main(["report", str(table), "-o", output, "--no-rivals", *words]) == 0
    return table.with_name(output)


def test_the_page_holds_the_data_method_scores_and_neighbors_as_text(table):
    page = Page(report(table, "--k", "3", "--x", "mass", "--y", "depth <cm>", "--probe", "4,20"))
    data = read_table(table)
    accuracy = Model(data, Settings(k=3)).leave_one_out()[0]
    nearest = Model(data.select(["mass", "depth <cm>"])).neighbors([[4, 20]])
    assert f"Accuracy {accuracy:.1%}" in page.text
    assert f"{nearest[1][0, 0] + 1} {CLASSES[1]} {nearest[0][0, 0]:.4g} 33.3%" in page.text
    for expected in ("40 rows", "separator comma", "the 3 nearest of the 40", "depth <cm>", *CLASSES):
        assert expected in page.text
    assert "script" not in page.tags
    assert all(source.startswith("data:image/svg+xml;base64,") for source in page.sources)
    assert CLASSES[0] in texts(base64.b64decode(page.sources[0].partition(",")[2]))
    assert "P37x" not in page.text and str(table.parent) not in page.text


def test_the_pdf_holds_the_same_text_and_the_figures(table):
    if missing_characters("鮭"):
        pytest.skip("no installed font has Chinese characters")
    pdf = report(table, "--title", "{nb} 鮭", output="report.pdf").read_bytes()
    text = " ".join(run("pdftotext", "-", "-", content=pdf).decode().split())
    for expected in ("{nb} 鮭", "40 rows", "the 5 nearest", CLASSES[0], "{{ 7*7 }} & {nb} **", "knn report"):
        assert expected in text
    assert b"/Subtype /Image" not in pdf and "depth <cm>" in text.partition("Map")[2]


@pytest.mark.parametrize(
    "words",
    [
        ["--metric", "minkowski", "--p", "3", "--weight", "mass=0.3", "--balance", "--grayscale"],
        [
            "--k",
            "all",
            "--weighting",
            "gaussian",
            "--width",
            "0.4",
            "--x=-span",
            "--probe=-1,2",
            "--no-borders",
        ],
        ["--target", "mass", "--ignore", "class", "--degree", "1", "--view", "0,9,0,9,2", "--title", "It's"],
        ["--log", "mass", "--x", "mass", "--y", "depth <cm>", "--probe", "4,20", "--view", "0.3,30,0,25"],
        ["--target", "none", "--components"],
    ],
)
def test_the_command_in_a_report_writes_the_same_report(table, words):
    first = report(table, *words).rename("first.html")
    assert main(shlex.split(Page(first).command)[1:]) == 0
    assert table.with_name("report.html").read_bytes() == first.read_bytes()


def test_work_that_no_file_holds_asks_for_a_project_and_learned_scores_are_marked(table):
    reading = read(table)
    project = Project.of(reading.data)
    edited = replace(project, data=reading.data.take(slice(1, None)))
    learned = replace(project, settings=learn("nca", reading.data, Settings()))
    honest = honest_score(reading.data, learned.settings)
    condensed = replace(project, settings=learn("condense", reading.data, Settings(k=1)))
    for each, expected in (
        (edited, "has been changed"),
        (learned, f"accuracy {honest.value:.1%} against {honest.baseline:.1%}. Scored in five folds"),
        (condensed, "which is biased"),
    ):
        write_report(each, ReportSource(table.name, reading), "report.html", rivals=False)
        page = Page(table.with_name("report.html"))
        assert expected in page.text and page.command == "knn report 'my fish.knn' --no-rivals -o report.html"


def test_the_method_names_every_metric_and_weighting(table):
    for name, weighting in WEIGHTINGS.items():
        method = method_paragraph(Model(read_table(table), Settings(weighting=name)))
        assert ("equal weight" if weighting.formula == "1" else f"weight of {weighting.formula} ") in method
    for name, metric in METRICS.items():
        assert f"{metric.label} distance" in method_paragraph(Model(read_table(table), Settings(metric=name)))
