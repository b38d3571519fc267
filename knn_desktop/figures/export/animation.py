"""A run of scenes as one GIF, or as a numbered figure for each frame."""

import io
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress, stage
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.export import FORMATS, Rendered, format_of, render_figure
from knn_desktop.figures.scene import Scene

ANIMATION_FORMATS = ("gif", *FORMATS)
GIF_DPI = 200
"""A GIF is for screens, so a size in mm or inches gets at most this many pixels per inch."""
MOST_GIF_PIXELS = 600_000_000
"""Of all frames together, since they are held until the file is written."""
LAST_FRAME_SECONDS = 3


@dataclass(frozen=True)
class Animation:
    length: int
    seconds: float
    """For each frame."""
    frame: Callable[[int, Progress], Scene]
    shown: int = 0
    """The frame that stands for it in a preview."""


def still_of(picture: object, progress: Progress) -> object:
    """An animation's shown frame; any other picture as it is."""
    return picture.frame(picture.shown, progress) if isinstance(picture, Animation) else picture


def gif_options(options: FigureOptions) -> FigureOptions:
    dpi = options.dpi if options.unit == "px" else min(options.dpi, GIF_DPI)
    return replace(options, dpi=dpi, transparent=False)


def export_animation(
    frames: Animation,
    path: str | os.PathLike[str],
    options: FigureOptions,
    progress: Progress = no_progress,
    source: str = "",
) -> list[str]:
    """Writes a GIF or, for another ending, the files of `frame_paths`. Returns notes for the user."""
    kind, missing = format_of(path, ANIMATION_FORMATS), list[str]()
    if kind == "gif":
        options = gif_options(options)
        if options.pixels[0] * options.pixels[1] * frames.length > MOST_GIF_PIXELS:
            raise InputError(
                f"A GIF of {frames.length} frames would be too large at this size. Choose a smaller one."
            )

    def rendered() -> Iterator[bytes]:
        for index in range(frames.length):
            report = stage(progress, index, frames.length)
            scene = frames.frame(index, stage(report, 0, 2))
            figure = render_figure(
                scene, "png" if kind == "gif" else kind, options, stage(report, 1, 2), source
            )
            missing.extend(figure.missing)
            yield figure.content

    if kind == "gif":
        Rendered(_gif(rendered(), frames)).save(path)
    else:
        for each, content in zip(frame_paths(Path(path), frames.length), rendered(), strict=True):
            Rendered(content).save(each)
    return Rendered(b"", [*dict.fromkeys(missing)]).notes


def frame_paths(path: Path, count: int) -> list[Path]:
    """For "step.png" and 12 frames, "step-01.png" to "step-12.png"."""
    return [path.with_stem(f"{path.stem}-{number:0{len(str(count))}}") for number in range(1, count + 1)]


def _gif(pngs: Iterator[bytes], frames: Animation) -> bytes:
    from PIL import Image  # slow to load

    # Dithering would speckle the flat regions, and double the file.
    images = (
        Image.open(io.BytesIO(png))
        .convert("RGB")
        .quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        for png in pngs
    )
    seconds = [frames.seconds] * (frames.length - 1) + [LAST_FRAME_SECONDS]
    file = io.BytesIO()
    next(images).save(
        file, "GIF", save_all=True, append_images=images, duration=[1000 * s for s in seconds], loop=0
    )
    return file.getvalue()
