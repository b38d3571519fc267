"""Measures, wraps and orders text, in any script that an installed font covers."""

import re
import unicodedata
from functools import cache, lru_cache

from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from knn_desktop.figures.export import fonts

UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
LONGEST_MEASURED = 200
LEFT_TO_RIGHT_MARK = "\u200e"
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
CLAUSE_AFTER_NAME = re.compile(RIGHT_TO_LEFT.pattern + "[^A-Za-z,;:⇒]*[,;:⇒] ")


def refresh() -> None:
    """Forgets the fonts and widths of earlier exports, since fonts come and go."""
    fonts.refresh()
    ems.cache_clear()
    _advance.cache_clear()


def printable(text: str) -> str:
    """Control characters have no glyph, and are not allowed in SVG."""
    return UNPRINTABLE.sub(" ", text)


def left_to_right(sentence: str) -> str:
    """An English sentence, marked so that Arabic or Hebrew names in it do not reverse what lies between."""
    if not RIGHT_TO_LEFT.search(sentence):
        return sentence
    return LEFT_TO_RIGHT_MARK + CLAUSE_AFTER_NAME.sub(rf"\g<0>{LEFT_TO_RIGHT_MARK}", sentence)


def letter(text: Text) -> None:
    text.set_text(printable(text.get_text()))
    text.set_fontfamily(fonts.families_for(text.get_text()))


@lru_cache(maxsize=4096)
def ems(text: str) -> float:
    """The width of one line, in type sizes."""
    text = printable(text).replace("\n", " ")
    font = FontProperties(family=fonts.families_for(text), size=10)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 10


def shortened(text: str, most_ems: float) -> str:
    """On one line, with an ellipsis if it is wider than this."""
    text = text.replace("\n", " ")
    kept = _fitting(text, most_ems)
    return text if kept == len(text) else text[: max(kept - 1, 1)] + "…"


def wrapped(text: str, most_ems: float, most_lines: int = 8) -> str:
    """Broken at spaces where there are any."""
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
    if not text.isascii() and len(text) <= LONGEST_MEASURED and ems(text) <= most_ems:
        return len(text)
    used = 0.0
    for place, character in enumerate(text):
        used += _advance(character)
        if used > most_ems:
            return place
    return len(text)


@cache
def _advance(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):  # they sit on a letter, or do not show
        return 0.0
    return ems(f"|{character}|") - ems("||")
