"""Exported figures, read back as a viewer would."""

import io
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from knn_desktop import Dataset, Settings
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.synthetic.tables import fish_catch
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.export import render_figure
from knn_desktop.figures.scene import Scene
from knn_desktop.project import Project

SVG = "{http://www.w3.org/2000/svg}"
SMALL = FigureOptions(100, 80, dpi=150)


def fish(**changes):
    return replace(Project.of(fish_catch(), Settings(scaling="none")), **changes)


def project_of(points, labels, k=1, names=("x", "y"), **changes):
    columns = (
        Column(name, "numeric", axis) for name, axis in zip(names, np.array(points, float).T, strict=True)
    )
    data = Dataset((*columns, Column.of_labels("class", [*map(str, labels)])), "class")
    return replace(Project.of(data, Settings(k=k, scaling="none")), **changes)


def exported(picture, kind, options=SMALL, **changes):
    picture = Scene.of(picture) if isinstance(picture, Project) else picture
    return render_figure(picture, kind, replace(options, **changes)).content


def run(program, *words, content):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *map(str, words)], input=content, capture_output=True, check=True).stdout


def pixels(content, kind="png", dpi=SMALL.dpi):
    """(height, width, 3); vector formats are rendered by an outside program."""
    if kind == "svg":
        content = run("rsvg-convert", "-d", dpi, "-p", dpi, content=content)
    elif kind == "pdf":
        content = run("pdftoppm", "-r", dpi, "-png", "-singlefile", "-", content=content)
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB"), float)


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def images(svg):
    return len(list(ElementTree.fromstring(svg).iter(f"{SVG}image")))


def frame(svg):
    """The first axes' left, top, right and bottom, as fractions of the figure."""
    root = ElementTree.fromstring(svg)
    width, height = map(float, root.get("viewBox").split()[2:])
    box = root.find(f".//{SVG}clipPath/{SVG}rect")
    x, y, across, down = (float(box.get(name)) for name in ("x", "y", "width", "height"))
    return x / width, y / height, (x + across) / width, (y + down) / height


def inside_frame(project, kind, options=SMALL, inset=3):
    """The pixels within the axes, and the plane's x and y at their centers."""
    image = pixels(exported(project, kind, options), kind, options.dpi)
    # A viewer rounds a page up to whole pixels without stretching it.
    size = image.shape[1::-1] if kind == "png" else np.array(options.inches) * options.dpi
    left, top, right, bottom = np.array(frame(exported(project, "svg", options))) * np.tile(size, 2)
    view = Scene.of(project).view.filling(right - left, bottom - top)
    columns, rows = (
        np.arange(int(left) + inset, int(right) - inset),
        np.arange(int(top) + inset, int(bottom) - inset),
    )
    x = np.interp(columns + 0.5, [left, right], view.x)
    y = np.interp(rows + 0.5, [top, bottom], view.y[::-1])
    return image[np.ix_(rows, columns)], x, y
