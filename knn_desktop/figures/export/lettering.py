"""Text that shows letter for letter, in any script that an installed font covers."""

import re
from functools import cache, lru_cache

from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

FAMILY = "DejaVu Sans"
"""Ships with matplotlib, so a figure is laid out alike everywhere."""
UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Control characters have no glyph, and are not allowed in SVG."""
    return UNPRINTABLE.sub(" ", text)


def families_for(text: str) -> list[str]:
    fallbacks = sorted({font.name for font in _fallbacks(text)})
    # The last is for viewers of an SVG who lack the others.
    return [FAMILY, *fallbacks, "sans-serif"]


def letter(text: Text) -> None:
    text.set_text(printable(text.get_text()))
    text.set_fontfamily(families_for(text.get_text()))


def fallback_files(text: str) -> list[str]:
    return sorted({font.fname for font in _fallbacks(text)})


def embeds_as_truetype(text: str) -> bool:
    """A PDF that passes off PostScript outlines as TrueType shows blanks in strict viewers."""
    return all(map(_is_truetype, _fallbacks(text)))


@lru_cache(maxsize=4096)
def ems(text: str) -> float:
    """The width of one line, in type sizes."""
    text = printable(text).replace("\n", " ")
    font = FontProperties(family=families_for(text), size=10)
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
    used = 0.0
    for place, character in enumerate(text):
        used += _advance(character)
        if used > most_ems:
            return place
    return len(text)


@cache
def _advance(character: str) -> float:
    return ems(f"|{character}|") - ems("||")


def _fallbacks(text: str) -> list[FontEntry]:
    return [] if text.isascii() else [font for font in map(_fallback_for, set(text) - {"\n"}) if font]


@cache
def _fallback_for(character: str) -> FontEntry | None:
    if get_font(findfont(FAMILY)).get_char_index(ord(character)):
        return None
    return next((font for font in _installed() if _has(font, character)), None)


@cache
def _installed() -> list[FontEntry]:
    """Upright fonts of normal weight, the best suited first."""
    fonts = [
        font
        for font in fontManager.ttflist
        if font.style == "normal" and font.weight in (400, "normal") and "Last" not in font.name
    ]
    return sorted(fonts, key=lambda font: (not _is_truetype(font), "Sans" not in font.name, font.name))


def _has(font: FontEntry, character: str) -> bool:
    try:
        return bool(get_font(findfont(FontProperties(family=[font.name]))).get_char_index(ord(character)))
    except (OSError, RuntimeError):
        return False


@cache
def _is_truetype(font: FontEntry) -> bool:
    try:
        with open(font.fname, "rb") as file:
            return b"glyf" in file.read(1024)
    except OSError:
        return False
