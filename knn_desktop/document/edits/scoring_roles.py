"""Edits to the roles that scores follow: the group and the order of time."""

from dataclasses import replace

from knn_desktop.document.document import Document
from knn_desktop.document.edits.columns import check_attributes
from knn_desktop.document.edits.dependents import fields_for
from knn_desktop.document.history import SetFields
from knn_desktop.document.view_fitting import NEW_PLANE
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.evaluation.groups import why_unscorable
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.files.tables.scoring_roles import with_group


def set_group(document: Document, name: str | None) -> None:
    if name != document.data.group:
        _change(document, "Change group", with_group(document.data, name))


def set_time(document: Document, name: str | None) -> None:
    """Has earlier rows, by this column, predict later ones in every score; or no longer, with None."""
    if name != document.data.by_time:
        _change(document, "Change scheme", replace(document.data, by_time=name))


def _change(document: Document, step: str, data: Dataset) -> None:
    if (problem := why_unscorable(data)) and not why_unscorable(document.data):
        raise InputError(problem)
    fields, axes = fields_for(document.project, data), document.project.axes
    check_attributes(data, fields["settings"])
    if axes.fitting(data) != axes.fitting(document.data):
        fields |= {"axes": axes.fitting(data), **NEW_PLANE}
    document.do(step, SetFields(fields))
