"""`knn predict FILE QUERIES`: the queries as written, with their predictions."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from knn_desktop.commands import output, table_arguments
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.options import DATE_ORDERS, DECIMAL_MARKS, ReadOptions
from knn_desktop.files.predictions import ExtraColumns, predictions_file, write_predictions
from knn_desktop.files.projects import is_project
from knn_desktop.files.tables.formats.xlsx_writer import is_workbook_name
from knn_desktop.files.tables.read import naming


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    add = parser.add_argument
    add("queries", metavar="QUERIES", type=Path, help="a table with the same attributes")
    add("--query-sheet", metavar="NAME", help="the sheet of QUERIES, if it is a workbook")
    add("--query-encoding", metavar="NAME", help="the encoding of QUERIES")
    add(
        "--query-decimal", choices=DECIMAL_MARKS, metavar="MARK", help="in QUERIES, if not as in FILE: . or ,"
    )
    add("--query-date-order", choices=DATE_ORDERS, help="in QUERIES, if not as in FILE")
    add("--unlike", action="store_true", help="add a column that marks queries unlike anything in FILE")
    output.add_file(parser, "a .csv or an .xlsx (default: CSV on standard output)", required=False)


def run(arguments: Namespace) -> None:
    training, settings = table_arguments.load(arguments)
    model = Predictor(training.data, settings)
    with naming(arguments.queries):
        if is_project(arguments.queries):
            raise InputError("The queries must be a table, not a project. “knn convert” writes it as CSV.")
    # The second file can be in another dialect. The table hands on how numbers and dates are spelled.
    # A project's table is already read, so --decimal and --date-order can only mean the queries.
    reading = ReadOptions(
        sheet=arguments.query_sheet,
        encoding=arguments.query_encoding,
        decimal=arguments.query_decimal or (arguments.decimal if training.project else None),
        date_order=arguments.query_date_order or (arguments.date_order if training.project else None),
    )
    path = arguments.output
    with predictions_file(path) if is_workbook_name(path) else output.csv_stream(arguments) as file:
        extras = ExtraColumns(vars(arguments).get("interval"), arguments.unlike)
        warnings = write_predictions(model, arguments.queries, reading, file, extras=extras)
    output.note(arguments, warnings, arguments.queries)
