"""The icon in each system's format, from the one drawing."""

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from installer.layout import ICONS, ROOT

SIDE = 1024


def write_icons() -> None:
    ICONS.mkdir(parents=True, exist_ok=True)
    reader = QImageReader(str(ROOT / "resources" / "icon.svg"))
    reader.setScaledSize(QSize(SIDE, SIDE))
    reader.read().save(str(ICONS / "large.png"))
    with Image.open(ICONS / "large.png") as image:
        image.save(ICONS / "icon.ico")
        image.save(ICONS / "icon.icns")
        image.resize((256, 256), Image.Resampling.LANCZOS).save(ICONS / "icon.png")
