import json

import pytest

from knn_desktop.cli import main
from knn_desktop.files.tables.read import read
from tests.figures.export.reading_back import texts

SETTINGS = ["--k", "3", "--metric", "manhattan", "--weight", "mass=2", "--balance"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    rows = [f"{n * 7 % 23},5;{n * 5 % 19},5;{n * 3 % 17},5;{'ab'[n * 7 % 23 > 11]}" for n in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["depth;mass;span;class", *rows]))
    monkeypatch.chdir(tmp_path)
    picture = ["--x", "span", "--y", "mass", "--title", "Kept", "--probe", "3,4"]
    assert main(["convert", "t.csv", "-o", "t.knn", *SETTINGS, *picture]) == 0


@pytest.fixture
def knn(command):
    def run(*words):
        status, out, _ = command(*words)
        assert status == 0
        return out

    return run


@pytest.mark.parametrize(
    "words",
    [
        ["predict", "t.csv"],
        ["distances"],
        ["evaluate"],
        ["learn", "--method", "gain-ratio"],
        ["inspect", "--json"],
    ],
)
def test_a_command_gives_the_same_for_a_project_as_for_its_table_and_settings(knn, words):
    command, *rest = words
    assert knn(command, "t.knn", *rest) == knn(command, "t.csv", *rest, *SETTINGS)


def test_options_replace_only_what_they_name(knn):
    changed = knn("evaluate", "t.knn", "--k", "5", "--no-balance", "--weight", "SPAN=3")
    assert changed == knn(
        "evaluate", "t.csv", "--metric", "manhattan", "--weight", "mass=2", "--weight", "span=3"
    )
    facts = json.loads(
        knn("inspect", "t.knn", "--json", "--target", "span", "--ignore", "depth", "--kind", "class=text")
    )
    assert (facts["target"], facts["columns"][0]["used"], facts["columns"][3]["kind"]) == (
        "span",
        False,
        "text",
    )


def test_a_project_is_plotted_with_its_own_axes_and_figure_options(knn, tmp_path):
    knn("plot", "t.knn", "-o", "a.svg")
    assert {"span", "mass", "Kept"} <= set(texts((tmp_path / "a.svg").read_bytes()))
    knn("convert", "t.knn", "-o", "u.knn", "--x", "depth")
    assert (read(tmp_path / "t.knn").project.probe, read(tmp_path / "u.knn").project.probe) == ((3, 4), None)


def test_convert_writes_a_clean_csv(knn, tmp_path):
    knn("convert", "t.knn", "-o", "clean.csv")
    assert (tmp_path / "clean.csv").read_text().splitlines()[:2] == ["depth,mass,span,class", "0.5,0.5,0.5,a"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["t.csv", "-o", "out.ods"], "must end in .knn, .csv or .xlsx"),
        (["t.csv", "-o", "out.knn", "--weight", "girth=2"], "no column “girth”"),
        (["t.knn", "-o", "out.csv", "--separator", ";"], "already read"),
    ],
)
def test_convert_refuses_in_one_line(capsys, tmp_path, words, cause):
    assert main(["convert", *words]) == 2
    assert cause in capsys.readouterr().err and not [*tmp_path.glob("out*")]


@pytest.mark.parametrize("words", ["", "--kind grade=numeric", "--kind class=nominal", "--ignore grade"])
def test_another_target_reads_the_same_in_a_project_as_in_its_table(knn, tmp_path, words):
    rows = [f"{n % 3 + 1},{n * 7 % 23}.5,{n % 4 + 2}" for n in range(24)]
    (tmp_path / "g.csv").write_text("\n".join(["grade,mass,class", *rows]))
    knn("convert", "g.csv", "-o", "g.knn")
    table, project = (
        knn("evaluate", name, "--target", "grade", *words.split()) for name in ("g.csv", "g.knn")
    )
    assert table == project and ("RMSE" in table) == ("numeric" in words)


def test_weights_can_be_given_in_the_order_of_the_attributes(knn):
    by_name = knn("distances", "t.csv", "--weight", "mass=0", "--weight", "span=3")
    assert by_name == knn("distances", "t.csv", "--weights", "1,0,3") != knn("distances", "t.csv")
    assert by_name == knn("distances", "t.csv", "--weights", "1,0,9", "--weight", "span=3")
    knn("convert", "t.csv", "-o", "w.knn", "--weights", "1,0,3")
    assert read("w.knn").project.settings.weights == {"depth": 1, "mass": 0, "span": 3}
