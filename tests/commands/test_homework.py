import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from tests.figures.export.reading_back import run, texts

TABLE = "name,x,y,kind\nAnn,3,4,<b>\nBob,0,2,c\nCy,-1,0,<b>\nDee,6,8,c\nEd,0,-7,c\n"
OPTIONS = ("points.csv", "--target", "kind", "--probe", "0,0", "--k", "3", "--scaling", "none")


@pytest.fixture(autouse=True)
def table(command):
    Path("points.csv").write_text(TABLE)


def rows_of(name):
    lines = re.findall(r"<tr(.*?)>(.*?)</tr>", Path(name).read_text("utf-8"), re.DOTALL)
    return [
        [*re.findall(r"<t[dh].*?>(.*?)</t[dh]>", cells), *(["—"] if mark else [])] for mark, cells in lines
    ]


def test_the_key_has_every_distance_in_order_a_line_after_the_kth_and_the_vote(command):
    assert command("worksheet", *OPTIONS, "--weighting", "inverse", "--key", "-o", "key.html")[0] == 0
    assert rows_of("key.html")[-8:] == [
        ["1", "Cy", "&lt;b&gt;", "√(1² + 0²) = √1 = 1", "1"],
        ["2", "Bob", "c", "√(0² + 2²) = √4 = 2", "0.5"],
        ["3", "Ann", "&lt;b&gt;", "√(3² + 4²) = √25 = 5", "0.2", "—"],
        ["4", "Ed", "c", "√(0² + 7²) = √49 = 7", ""],
        ["5", "Dee", "c", "√(6² + 8²) = √100 = 10", ""],
        ["kind", "total"],
        ["&lt;b&gt;", "1 + 0.2 = 1.2"],
        ["c", "0.5"],
    ]


def test_the_key_gives_the_mean_the_deviation_and_z(command):
    command("worksheet", *OPTIONS, "--scaling", "zscore", "--key", "-o", "key.html")
    x = np.array([3, 0, -1, 6, 0])
    assert f"x: mean 1.6, deviation {x.std():.6g}." in Path("key.html").read_text("utf-8")
    assert rows_of("key.html")[1][4] == f"{(3 - x.mean()) / x.std():.3f}"


def test_the_exercise_gives_nothing_away(command):
    assert command("worksheet", *OPTIONS, "-o", "sheet.html")[0] == 0
    assert rows_of("sheet.html")[1:3] == [
        ["Ann", "3", "4", "&lt;b&gt;", "", "", ""],
        ["Bob", "0", "2", "c", "", "", ""],
    ]
    page = Path("sheet.html").read_text("utf-8")
    assert "A new case has x 0 and y 0" in page and "Answer" not in page and "⇒" not in page


def test_the_key_as_a_pdf(command):
    assert command("worksheet", *OPTIONS, "--metric", "manhattan", "--key", "-o", "key.pdf")[0] == 0
    text = " ".join(run("pdftotext", "-", "-", content=Path("key.pdf").read_bytes()).decode().split())
    assert "6 + 8 = 14" in text and "2 rows at one distance share the last place" in text


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["worksheet", "points.csv", "-o", "a.pdf"], "--probe X,Y"),
        (["worksheet", *OPTIONS, "--components", "-o", "a.pdf"], "two attributes"),
        (["worksheet", *OPTIONS, "-o", "a.png"], ".html or .pdf"),
        (["plot", *OPTIONS, "-o", "a.gif"], "--animate"),
        (["plot", *OPTIONS, "--animate", "k", "--size", "9000x9000px", "--k", "all", "-o", "a.mp4"], ".gif"),
    ],
)
def test_refusals_write_nothing(command, words, reason):
    status, _, error = command(*words)
    assert status == 2 and reason in error and not list(Path().glob("a*"))


def test_a_gif_has_a_frame_for_each_k(command):
    assert command("plot", *OPTIONS, "--animate", "k", "--size", "320x300px", "-o", "k.gif")[0] == 0
    with Image.open("k.gif") as gif:
        assert (gif.n_frames, gif.size, gif.info["loop"]) == (3, (320, 300), 0)


def test_another_ending_gives_numbered_frames(command):
    assert command("plot", *OPTIONS, "--k", "2", "--animate", "k", "-o", "k.svg")[0] == 0
    assert sorted(path.name for path in Path().glob("k*")) == ["k-1.svg", "k-2.svg"]
    assert "k = 2" in texts(Path("k-2.svg").read_bytes())


def test_gain_ratio_lists_the_textbooks_entropies(command):
    outlook, play = "s s o r r r o s s r s o o r", "n n y y y n y n y y y y y n"  # Quinlan's weather
    Path("weather.csv").write_text(
        "\n".join(["outlook,play", *map(",".join, zip(outlook.split(), play.split(), strict=True))])
    )
    _, text, _ = command("learn", "weather.csv", "--target", "play", "--method", "gain-ratio")
    assert text.split()[-6:] == ["outlook", "0.940", "0.694", "0.247", "1.577", "0.156"]


def test_a_figure_carries_its_verdict_only_if_asked(command):
    for words, is_there in ((["--verdict"], True), ([], False)):
        assert command("plot", *OPTIONS, *words, "-o", "map.svg")[0] == 0
        assert ("<b>, 2 of 3" in texts(Path("map.svg").read_bytes())) == is_there


def test_an_exercise_of_eight_rows_is_one_sheet(command):
    Path("points.csv").write_text(f"{TABLE}Flo,1,1,c\nGus,2,5,c\nHal,4,0,c\n")
    assert command("worksheet", *OPTIONS, "-o", "sheet.pdf")[0] == 0
    assert len(PdfReader("sheet.pdf").pages) == 1
