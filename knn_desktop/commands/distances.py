"""`knn distances FILE`: the square matrix."""

from argparse import ArgumentParser, Namespace

from knn_desktop.commands import options, output
from knn_desktop.engine.model import Model
from knn_desktop.files.wording import quoted
from knn_desktop.files.writing import write_distances


def add_arguments(parser: ArgumentParser) -> None:
    options.add_table(parser)
    output.add_csv(parser)
    parser.add_argument("--similarities", action="store_true", help="write 1 − distance instead")


def run(arguments: Namespace) -> None:
    reading, settings = options.load(arguments)
    model, target = Model(reading.data, settings), reading.data.target
    if target is not None and arguments.target is None and reading.project is None:
        guess = f"{quoted(target)} is taken as the target and left out; --target none uses it too."
        output.note(arguments, [guess], arguments.file)
    with output.csv_stream(arguments) as file:
        write_distances(model, file, arguments.similarities)
