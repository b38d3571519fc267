"""Pictures as PNG, SVG and PDF. Importing this is cheap: matplotlib loads with the first figure."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from knn_desktop.engine.errors import InputError, Progress, unwatched
from knn_desktop.figure_options import FigureOptions
from knn_desktop.files.atomic import atomic_write

FORMATS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class Captioned:
    """A picture with more for its caption."""

    picture: object
    facts: str
    caveat: str = ""
    """Why its scores cannot be taken at their word, such as "optimistic". It is never left out."""


def export_figure(
    picture: object,
    path: str | os.PathLike[str],
    options: FigureOptions | None = None,
    progress: Progress = unwatched,
    source: str = "",
) -> None:
    """Writes a Scene, or any other picture in `pictures.PAINTERS`, in the format of the path's ending.

    `source` is what the caption calls the data.
    """
    content = figure_bytes(picture, format_of(path), options or FigureOptions(), progress, source)
    with atomic_write(path) as file:
        file.write(content)


def figure_bytes(
    picture: object,
    kind: str,
    options: FigureOptions,
    progress: Progress = unwatched,
    source: str = "",
    preview_width: int | None = None,
) -> bytes:
    """`kind` is one of FORMATS. A preview is the same figure in a PNG of that many pixels across."""
    from knn_desktop.figures.export.page import open_page
    from knn_desktop.figures.export.pictures import PAINTERS

    with open_page(kind, options, progress, source, preview_width) as page:
        PAINTERS[type(picture)](page, picture)
        return page.content()


def format_of(path: str | os.PathLike[str], formats: Collection[str] = FORMATS) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in formats:
        *others, last = (f".{each}" for each in formats)
        endings = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"The name “{Path(path).name}” must end in {endings}.")
    return kind
