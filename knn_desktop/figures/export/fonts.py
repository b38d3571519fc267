"""Finds installed fonts for what the figures' own font lacks, and measures, wraps and orders text."""

import logging
import os
import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontPath, FontProperties, findfont, fontManager, get_font
from matplotlib.ft2font import LoadFlags
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

FAMILY = "DejaVu Sans"
"""Ships with matplotlib, so a figure is laid out alike everywhere."""
BOXES = "Last Resort High-Efficiency"
"""Ships with matplotlib too, and has a box for every character. Unless it is named, each use warns."""
BLANK_CATEGORIES = ("Cc", "Cf", "Zl", "Zp", "Zs")
UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
LONGEST_MEASURED = 200
LEFT_TO_RIGHT_MARK = "\u200e"
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
CLAUSE_AFTER_NAME = re.compile(RIGHT_TO_LEFT.pattern + "[^A-Za-z,;:⇒]*[,;:⇒] ")

# They report missing weights, glyphs and tables. `missing_characters` gives what a user can act on.
for name in ("matplotlib.font_manager", "fontTools", "fpdf"):
    logging.getLogger(name).setLevel(logging.ERROR)


def refresh() -> None:
    """Forgets cached choices and widths, and removed fonts. matplotlib keeps its list between runs."""
    present = [font for font in fontManager.ttflist if os.path.isfile(font.fname)]
    if len(present) < len(fontManager.ttflist):
        fontManager.ttflist = present
        fontManager.addfont(findfont(FAMILY))  # the public way to clear matplotlib's look-ups
    for cached in (_add_new_fonts, _candidates, _font_with, _lacks, width_in_ems, _advance):
        cached.cache_clear()


def families_for(text: str) -> list[str]:
    """The font families for a text, in the order in which they are tried for each character."""
    # The generic one is for viewers of an SVG who lack the others.
    families = [FAMILY, *(font.name for font in fallbacks(text)), "sans-serif"]
    return families if text.isascii() else [*families, BOXES]


def fallbacks(text: str) -> list[FontEntry]:
    """The fonts for the characters that FAMILY lacks."""
    found = {_font_with(character) for character in _lacking(text)}
    return sorted(filter(None, found), key=_rank)


def missing_characters(text: str) -> list[str]:
    """The visible characters that no installed font draws, in the order of the text."""
    return [each for each in _lacking(text) if _font_with(each) is None and not _is_blank(each)]


def embeds_as_truetype(text: str) -> bool:
    """Whether its fonts are all TrueType. Others, embedded as such, show blanks in strict PDF viewers."""
    return all(_is_truetype(font.fname) for font in fallbacks(text))


def _lacking(text: str) -> list[str]:
    return [] if text.isascii() else [each for each in dict.fromkeys(text) if _lacks(each)]


@cache
def _lacks(character: str) -> bool:
    return character != "\n" and not get_font(findfont(FAMILY)).get_char_index(ord(character))


@cache
def _font_with(character: str) -> FontEntry | None:
    def search() -> FontEntry | None:
        return next((font for font in _candidates() if _draws(font, character)), None)

    return search() or (search() if _add_new_fonts() else None)


@cache
def _add_new_fonts() -> bool:
    """Adds the fonts installed since matplotlib made its list. Returns whether there are any."""
    before = len(fontManager.ttflist)
    for path in sorted(set(font_manager.findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(Exception):  # as matplotlib does: a damaged font can raise anything
            fontManager.addfont(path)
    _candidates.cache_clear()
    return len(fontManager.ttflist) > before


@cache
def _candidates() -> list[FontEntry]:
    """Upright fonts of about normal weight, the best suited first."""
    fonts = (
        font
        for font in fontManager.ttflist
        if font.style == "normal" and font.weight in (400, 500, "normal") and "Last" not in font.name
    )
    return sorted(fonts, key=_rank)


def _rank(font: FontEntry) -> tuple[bool, bool, str]:
    return not _is_truetype(font.fname), "Sans" not in font.name, font.name


def _draws(font: FontEntry, character: str) -> bool:
    """Whether the font has an outline for it. A color emoji font has only a picture."""
    try:
        face = get_font(FontPath(font.fname, font.index))
        if not face.get_char_index(ord(character)):
            return False
        face.load_char(ord(character), LoadFlags.NO_BITMAP)
        return len(face.get_path()[0]) > 0 or _is_blank(character)
    except (OSError, RuntimeError):
        return False


def _is_blank(character: str) -> bool:
    return unicodedata.category(character) in BLANK_CATEGORIES or "SELECTOR" in unicodedata.name(
        character, ""
    )


@cache
def _is_truetype(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return b"glyf" in file.read(1024)
    except OSError:
        return False


def printable(text: str) -> str:
    """The text with spaces for control characters, which have no glyph and are not allowed in SVG."""
    return UNPRINTABLE.sub(" ", text)


def left_to_right(sentence: str) -> str:
    """An English sentence, marked so that Arabic or Hebrew names in it do not reverse what lies between."""
    if not RIGHT_TO_LEFT.search(sentence):
        return sentence
    return LEFT_TO_RIGHT_MARK + CLAUSE_AFTER_NAME.sub(rf"\g<0>{LEFT_TO_RIGHT_MARK}", sentence)


def set_fonts(text: Text) -> None:
    text.set_text(printable(text.get_text()))
    text.set_fontfamily(families_for(text.get_text()))


@lru_cache(maxsize=4096)
def width_in_ems(text: str) -> float:
    """The width of one line, in type sizes."""
    text = printable(text).replace("\n", " ")
    font = FontProperties(family=families_for(text), size=10)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 10


def shortened(text: str, most_ems: float) -> str:
    """The text on one line, with an ellipsis if it is wider than this."""
    text = text.replace("\n", " ")
    kept = _fitting(text, most_ems)
    return text if kept == len(text) else text[: max(kept - 1, 1)] + "…"


def wrapped(text: str, most_ems: float, most_lines: int = 8) -> str:
    """The text in lines of this width, broken at spaces where there are any."""
    lines: list[str] = []
    for rest in text.splitlines():
        while len(lines) < most_lines - 1 and (kept := _fitting(rest, most_ems)) < len(rest):
            space = rest.rfind(" ", 1, kept + 1)
            cut = space if space > 0 else max(kept, 1)
            lines.append(rest[:cut])
            rest = rest[cut:].lstrip(" ")
        lines.append(shortened(rest, most_ems))
    return "\n".join(lines[:most_lines])


def _fitting(text: str, most_ems: float) -> int:
    """How many of the first characters fit. Summing them is quicker than laying out each try."""
    # Letters that join are narrower together than alone.
    if not text.isascii() and len(text) <= LONGEST_MEASURED and width_in_ems(text) <= most_ems:
        return len(text)
    used = 0.0
    for index, character in enumerate(text):
        used += _advance(character)
        if used > most_ems:
            return index
    return len(text)


@cache
def _advance(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):  # they sit on a letter, or do not show
        return 0.0
    return width_in_ems(f"|{character}|") - width_in_ems("||")
