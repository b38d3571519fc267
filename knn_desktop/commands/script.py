"""`knn script FILE -o OUT`: the same model as a program for scikit-learn or R."""

from argparse import ArgumentParser, Namespace

from knn_desktop.commands import output, table_arguments
from knn_desktop.engine.predictor import Predictor
from knn_desktop.reports.scripts import write_script


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    output.add_file(parser, "a .py for scikit-learn, or an .R")


def run(arguments: Namespace) -> None:
    reading, settings = table_arguments.load(arguments)
    source = None if reading.project else arguments.file
    output.note(
        arguments, write_script(Predictor(reading.data, settings), arguments.output, source, reading.options)
    )
