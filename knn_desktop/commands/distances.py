"""`knn distances FILE`: the square matrix."""

from argparse import ArgumentParser, Namespace

from knn_desktop.commands import options
from knn_desktop.engine.model import Model
from knn_desktop.files.writing import write_distances


def add_arguments(parser: ArgumentParser) -> None:
    options.add_table(parser)
    options.add_output(parser)
    parser.add_argument("--similarities", action="store_true", help="write 1 − distance instead")


def run(arguments: Namespace) -> None:
    model = Model(*options.load(arguments))
    with options.output(arguments) as file:
        write_distances(model, file, arguments.similarities)
