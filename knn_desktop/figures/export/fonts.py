"""Finds, among the fonts that are installed now, those that draw what the figures' own font lacks."""

import logging
import os
import unicodedata
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontPath, findfont, fontManager, get_font
from matplotlib.ft2font import LoadFlags

FAMILY = "DejaVu Sans"
"""Ships with matplotlib, so a figure is laid out alike everywhere."""
BOXES = "Last Resort High-Efficiency"
"""Ships with matplotlib too, and has a box for every character. Unless it is named, each use warns."""
BLANK_CATEGORIES = ("Cc", "Cf", "Zl", "Zp", "Zs")

# They report missing weights, glyphs and tables. `missing_characters` gives what a user can act on.
for name in ("matplotlib.font_manager", "fontTools", "fpdf"):
    logging.getLogger(name).setLevel(logging.ERROR)


def refresh() -> None:
    """Forgets earlier choices, and fonts that were removed. matplotlib keeps its list between runs."""
    present = [font for font in fontManager.ttflist if os.path.isfile(font.fname)]
    if len(present) < len(fontManager.ttflist):
        fontManager.ttflist = present
        fontManager.addfont(findfont(FAMILY))  # the public way to clear matplotlib's look-ups
    for cached in (_add_new_fonts, _candidates, _font_with, _lacks):
        cached.cache_clear()


def families_for(text: str) -> list[str]:
    """In the order in which they are tried for each character."""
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
    """A PDF that passes off PostScript outlines as TrueType shows blanks in strict viewers."""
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
