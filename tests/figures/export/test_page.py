import io
import re
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image

from knn_desktop import Dataset, InputError
from knn_desktop.engine.runtime.progress import Canceled
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.captions import projection_scores
from knn_desktop.figures.export import FORMATS, export_figure, render_figure
from knn_desktop.figures.export.fonts import missing_characters
from knn_desktop.figures.scene import Scene
from knn_desktop.project import Project
from tests.figures.export.reading_back import (
    SMALL,
    SVG,
    exported,
    fish,
    frame,
    pixels,
    project_of,
    run,
    texts,
)

NAMES = ["a<b", "$5 & $6", "_hidden", "鮭"]


@pytest.mark.parametrize(
    ("size", "dpi", "expected"),
    [("120x80mm", 300, (1417, 945)), ("4.1x2.3in", 100, (410, 230)), ("1001x577px", 97, (1001, 577))],
)
def test_a_png_has_the_exact_size_and_dpi(size, dpi, expected):
    image = Image.open(io.BytesIO(exported(fish(), "png", FigureOptions(dpi=dpi).with_size(size))))
    assert image.size == expected
    assert image.info["dpi"] == pytest.approx((dpi, dpi), abs=0.02)


def test_svg_and_pdf_have_the_exact_physical_size():
    points = pytest.approx([120 / 25.4 * 72, 80 / 25.4 * 72], abs=1e-3)
    options = FigureOptions().with_size("12 x 8 cm")
    root = ElementTree.fromstring(exported(fish(), "svg", options))
    assert [float(root.get(side).removesuffix("pt")) for side in ("width", "height")] == points
    box = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", exported(fish(), "pdf", options))
    assert [*map(float, box.groups())] == points


def test_a_figure_four_times_as_many_pixels_wide_has_the_same_proportions():
    small, large = (
        Image.open(io.BytesIO(exported(fish(), "png", FigureOptions(600 * n, 450 * n, "px")))).convert("L")
        for n in (1, 4)
    )
    assert np.abs(np.asarray(small.reduce(6), float) - np.asarray(large.reduce(24))).mean() < 1.5


def test_a_preview_is_the_same_figure_in_fewer_pixels():
    preview = Image.open(io.BytesIO(render_figure(Scene.of(fish()), "png", SMALL, preview_width=400).content))
    full = Image.open(io.BytesIO(exported(fish(), "png")))
    assert preview.size == (400, 320)
    small, large = (
        np.asarray(image.convert("L").resize((50, 40), Image.BOX), float) for image in (preview, full)
    )
    assert np.abs(small - large).mean() < 1.5


@pytest.mark.filterwarnings("error:Glyph")
def test_names_show_letter_for_letter():
    if missing_characters("鮭"):
        pytest.skip("no installed font has Chinese characters")
    project = project_of([(0, 0), (1, 0), (0, 1), (1, 1)], NAMES, names=("length <cm>", "$x$ 鮭"))
    expected = {*NAMES, "length <cm>", "$x$ 鮭", r"$\alpha$ <b>"}
    assert expected <= set(texts(exported(project, "svg", title=r"$\alpha$ <b>")))
    exported(project, "png")
    in_pdf = run("pdftotext", "-", "-", content=exported(project, "pdf")).decode()
    assert all(name in in_pdf for name in [*NAMES, "length <cm>"])


def test_control_characters_do_not_break_an_svg():
    project = project_of([(0, 0), (1, 1)], ["a\x01b", "c"], names=("x\x0b", "y"))
    assert "a b" in texts(exported(project, "svg", title="\x00t"))


@pytest.mark.parametrize("side", ["top", "right", "bottom"])
@pytest.mark.parametrize("count", [3, 60])
def test_the_legend_lies_beside_the_axes_and_inside_the_figure(side, count):
    labels = [f"kind {n}" + " of a very long name" * 9 * (n == 1) for n in range(count)]
    project = project_of(np.random.default_rng(0).random((count, 2)), labels)
    svg = exported(project, "svg", legend=side, title="A title")
    root = ElementTree.fromstring(svg)
    width, height = map(float, root.get("viewBox").split()[2:])
    left, top, right, bottom = frame(svg)
    entries = [*root.find(f".//{SVG}g[@id='legend_1']").iter(f"{SVG}text")]
    for entry in entries:
        assert not (
            left < float(entry.get("x")) / width < right and top < float(entry.get("y")) / height < bottom
        )
    assert len(entries) == count or entries[-1].text == f"+{count - len(entries) + 1} more"
    image = pixels(exported(project, "png", legend=side, title="A title"))
    assert min(image[[0, -1]].min(), image[:, [0, -1]].min()) == 255


def test_the_caption_states_the_data_and_settings_unless_it_is_off():
    svg = render_figure(Scene.of(fish()), "svg", FigureOptions(), source="catch.csv").content
    assert "catch.csv: 60 rows; k = 5, Euclidean distance, equal votes, unscaled" in texts(svg)
    assert not any("rows" in text for text in texts(exported(fish(), "svg", caption=False)))


def test_a_map_of_some_attributes_always_names_both_scores():
    points = np.random.default_rng(0).normal(size=(80, 4))
    scene = Scene.of(Project.of(Dataset.from_arrays(points, points[:, 0] > 0)))
    caption = " ".join(texts(exported(scene, "svg", caption=False)))
    assert projection_scores(scene.projection).text in caption
    assert "optimistic" in caption and "all 4" in caption


def test_the_background_is_white_or_clear():
    for transparent in (False, True):
        corner = Image.open(io.BytesIO(exported(fish(), "png", transparent=transparent))).getpixel((0, 0))
        assert corner[3] == 0 if transparent else corner == (255, 255, 255, 255)


@pytest.mark.parametrize("kind", FORMATS)
def test_the_same_figure_gives_the_same_bytes_whatever_matplotlib_is_set_to(kind):
    plain = exported(fish(), kind)
    with matplotlib.rc_context({"savefig.bbox": "tight", "text.usetex": True, "axes.grid": True}):
        assert exported(fish(), kind) == plain


def test_an_empty_table_gives_empty_axes():
    empty = Project.of(fish().data.take(slice(0, 0)))
    assert {"lightness", "length", "salmon"} <= set(texts(exported(empty, "svg")))


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("map.jpg", SMALL, "must end in .png, .svg or .pdf"),
        ("map.png", FigureOptions(20_000, 20_000, "px"), "100 megapixels"),
        ("map.png", FigureOptions(10, 10), "too small"),
        ("absent/map.png", SMALL, "folder does not exist"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(tmp_path, name, options, cause):
    with pytest.raises(InputError, match=cause):
        export_figure(Scene.of(fish()), tmp_path / name, options)
    assert not [*tmp_path.iterdir()]


def test_a_canceled_export_leaves_the_old_file(tmp_path):
    def cancel(fraction):
        if fraction > 0.5:
            raise Canceled

    (path := tmp_path / "map.PDF").write_text("old")
    with pytest.raises(Canceled):
        export_figure(Scene.of(fish()), path, SMALL, cancel)
    assert path.read_text() == "old"
