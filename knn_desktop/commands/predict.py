"""`knn predict FILE QUERIES`: the queries as written, with their predictions."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from knn_desktop.commands import options
from knn_desktop.engine.model import Model
from knn_desktop.files.writing import write_predictions


def add_arguments(parser: ArgumentParser) -> None:
    options.add_table(parser)
    parser.add_argument("queries", metavar="QUERIES", type=Path, help="a table with the same attributes")
    parser.add_argument("--query-sheet", metavar="NAME", help="the sheet of QUERIES, if it is a workbook")
    parser.add_argument("--query-encoding", metavar="NAME", help="the encoding of QUERIES")
    options.add_output(parser)


def run(arguments: Namespace) -> None:
    training = options.read_file(arguments)
    model = Model(training.data, options.settings(arguments, training))
    # The second file can be in another dialect, but it spells numbers and dates as the user said.
    reading = replace(
        training.query_options,
        decimal=arguments.decimal,
        sheet=arguments.query_sheet,
        encoding=arguments.query_encoding,
    )
    with options.output(arguments) as file:
        warnings = write_predictions(model, arguments.queries, reading, file)
    options.warn(arguments, arguments.queries, warnings)
