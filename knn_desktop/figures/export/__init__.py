"""Pictures as PNG, SVG and PDF. Importing this is cheap: matplotlib loads with the first figure."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.figure_options import FigureOptions
from knn_desktop.files.atomic import atomic_write
from knn_desktop.wording import all_quoted

FORMATS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class Captioned:
    """A picture with more for its caption."""

    picture: object
    facts: str
    caveat: str = ""
    """Why its scores cannot be taken at their word, such as "optimistic". It is never left out."""


class Rendered(NamedTuple):
    content: bytes
    missing: Sequence[str] = ()
    """The characters that show as boxes."""

    @property
    def notes(self) -> list[str]:
        """What to tell the user; usually nothing."""
        if not self.missing:
            return []
        boxes = "it shows as a box" if len(self.missing) == 1 else "they show as boxes"
        return [f"No installed font can print {all_quoted(self.missing)}, so {boxes}."]

    def save(self, path: str | os.PathLike[str]) -> list[str]:
        """Writes the file, and returns the notes."""
        with atomic_write(path) as file:
            file.write(self.content)
        return self.notes


def export_figure(
    picture: object,
    path: str | os.PathLike[str],
    options: FigureOptions | None = None,
    progress: Progress = no_progress,
    source: str = "",
) -> list[str]:
    """Writes a Scene, or any picture in the PAINTERS of scenes.py and plots.py, as the path's ending says.

    `source` is what the caption calls the data. Returns notes for the user.
    """
    return render_figure(picture, format_of(path), options or FigureOptions(), progress, source).save(path)


def render_figure(
    picture: object,
    kind: str,
    options: FigureOptions,
    progress: Progress = no_progress,
    source: str = "",
    preview_width: int | None = None,
) -> Rendered:
    """The figure in `kind`, one of FORMATS. A preview is the same figure in a PNG of that width in pixels."""
    # These load matplotlib, which is slow.
    from knn_desktop.figures.export import plots, scenes
    from knn_desktop.figures.export.page import open_page

    if callable(picture):  # one that takes long to work out
        picture = picture(lambda _: progress(0))
    with open_page(kind, options, progress, source, preview_width) as page:
        if isinstance(picture, Captioned):
            page.facts, page.caveat, picture = picture.facts, picture.caveat, picture.picture
        (scenes.PAINTERS | plots.PAINTERS)[type(picture)](page, picture)
        return Rendered(page.content(), page.missing)


def format_of(path: str | os.PathLike[str], formats: Collection[str] = FORMATS) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in formats:
        *others, last = (f".{each}" for each in formats)
        endings = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"The name “{Path(path).name}” must end in {endings}.")
    return kind
