"""Fonts made on the spot, so that tests need none to be installed."""

from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen


def write_font(path, family, characters, features="", blank=False):
    """Each character is a solid square, or has no outline if `blank`. Its glyph is named as `u0915`."""
    names = {ord(character): f"u{ord(character):04X}" for character in characters}
    order = [".notdef", *names.values()]
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder(order)
    builder.setupCharacterMap(names)
    builder.setupGlyf({name: _square(blank) for name in order})
    builder.setupHorizontalMetrics(dict.fromkeys(order, (900, 50)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family.replace(" ", "")})
    builder.setupOS2(usWeightClass=400, sTypoAscender=800, sTypoDescender=-200, sCapHeight=700)
    builder.setupPost()
    if features:
        addOpenTypeFeaturesFromString(builder.font, features)
    builder.save(path)


def _square(blank):
    pen = TTGlyphPen(None)
    if not blank:
        pen.moveTo((50, 0))
        for corner in ((50, 700), (850, 700), (850, 0)):
            pen.lineTo(corner)
        pen.closePath()
    return pen.glyph()
