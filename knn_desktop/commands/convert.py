"""`knn convert FILE -o OUT`: a project that keeps the settings too, or a clean CSV."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from knn_desktop.commands import figure_arguments, options
from knn_desktop.engine.model import Model
from knn_desktop.figures.export import format_of
from knn_desktop.files.project_file import write_project
from knn_desktop.files.writing import write_table


def add_arguments(parser: ArgumentParser) -> None:
    options.add_table(parser)
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, required=True, help="a .knn or a .csv")
    figure_arguments.add_picture(parser)
    figure_arguments.add_figure(parser)


def run(arguments: Namespace) -> None:
    if format_of(arguments.output, ("knn", "csv")) == "csv":
        write_table(options.read_file(arguments).data, arguments.output)
        return
    project = figure_arguments.load_project(arguments)
    Model(project.data, project.settings)  # refuses settings that do not suit the table
    write_project(project, arguments.output)
