"""Reading the open table again, in another way."""

from dataclasses import replace

from knn_desktop.document.document import Document
from knn_desktop.document.edits.dependents import fields_for, settings_for
from knn_desktop.document.edits.second_file import queries_read_again
from knn_desktop.document.history import SetFields
from knn_desktop.document.sources import Origin, SecondFile, Sources, require_lasting
from knn_desktop.document.view_fitting import NEW_PLANE
from knn_desktop.engine.data.column import LOG_KINDS
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.projection import Axes, first_axes
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.read import Reading, read
from knn_desktop.project import Project


def is_edited(document: Document) -> bool:
    """Whether reading again would replace edits to the table."""
    return document.origin is not None and document.last_table_step is not document.origin.table_step


def options_in_force(document: Document) -> ReadOptions:
    """Returns the options of the last reading, with the roles and kinds chosen since."""
    assert document.origin is not None and document.reading is not None
    options, original, data = document.origin.options, document.reading.data, document.data
    pairs = list(zip(original.columns, data.columns, strict=False))  # added noise comes last
    kinds = {**options.kinds, **{was.name: now.kind for was, now in pairs if was.kind != now.kind}}
    ignore = tuple(
        was.name for was, now in pairs if not now.used and (was.used or was.name in options.ignore)
    )
    use = tuple(was.name for was, now in pairs if now.used and (not was.used or was.name in options.use))
    written = {now.name: was.name for was, now in pairs}
    group, by_time = written.get(data.group or ""), written.get(data.by_time or "")
    options = replace(options, kinds=kinds, ignore=ignore, use=use, by_time=by_time)
    options = options if group == original.group else replace(options, group=group)
    was = next((was for was, now in pairs if now.name == data.target), None)
    if was is None or was.name == original.target:
        return options if (was and was.name) == original.target else replace(options, target=None)
    return replace(options, target=was.name, kinds={**kinds, was.name: data.require_target().kind})


def read_again(document: Document, options: ReadOptions) -> None:
    """Reads the table and the queries again, as one step. Settings, colors and, if they fit, axes stay."""
    assert document.origin is not None
    origin, before, file = document.origin, document.project, document.second_file

    def work(progress: Progress) -> tuple[Reading, Axes, SecondFile | None, Dataset | None, str]:
        require_lasting(origin.source)
        reading = read(origin.source, options, lambda done: progress(0.7 * done))
        data = _with_logs_of(before.data, _with_aliases_of(before.data, reading.data))
        second, queries, remark = queries_read_again(
            before, file, data, lambda part: progress(0.7 + 0.15 * part)
        )
        settings = settings_for(before.settings, before.data, data, _names_in(data, before.data))
        axes = axes_for(before, data, settings, lambda done: progress(0.85 + 0.15 * done))
        return replace(reading, data=data), axes, second, queries, remark

    def done(result: tuple[Reading, Axes, SecondFile | None, Dataset | None, str]) -> None:
        (reading, axes, second, queries, remark), project = result, document.project
        if document.origin is not origin:
            return
        if project.data is not before.data or project.queries is not before.queries:
            document.refuse("The table was edited while it was being read again, so it stays as it is.")
            return
        old, data = project.data, reading.data
        fields = {
            **fields_for(project, data, _names_in(data, old)),
            "axes": axes,
            "queries": queries,
            **NEW_PLANE,
        }
        if len(data) != len(old) or (data.ids != old.ids).any():
            # Dropped rows go by their ids, which now name other rows.
            fields["settings"] = replace(fields["settings"], dropped=None)
            fields["compared"] = tuple(replace(each, dropped=None) for each in fields["compared"])
        fresh = Origin(origin.source, options, document.last_table_step)
        document.select(data.ids[:0])
        document.do("Read again", SetFields(fields), sources=Sources(fresh, reading, second))
        if remark:
            document.refuse(remark)

    document.jobs.start("open", work, done, title=f"Reading {origin.name}")


def axes_for(before: Project, data: Dataset, settings: Settings, progress: Progress) -> Axes:
    """Returns the same axes, unless they are gone or were chosen to suit another target."""
    axes = before.axes
    if axes.fitting(data) == axes and (data.target == before.data.target or not axes.by_score):
        is_same_table = data.names == before.data.names
        if is_same_table or not axes.are_components:
            return axes
    return first_axes(data, settings, progress) if data.attributes else axes


def _names_in(data: Dataset, old: Dataset) -> dict[str, str]:
    """Returns what each column of the old table is called now that it has been read again."""
    names = {}
    for index, name in enumerate(old.names):
        written = (*old.conventions.of(name).former_names, name)[0]
        is_gone = data.find(written) is None and len(data.columns) == len(old.columns)
        names[name] = data.columns[index].name if is_gone else written
    return names


def _with_logs_of(old: Dataset, data: Dataset) -> Dataset:
    """Returns the table with the old one's logarithmic scales, where its columns still hold numbers."""
    names = {name for was, name in _names_in(data, old).items() if old[was].log}
    return data.with_logs(c.name for c in data.columns if c.name in names and c.kind in LOG_KINDS)


def _with_aliases_of(old: Dataset, data: Dataset) -> Dataset:
    """Returns the table with the old one's matched values. Renamed and merged levels are not kept."""
    conventions = data.conventions
    for was, name in _names_in(data, old).items():
        if (aliases := old.conventions.of(was).aliases) and data.find(name) is not None:
            levels = {*(data[name].levels or ())}
            written = {level: label for label, level in aliases.items() if label in levels}
            pairs = ((a, level if level in levels else written.get(level)) for a, level in aliases.items())
            kept = {label: level for label, level in pairs if level and label not in levels}
            conventions = conventions.with_aliases(data[name].name, kept)
    return data.with_conventions(conventions)
