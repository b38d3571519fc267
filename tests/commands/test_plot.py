import pytest
from PIL import Image

from knn_desktop.cli import main
from knn_desktop.commands.figure_arguments import LAYER_OPTIONS
from knn_desktop.project import Layers
from tests.figures.export.reading_back import texts


@pytest.fixture
def table(tmp_path):
    rows = [f"{n * 7 % 23}.5,{n * 5 % 19}.5,{n * 3 % 17}.5,{'ab'[n * 7 % 23 > 11]}" for n in range(40)]
    (path := tmp_path / "plots.csv").write_text("\n".join(["depth,mass,span,class", *rows]))
    return str(path)


def test_plot_writes_the_size_that_is_asked_for(table, tmp_path):
    assert main(["plot", table, "-o", str(tmp_path / "a.png"), "--size", "120x80mm", "--dpi", "127"]) == 0
    assert Image.open(tmp_path / "a.png").size == (600, 400)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--x", "span", "--y", "MASS", "--k", "3"], ["span", "mass", "plots.csv: 40 rows; k = 3", "all 3"]),
        (["--y", "span", "--title", "Spans", "--voronoi", "--probe", "3,4"], ["span", "Spans"]),
        (["--components", "--no-caption"], ["principal component 1", "all 3"]),
        (["--view=-500,500,0,1"], ["−400"]),
    ],
)
def test_plot_shows_what_the_options_name(table, tmp_path, words, expected):
    assert main(["plot", table, "-o", str(tmp_path / "a.svg"), *words]) == 0
    shown = " ".join(texts((tmp_path / "a.svg").read_bytes()))
    assert [text for text in expected if text not in shown] == []


def test_every_layer_has_an_option():
    assert {*LAYER_OPTIONS, "probe"} == vars(Layers()).keys()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--x", "girth"], "no column “girth”"),
        (["--x", "class"], "is the target"),
        (["--x", "mass", "--y", "mass"], "two attributes"),
        (["--x", "mass", "--components"], "not both"),
        (["--size", "120x80"], "not a size"),
        (["--size", "0x80mm"], "above 0"),
        (["--dpi", "0"], "dpi must be"),
        (["--font-size", "nan"], "font size must be"),
        (["--probe", "1,inf"], "not 2 numbers"),
        (["--view", "1,1,0,1"], "lower"),
    ],
)
def test_plot_refuses_in_one_line(table, tmp_path, capsys, words, cause):
    assert main(["plot", table, "-o", str(tmp_path / "a.svg"), *words]) == 2
    message = capsys.readouterr().err
    assert cause in message and message.count("\n") == 1
    assert not (tmp_path / "a.svg").exists()
