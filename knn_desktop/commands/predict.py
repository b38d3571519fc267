"""`knn predict FILE QUERIES`: the queries as written, with their predictions."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from knn_desktop.commands import options
from knn_desktop.engine.model import Model


def add_arguments(parser: ArgumentParser) -> None:
    options.add_table(parser)
    parser.add_argument("queries", metavar="QUERIES", type=Path, help="a table with the same attributes")
    options.add_output(parser)


def run(arguments: Namespace) -> None:
    model = Model(*options.load(arguments))
    print(*model.predict(options.read(arguments.queries).data), sep="\n")
