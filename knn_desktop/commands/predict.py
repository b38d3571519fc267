"""`knn predict FILE QUERIES`: the queries as written, with their predictions."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from knn_desktop.commands import options, output
from knn_desktop.engine.errors import InputError
from knn_desktop.engine.model import Model
from knn_desktop.files.predictions import write_predictions
from knn_desktop.files.project_signs import is_project
from knn_desktop.files.reading import naming


def add_arguments(parser: ArgumentParser) -> None:
    options.add_table(parser)
    parser.add_argument("queries", metavar="QUERIES", type=Path, help="a table with the same attributes")
    parser.add_argument("--query-sheet", metavar="NAME", help="the sheet of QUERIES, if it is a workbook")
    parser.add_argument("--query-encoding", metavar="NAME", help="the encoding of QUERIES")
    output.add_csv(parser)


def run(arguments: Namespace) -> None:
    training, settings = options.load(arguments)
    model = Model(training.data, settings)
    with naming(arguments.queries):
        if is_project(arguments.queries):
            raise InputError("The queries must be a table, not a project. “knn convert” writes it as CSV.")
    # The second file can be in another dialect, but it spells numbers and dates as the user said.
    reading = replace(
        training.query_options,
        decimal=arguments.decimal,
        sheet=arguments.query_sheet,
        encoding=arguments.query_encoding,
    )
    with output.csv_stream(arguments) as file:
        warnings = write_predictions(model, arguments.queries, reading, file)
    output.note(arguments, warnings, arguments.queries)
