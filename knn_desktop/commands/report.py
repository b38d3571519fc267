"""`knn report FILE -o OUT`: the answer, and the work behind it, in one file."""

import math
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import replace
from pathlib import Path

from knn_desktop.commands import figure_arguments, output, table_arguments
from knn_desktop.commands.output import progress_bar
from knn_desktop.engine.data.column import NOUNS, UNORDERED_KINDS
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.figures.export import format_of
from knn_desktop.reports import FORMATS, write_report
from knn_desktop.reports.command_line import ReportSource
from knn_desktop.wording import all_quoted, quoted


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    output.add_file(parser, "an .html or a .pdf")
    add = parser.add_argument_group("contents").add_argument
    add(
        "--case",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="describe one case to predict; repeatable",
    )
    add(
        "--queries",
        metavar="OTHER",
        type=Path,
        help="a second file to predict, and to score if it has the target",
    )
    rivals = "score a linear model and a random forest (default: on a small table)"
    add("--rivals", action=BooleanOptionalAction, help=rivals)
    add("--check-rows", action="store_true", help="list the likeliest wrong targets and typing errors")
    figure_arguments.add_picture(parser)
    figure_arguments.add_figure(parser, sized=False)


def run(arguments: Namespace) -> None:
    format_of(arguments.output, FORMATS)
    reading, settings = table_arguments.load(arguments)
    project = figure_arguments.project_of(arguments, reading, settings)
    source = ReportSource(arguments.file.name, reading)
    if arguments.case:
        project = replace(project, case=_case(reading.data, arguments.case))
    if arguments.queries is not None:
        queries = table_arguments.read_queries(arguments, arguments.queries, reading.data)
        project, source = replace(project, queries=queries), replace(source, queries=arguments.queries.name)
    with progress_bar("Writing the report") as progress:
        notes = write_report(
            project, source, arguments.output, progress, arguments.rivals, arguments.check_rows
        )
    output.note(arguments, notes)


def _case(data: Dataset, pairs: list[str]) -> dict[str, str]:
    """Returns the case's texts by attribute. A name and a value may each hold a = of their own."""
    case = {}
    for pair in pairs:
        cuts = [at for at, letter in enumerate(pair) if letter == "="]
        if not cuts:
            raise InputError(f"{quoted(pair)} lacks the = between the attribute's name and its value.")
        cut = next((at for at in cuts if data.find(pair[:at]) is not None), cuts[0])
        column, text = data[pair[:cut]], pair[cut + 1 :].strip()
        if column not in data.attributes:
            raise InputError(f"{quoted(column.name)} is not an attribute, so it cannot describe a case.")
        value = column.parse(text)
        if math.isnan(value) and column.kind not in UNORDERED_KINDS:
            wanted = NOUNS.get(column.kind) or f"one of {all_quoted(column.levels or ())}"
            raise InputError(f"{quoted(column.name)} must be {wanted}, not {quoted(text)}.")
        case[column.name] = column.spell(value) or text
    return case
