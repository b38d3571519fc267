"""Adding noise to the open table."""

from collections.abc import Mapping
from dataclasses import replace

from knn_desktop.document.document import Document
from knn_desktop.document.edits import Edit, SetFields, SetTable
from knn_desktop.document.following import settings_for
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.settings import Settings


def spoil(document: Document, name: str, data: Dataset) -> None:
    """Puts this table in place of the open one. Attributes that stay keep their weights."""
    project, edits = document.project, list[Edit]([SetTable(data)])
    own, *others = (_for_table(each, project.data, data) for each in (project.settings, *project.compared))
    if (own, *others) != (project.settings, *project.compared):
        edits.append(SetFields({"settings": own, "compared": tuple(others)}))
    document.do(name, *edits, joins=True)


def _for_table(settings: Settings, old: Dataset, new: Dataset) -> Settings:
    """Taking noise away may leave only attributes that weigh nothing. They then weigh the same."""
    if lesson := settings.lesson:
        before, after = (_for_table(each, old, new) for each in (lesson.before, lesson.after))
        settings = replace(settings, lesson=replace(lesson, before=before, after=after))
    settings = settings_for(settings, old, new)
    weights = settings.weights
    is_weightless = isinstance(weights, Mapping) and not any(weights.get(c.name, 1) for c in new.attributes)
    return replace(settings, weights=None) if is_weightless else settings
