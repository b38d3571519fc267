"""A report's last sections: the method, the data, the command that makes it again, and the columns."""

from collections.abc import Iterator

from knn_desktop.engine.data.column import TIME_KINDS, Column
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.predictor import Predictor
from knn_desktop.figures.export.fonts import left_to_right
from knn_desktop.files.atomic import legal_name
from knn_desktop.files.tables.read import stem_of
from knn_desktop.project import Project
from knn_desktop.reports.command_line import ReportSource, command_for, command_line, has_same_cells
from knn_desktop.reports.contents.findings import Findings
from knn_desktop.reports.method import method_paragraph
from knn_desktop.reports.parts import (
    Part,
    ReportCommand,
    long_table,
    speller,
)
from knn_desktop.wording import counted, extent, listed, log_notes, quoted

MOST_NOTES = 6
LONGEST_VALUES = 42
MOST_UNUSED = 10
"""More unused columns than this are only named."""


def method_section(model: Predictor, findings: Findings | None) -> Iterator[Part]:
    data = model.data
    yield f"Settings: {model.settings.describe(data)}."
    if findings and findings.flattered:
        scheme = f"Scores were taken {findings.scheme}, with all learning repeated without the scored rows."
        yield f"{method_paragraph(model, with_scheme=False)} {scheme}"
    else:
        yield method_paragraph(model)
    logged = [column for column in model.space.columns if column.log]
    said = [f"Compared on a logarithmic scale: {listed([c.name for c in logged], 20)}."] if logged else []
    if (target := data.target_column) and target.log:
        said.append(
            f"The logarithms of {quoted(target.name)} were fitted and turned back, so a mean is geometric; "
            f"predictions and errors are in its own units."
        )
        logged.append(target)
    if said:
        yield " ".join([*said, *log_notes(logged)[:MOST_NOTES]])


def data_section(data: Dataset, origin: ReportSource) -> Iterator[Part]:
    reading, target = origin.reading, "There is no target."
    if data.target is not None:
        kind = data[data.target].kind
        numbers = f"{kind}s" if kind in TIME_KINDS else "numeric values"
        outcome = counted(len(data.class_names), "class", "classes") if data.has_classes else numbers
        target = f"The target is “{data.target}”, with {outcome}."
    missing = sum(column.missing for column in data.columns)
    gaps = counted(missing, "missing value") if missing else "no missing values"
    in_use = sum(column.missing for column in data.attributes) + (
        data[data.target].missing if data.target else 0
    )
    if in_use < missing:
        gaps += f", {f'{in_use:,}' if in_use else 'none'} of them in the columns that are used"
    facts = [f"{origin.name} has {counted(len(data), 'row')} and {gaps}.", target]
    if reading and not reading.project:
        facts.append(f"It was read as: {reading.dialect}.")
    if reading and not has_same_cells(reading.data, data):
        facts.append("The table has been changed since it was read.")
    yield " ".join(facts)
    if data.notes:
        yield " ".join(data.notes)


def reproduction_section(
    project: Project, origin: ReportSource, words: list[str], output: str
) -> Iterator[Part]:
    line = command_for(project, origin, words, output)
    if line is None:
        name = legal_name(f"{stem_of(origin.name)}.knn")
        yield f"No file held all of this work at the time. Save it as the project {name}, and run:"
        line = command_line(name, words, output)
    yield ReportCommand(line)


def columns_section(model: Predictor) -> Iterator[Part]:
    data, weights = model.data, model.settings.weights_by_name(model.data)
    roles = {name: "attribute" if weight == 1 else f"weight {weight:.3g}" for name, weight in weights.items()}
    roles |= {
        name: role for name, role in ((data.group, "group"), (data.target, "target")) if name is not None
    }
    unused = [name for name in data.names if name not in roles]
    rows = [("Column", "Kind", "Role", "Missing", "Values")]
    for column in sorted(data.columns, key=lambda c: (c.name != data.target, c.name not in roles)):
        role = roles.get(column.name, "not used")
        # What names the rows, or was left out, is not for a report's readers.
        values = "" if role in ("not used", "group") else _values(column)
        if column.name in roles or len(unused) <= MOST_UNUSED:
            kind = column.kind + (", log" if column.log else "")
            rows.append((column.name, kind, role, f"{column.missing:,}", values))
    yield from long_table(rows, "columns")
    if len(unused) > MOST_UNUSED:
        yield f"Not used: {listed(unused, 100)}."


def _values(column: Column) -> str:
    if column.levels is not None:
        some = extent(column)
        return left_to_right(some) if len(some) <= LONGEST_VALUES else counted(len(column.levels), "value")
    known = column.values[column.known]
    return " to ".join(map(speller(column), (known.min(), known.max()))) if len(known) else ""
