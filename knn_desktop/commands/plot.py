"""`knn plot FILE -o OUT`: the map as a figure."""

from argparse import ArgumentParser, Namespace

from knn_desktop.commands import figure_arguments, output, table_arguments
from knn_desktop.figures.export import export_figure, format_of
from knn_desktop.figures.scene import Comparison, Scene


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    output.add_file(parser, "a .png, .svg or .pdf")
    figure_arguments.add_picture(parser)
    figure_arguments.add_figure(parser)


def run(arguments: Namespace) -> None:
    format_of(arguments.output)
    project = figure_arguments.project_of(arguments, *table_arguments.load(arguments))
    picture = Comparison.of(project) if project.compared else Scene.of(project)
    notes = export_figure(picture, arguments.output, project.figure, source=arguments.file.name)
    output.note(arguments, notes)
