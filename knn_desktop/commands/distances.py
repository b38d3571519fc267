"""`knn distances FILE`: the square matrix."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from knn_desktop.commands import output, table_arguments
from knn_desktop.engine.predictor import Predictor
from knn_desktop.files.tables.change_roles import with_target
from knn_desktop.files.tables.read import Reading
from knn_desktop.files.tables.values.roles import is_doubtful_target
from knn_desktop.files.tables.write import write_distances
from knn_desktop.wording import quoted


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    output.add_file(parser, "a CSV file (default: standard output)", required=False)
    parser.add_argument("--similarities", action="store_true", help="write 1 − distance instead")


def run(arguments: Namespace) -> None:
    reading, settings = table_arguments.load(
        arguments, _with_guess_settled(arguments, table_arguments.read_file(arguments))
    )
    model = Predictor(reading.data, settings)
    with output.csv_stream(arguments) as file:
        write_distances(model, file, arguments.similarities)


def _with_guess_settled(arguments: Namespace, reading: Reading) -> Reading:
    """The reading without a doubtful target, which would cost the matrix an attribute."""
    data = reading.data
    if data.target is None or arguments.target is not None or reading.project:
        return reading
    name = quoted(data.target)
    is_made_classes = (data.target, "nominal") in [
        (data[column].name, kind) for column, kind in arguments.kinds
    ]
    if reading.is_declared or is_made_classes or not is_doubtful_target(data):
        note = f"{name} is taken as the target and left out; --target none uses it too."
    else:
        note = f"{name} is taken as an attribute; name it with --target to leave it out."
        reading = replace(reading, data=with_target(data, None))
    output.note(arguments, [note], arguments.file)
    return reading
