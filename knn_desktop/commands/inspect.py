"""`knn inspect FILE`: how the file was read."""

from argparse import ArgumentParser, Namespace

from knn_desktop.commands import table_arguments
from knn_desktop.commands.output import aligned, as_json
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.files.tables.read import Reading
from knn_desktop.wording import counted, extent, shown


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> None:
    reading = table_arguments.read_file(arguments)
    notes = [*table_arguments.target_question(reading), *reading.data.notes]
    notes += table_arguments.role_remarks(arguments, reading)
    notes += [warning for warning in reading.warnings if warning not in notes]
    print(_as_json(reading.data, notes) if arguments.json else _as_text(reading, notes))


def _as_json(data: Dataset, notes: list[str]) -> str:
    columns = [
        {"name": c.name, "kind": c.kind, "missing": c.missing, "used": c.used}
        | ({"log": True} if c.log else {"skewed": True} if c.suggests_log else {})
        for c in data.columns
    ]
    if data.group is not None:
        columns[data.index_of(data.group)]["used"] = False
    roles = {"target": data.target, "group": data.group, "by_time": data.by_time}
    facts = {"rows": len(data), **roles, "columns": columns, "notes": notes}
    return as_json(facts)


def _as_text(reading: Reading, notes: list[str]) -> str:
    data = reading.data
    rows = [("column", "kind", "role", "missing", "values")]
    rows += [(c.name, _kind(c), _role(c, data), f"{c.missing:,}", extent(c)) for c in data.columns]
    if any(column.suggests_log for column in data.columns):
        notes = [*notes, "A skewed column may do better on a logarithmic scale: --log NAME."]
    lines = [reading.summary, _target(data), _dialect(reading), "", aligned(rows), "", *notes]
    return "\n".join(lines).rstrip()


def _target(data: Dataset) -> str:
    if data.target is None:
        return "Target: none"
    outcome = counted(len(data.class_names), "class", "classes") if data.has_classes else "values"
    return f"Target: {shown(data.target)} ({outcome})"


def _dialect(reading: Reading) -> str:
    if reading.project:
        return f"Project: {reading.project.settings.describe(reading.data)}"
    return f"Read as: {reading.dialect}"


def _kind(column: Column) -> str:
    return column.kind + (", log" if column.log else ", skewed" if column.suggests_log else "")


def _role(column: Column, data: Dataset) -> str:
    if column.name == data.target:
        return "target"
    if column.name == data.group:
        return "group"
    return "attribute" if column.used and column.kind != "id" else "ignored"
