"""`knn plot FILE -o OUT`: the map as a figure, or a run as an animation."""

from argparse import ArgumentParser, Namespace

from knn_desktop.commands import figure_arguments, output, table_arguments
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.figures.export import FORMATS, export_figure, format_of
from knn_desktop.figures.export.animation import ANIMATION_FORMATS, export_animation
from knn_desktop.figures.scene import Comparison, FittedProject, Scene
from knn_desktop.project import Project
from knn_desktop.reports.sentences import with_verdict
from knn_desktop.runs import RUNS, GrowingKRun, Run


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    output.add_file(
        parser, "a .png, .svg or .pdf; with --animate a .gif, or one of those for numbered frames"
    )
    purpose = f"play a procedure: {', '.join(RUNS)}; k grows up to --k, if that is given"
    parser.add_argument("--animate", metavar="RUN", choices=RUNS, help=purpose)
    purpose = "state the probe's answer and the score over the plot, or over each compared panel"
    parser.add_argument("--verdict", action="store_true", help=purpose)
    figure_arguments.add_picture(parser)
    figure_arguments.add_figure(parser)


def run(arguments: Namespace) -> None:
    if arguments.output.suffix.lower() == ".gif" and not arguments.animate:
        raise InputError("A GIF is an animation, so add --animate; or end the name in .png, .svg or .pdf.")
    format_of(arguments.output, ANIMATION_FORMATS if arguments.animate else FORMATS)
    project = figure_arguments.project_of(arguments, *table_arguments.load(arguments))
    if arguments.animate:
        notes = _animate(project, arguments)
    else:
        picture = Comparison.of(project) if project.compared else Scene.of(project)
        picture = with_verdict(picture) if arguments.verdict else picture
        notes = export_figure(picture, arguments.output, project.figure, source=arguments.file.name)
    output.note(arguments, notes)


def _animate(project: Project, arguments: Namespace) -> list[str]:
    fitted = FittedProject(project)
    frames: Run
    if arguments.animate == "k":
        frames = GrowingKRun(project, fitted, last=vars(arguments).get("k"))
    else:
        frames = RUNS[arguments.animate](project, fitted)
    with output.progress_bar("Drawing the frames") as progress:
        return export_animation(
            frames.animation(), arguments.output, project.figure, progress, arguments.file.name
        )
