"""The options that say what a picture shows, and how its figure is set."""

import math
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import replace
from typing import Any

from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.projection import Axes, axis_logs
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.limits import LARGEST_NUMBER
from knn_desktop.figure_options import LEGENDS, PRESETS
from knn_desktop.figures.layers import LAYERS
from knn_desktop.files.tables.read import Reading
from knn_desktop.project import Layers, Project, View

STYLE = ["dpi", "font_size", "title", "legend", "caption", "transparent", "grayscale"]
LAYER_OPTIONS = [name for name, layer in LAYERS.items() if layer.help]


def add_picture(parser: ArgumentParser, layers: bool = True) -> None:
    add = parser.add_argument_group("picture").add_argument
    add("--x", metavar="NAME", help="the attribute along the bottom (default: of the pair that scores best)")
    add("--y", metavar="NAME", help="the attribute up the side")
    add("--components", action="store_true", help="draw on two principal components, or Auto's axes")
    add("--probe", metavar="X,Y", type=_point, help="show the neighbors of this point")
    add("--no-probe", action="store_true", help="leave out a project's probe")
    edges = "the edges (default: fit the rows); a fifth number fixes the y units per x unit"
    add("--view", metavar="X0,X1,Y0,Y1", type=_view, help=edges)
    add("--best-axes", action="store_true", help="the axes were chosen by their score, so mark it optimistic")
    for name in LAYER_OPTIONS if layers else ():
        add("--" + name.replace("_", "-"), action=BooleanOptionalAction, help=LAYERS[name].help)


def add_figure(parser: ArgumentParser, sized: bool = True) -> None:
    """Adds the figure's options; without `sized`, only those that apply inside a report."""
    add = parser.add_argument_group("figure").add_argument
    add("--title", metavar="TEXT")
    add("--legend", choices=LEGENDS, help="(default: top)")
    add("--grayscale", action=BooleanOptionalAction, help="use grays and hatching")
    parser.set_defaults(size=None)
    if sized:
        add("--size", help=f"such as 4x3in or 1600x900px, or {', '.join(PRESETS)} (default: 120x90mm)")
        add("--dpi", type=int, help="pixels per inch (default: 300)")
        add("--font-size", metavar="POINTS", type=float, help="(default: suited to the size)")
        add("--caption", action=BooleanOptionalAction, help="state the data and the settings (default: yes)")
        add("--transparent", action=BooleanOptionalAction, help="leave the background clear")


def project_of(arguments: Namespace, reading: Reading, settings: Settings) -> Project:
    """The table or the saved project, with whatever the command gives in place of its own choices."""
    project = (
        replace(reading.project, settings=settings) if reading.project else Project.of(reading.data, settings)
    )
    figure = project.figure if arguments.size is None else project.figure.with_size(arguments.size)
    return _pictured(replace(project, figure=replace(figure, **_given(arguments, STYLE))), arguments)


def _pictured(project: Project, arguments: Namespace) -> Project:
    axes = _axes(project, arguments)
    new, old = (each.shown(project.data, project.settings) for each in (axes, project.axes))
    if (new.x, new.y) != (old.x, old.y):
        project = replace(project, view=None, probe=None)
    elif arguments.no_probe:
        project = replace(project, probe=None)
    if arguments.best_axes:
        axes = replace(axes, by_score=True)
    layers: Layers = replace(project.layers, **_given(arguments, LAYER_OPTIONS))
    if arguments.probe is not None:
        project, layers = replace(project, pinned=True), replace(layers, probe=True)
    return _positioned(replace(project, axes=axes, layers=layers), arguments.probe, arguments.view)


def _positioned(project: Project, probe: tuple[float, float] | None, view: View | None) -> Project:
    """The project with any probe and view that were given, in the columns' own units."""
    logs = axis_logs(project.data, project.settings, project.axes)

    def at(axis: int, value: float) -> float:
        return float(log.coordinates(value)) if (log := logs[axis]) else value

    if probe is not None:
        project = replace(project, probe=(at(0, probe[0]), at(1, probe[1])))
    if view is not None:
        x, y = ((at(axis, low), at(axis, high)) for axis, (low, high) in enumerate((view.x, view.y)))
        project = replace(project, view=replace(view, x=x, y=y))
    return project


def _given(arguments: Namespace, names: list[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def _axes(project: Project, arguments: Namespace) -> Axes:
    x, y = (None if name is None else _attribute(project, name) for name in (arguments.x, arguments.y))
    if arguments.components:
        if x or y:
            raise InputError("Give either --components or --x and --y, not both.")
        return Axes()
    if x is None and y is None:
        return project.axes
    if x == y:
        raise InputError(f"--x and --y are both “{x}”. Choose two attributes.")
    names = [column.name for column in project.data.attributes]
    if len(names) == 1:
        return project.axes
    if project.settings.has_learned_space and not project.settings.is_auto and len(names) > 2:
        raise InputError("A learned space is drawn on its principal components. Leave out --x and --y.")
    spare = (name for name in (project.axes.x, project.axes.y, *names) if name not in (None, x, y))
    return Axes(x or next(spare), y or next(spare), after_auto=project.settings.is_auto)


def _attribute(project: Project, name: str) -> str | None:
    data = project.data
    column = data[name]
    if column.name == data.target and len(data.attributes) == 1:
        return None
    if column not in data.attributes:
        role = "the target" if column.name == data.target else "not used in the distance"
        raise InputError(f"“{column.name}” is {role}, so it cannot be an axis. Choose an attribute.")
    return column.name


def _numbers(text: str, count: int) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = [math.nan]
    if len(numbers) != count or not all(abs(number) < LARGEST_NUMBER for number in numbers):
        raise ArgumentTypeError(f"“{text}” is not {count} numbers with commas between them")
    return numbers


def _point(text: str) -> tuple[float, float]:
    x, y = _numbers(text, 2)
    return x, y


def _view(text: str) -> View:
    left, right, bottom, top, *aspect = _numbers(text, 5 if text.count(",") == 4 else 4)
    if aspect and not aspect[0] > 1 / LARGEST_NUMBER:
        raise ArgumentTypeError(f"in “{text}” the fifth number must be above 0")
    if left >= right or bottom >= top:
        raise ArgumentTypeError(f"in “{text}” each axis's first edge must be the lower")
    return View((left, right), (bottom, top), *aspect)
