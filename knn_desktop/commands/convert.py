"""`knn convert FILE -o OUT`: a project that keeps the settings too, or a clean CSV or workbook."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from knn_desktop.commands import figure_arguments, output, table_arguments
from knn_desktop.engine.imputation import fill_gaps
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.predictor import Predictor
from knn_desktop.figures.export import format_of
from knn_desktop.files.projects.archive import write_project
from knn_desktop.files.tables.read import Reading
from knn_desktop.files.tables.write import write_table
from knn_desktop.reports.uncertainty import filling_sentence


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    output.add_file(parser, "a .knn, a .csv or an .xlsx")
    parser.add_argument("--fill", action="store_true", help="fill the attributes' gaps from the neighbors")
    figure_arguments.add_picture(parser)
    figure_arguments.add_figure(parser)


def run(arguments: Namespace) -> None:
    kind = format_of(arguments.output, ("knn", "csv", "xlsx"))
    reading, settings = table_arguments.load(arguments)
    if arguments.fill:
        reading = _filled(arguments, reading, settings)
    if kind != "knn":
        write_table(reading.data, arguments.output)
        if lost := _beyond_csv(arguments, reading, settings):
            output.note(arguments, [f"Only a .knn project keeps {' and '.join(lost)}."], arguments.output)
        return
    project = figure_arguments.project_of(arguments, reading, settings)
    Predictor(project.data, project.settings)  # refuses settings that do not suit the table
    write_project(project, arguments.output)


def _filled(arguments: Namespace, reading: Reading, settings: Settings) -> Reading:
    with output.progress_bar("Filling gaps") as progress:
        data = fill_gaps(reading.data, settings, progress)
    output.note(arguments, [filling_sentence(reading.data, data)])
    return replace(reading, data=data, project=reading.project and replace(reading.project, data=data))


def _beyond_csv(arguments: Namespace, reading: Reading, settings: Settings) -> list[str]:
    """The choices that will be guessed anew, or be the defaults, when the CSV is opened."""
    data = reading.data
    # A file that declares its columns has no header to guess.
    has_kinds = bool(arguments.kinds) or reading.project is not None or reading.options.header is None
    choices = {
        "the choice of no target": data.target is None,
        "the choice of group": arguments.group is not None,
        "the scoring by time": data.by_time is not None,
        "which columns are ignored": any(
            not c.used and c.kind != "id" and c.known.any() for c in data.columns
        ),
        "the columns' kinds": has_kinds,
        "the settings": settings != Settings(),
    }
    return [words for words, is_made in choices.items() if is_made]
