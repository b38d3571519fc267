"""Names in any script. The made-up letters are private-use characters, which no real font has."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import font_manager

from knn_desktop.cli import main
from knn_desktop.reports import pdf
from knn_desktop.reports.parts import Report, ReportTable
from tests.figures.export.reading_back import exported, pixels, project_of, run
from tests.figures.export.tiny_fonts import write_font

LETTER, OTHER_LETTER = "\U0010ff01", "\U0010ff02"
FISH = "🐟"

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def font_folder(tmp_path, monkeypatch):
    """The only place where the system keeps fonts. matplotlib's own list is from before any was in it."""
    folder, manager, find = tmp_path / "fonts", font_manager.fontManager, font_manager.findSystemFonts
    folder.mkdir()
    own = [font for font in manager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(manager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: find([str(folder)]))
    return folder


def named(name):
    return project_of([(0, 0), (1, 1)], [name, "b"])


def write(tmp_path, command, name, output, *words):
    table = tmp_path / "fish.csv"
    table.write_text(
        "x,y,class\n" + "".join(f"{n},{n % 3},{(name, 'b')[n % 2]}\n" for n in range(8)), "utf-8"
    )
    assert main([command, str(table), "-o", str(tmp_path / output), *words]) == 0
    return (tmp_path / output).read_bytes()


def report_of(*parts):
    rendered = pdf.render(Report("Title", "", {"Heading": list(parts)}), lambda _: None)
    return getattr(rendered, "content", rendered)


def words_from_the_left(pdf):
    """Of the last line above the page number, each as (its letters as they are drawn, its width)."""
    page = ElementTree.fromstring(run("pdftotext", "-bbox", "-", "-", content=pdf))
    words = [word for word in page.iterfind(".//{*}word") if float(word.get("yMin")) < 700]
    lowest = max(float(word.get("yMin")) for word in words)
    line = sorted((w for w in words if float(w.get("yMin")) > lowest - 5), key=lambda w: float(w.get("xMin")))
    spans = [(w.text.replace("\u200e", ""), float(w.get("xMax")) - float(w.get("xMin"))) for w in line]
    return [span for span in spans if span[0]]


def test_a_font_installed_after_the_first_export_is_found(font_folder):
    boxes = exported(named(LETTER), "png")
    write_font(font_folder / "late.ttf", "Late Sans", LETTER)
    assert b"Late Sans" in exported(named(LETTER), "svg")
    assert b"LateSans" in exported(named(LETTER), "pdf")
    assert b"LateSans" in report_of(LETTER)
    assert not np.array_equal(pixels(exported(named(LETTER), "png")), pixels(boxes))


def test_a_font_that_was_removed_gives_way_to_another(font_folder):
    write_font(font_folder / "first.ttf", "First Sans", LETTER)
    write_font(font_folder / "second.ttf", "Second Sans", LETTER)
    assert b"FirstSans" in report_of(LETTER)
    (font_folder / "first.ttf").unlink()
    assert b"SecondSans" in report_of(LETTER) and b"SecondSans" in exported(named(LETTER), "pdf")
    (font_folder / "second.ttf").rename(font_folder / "moved.ttf")
    assert b"SecondSans" in exported(named(LETTER), "pdf")


def test_a_damaged_font_and_one_without_outlines_are_passed_over(font_folder):
    (font_folder / "damaged.ttf").write_bytes(b"\0\1\0\0 no font")
    write_font(font_folder / "color.ttf", "Color Sans", FISH, blank=True)
    write_font(font_folder / "plain.ttf", "Plain", FISH)
    pdf = exported(named(FISH), "pdf")
    assert b"Plain" in pdf and b"ColorSans" not in pdf


@pytest.mark.parametrize(("command", "output"), [("plot", "a.png"), ("plot", "a.pdf"), ("report", "a.pdf")])
def test_an_emoji_that_no_font_has_gets_one_plain_note(
    font_folder, tmp_path, capsys, caplog, command, output
):
    write(tmp_path, command, f"cod {FISH}\ufe0f", output, "--title", FISH)
    assert (
        capsys.readouterr().err == f"knn: note: No installed font can print “{FISH}”, so it shows as a box.\n"
    )
    assert not caplog.records


@pytest.mark.parametrize(("command", "output"), [("plot", "a.svg"), ("report", "a.html")])
def test_there_is_no_note_where_the_viewer_picks_the_fonts(font_folder, tmp_path, capsys, command, output):
    assert FISH.encode() in write(tmp_path, command, FISH, output)
    assert capsys.readouterr().err == ""


def test_a_title_in_a_font_without_bold_gives_no_warning(font_folder, tmp_path, capsys, caplog):
    write_font(font_folder / "plain.ttf", "Plain", FISH)
    write(tmp_path, "plot", "a", "a.png", "--title", FISH)
    assert capsys.readouterr().err == "" and not caplog.records


def test_a_character_that_no_font_has_leaves_a_box_in_a_report(font_folder):
    assert [word for word, _ in words_from_the_left(report_of(f"cod {FISH}"))] == ["cod", "□"]


@pytest.mark.parametrize("form", [str, lambda name: ReportTable([["Class"], [name]])])
def test_hebrew_runs_from_the_right_in_a_report(form):
    assert [word for word, _ in words_from_the_left(report_of(form("אב גדה")))] == ["הדג", "בא"]


def test_arabic_letters_join_in_a_report():
    [(_, joined)], [(_, alone)] = (words_from_the_left(report_of(word)) for word in ("ببببب", "ب"))
    assert joined < 3 * alone


def test_hindi_consonants_form_their_conjunct_in_a_report(font_folder):
    rule = "languagesystem dev2 dflt; feature akhn { sub u0915 u094D u0937 by u10FF02; } akhn;"
    write_font(font_folder / "hindi.ttf", "Hindi Sans", f"क्ष{OTHER_LETTER}", rule)
    # Every glyph is the same square, so the ink counts them.
    nothing, one, conjunct = ((255 - pixels(report_of(text), "pdf")).sum() for text in (" ", "क", "क्ष"))
    assert one > nothing and conjunct - nothing == pytest.approx(one - nothing, rel=0.1)


def test_a_vote_among_right_to_left_names_keeps_its_order(tmp_path):
    words = [word for word, _ in words_from_the_left(report_of("3 אב, 2 גד ⇒ אב"))]
    assert words == ["3", "בא,", "2", "דג", "⇒", "בא"]
    page = write(tmp_path, "report", "אב", "a.html", "--probe", "0,0").decode()
    assert re.search("3 אב, \u200e2 b", page) and '<td dir="auto">אב</td>' in page
