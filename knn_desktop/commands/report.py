"""`knn report FILE -o OUT`: the data, the method, the figures and the scores in one file."""

from argparse import ArgumentParser, Namespace

from knn_desktop.commands import figure_arguments, output, table_arguments
from knn_desktop.commands.output import progress_bar
from knn_desktop.figures.export import format_of
from knn_desktop.reports import FORMATS, write_report
from knn_desktop.reports.command_line import ReportSource


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    output.add_file(parser, "an .html or a .pdf")
    figure_arguments.add_picture(parser)
    figure_arguments.add_figure(parser, sized=False)


def run(arguments: Namespace) -> None:
    format_of(arguments.output, FORMATS)
    reading, settings = table_arguments.load(arguments)
    project = figure_arguments.project_of(arguments, reading, settings)
    with progress_bar("Writing the report") as progress:
        notes = write_report(project, ReportSource(arguments.file.name, reading), arguments.output, progress)
    output.note(arguments, notes)
