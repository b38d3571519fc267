"""`knn worksheet FILE --probe X,Y -o OUT`: one prediction as an exercise, or its worked answers."""

from argparse import ArgumentParser, Namespace

from knn_desktop.commands import figure_arguments, output, table_arguments
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.figures.export import format_of
from knn_desktop.reports import FORMATS, write_worksheet


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    output.add_file(parser, "an .html or a .pdf")
    parser.add_argument("--key", action="store_true", help="write the worked answers instead")
    figure_arguments.add_picture(parser, layers=False)
    figure_arguments.add_figure(parser, sized=False)


def run(arguments: Namespace) -> None:
    format_of(arguments.output, FORMATS)
    project = figure_arguments.project_of(arguments, *table_arguments.load(arguments))
    if project.probe is None:
        raise InputError("Give the new case's position with --probe X,Y.")
    output.note(arguments, write_worksheet(project, arguments.file.name, arguments.output, arguments.key))
