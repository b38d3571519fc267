"""Adding noise to the open table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from knn_desktop.document.document import Document
from knn_desktop.document.edits import Edit, SetFields
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.settings import Settings
from knn_desktop.project import Project


@dataclass(frozen=True, eq=False)
class SetTable(Edit):
    """The same rows with other columns or cells. Columns that stay are shared, not copied."""

    data: Dataset

    def apply(self, project: Project) -> tuple[Project, Edit]:
        return replace(project, data=self.data), SetTable(project.data)

    def covers(self, other: Edit) -> bool:
        return isinstance(other, SetTable)


def spoil(document: Document, name: str, data: Dataset) -> None:
    """Puts this table in place of the open one. Attributes that stay keep their weights."""
    project, edits = document.project, list[Edit]([SetTable(data)])
    own, *others = (_for_table(each, project.data, data) for each in (project.settings, *project.compared))
    if (own, *others) != (project.settings, *project.compared):
        edits.append(SetFields({"settings": own, "compared": tuple(others)}))
    document.do(name, *edits, joins=True)


def _for_table(settings: Settings, old: Dataset, new: Dataset) -> Settings:
    if lesson := settings.lesson:
        before, after = (_for_table(each, old, new) for each in (lesson.before, lesson.after))
        settings = replace(settings, lesson=replace(lesson, before=before, after=after))
    if settings.weights is None:
        return settings
    named = settings.weights if isinstance(settings.weights, Mapping) else settings.weights_by_name(old)
    weights = {name: weight for name, weight in named.items() if new.find(name) is not None}
    return replace(settings, weights=weights if any(weights.get(c.name, 1) for c in new.attributes) else None)
