"""Comparing settings. One panel is the Project's own, which the controls edit; the others are kept here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, QTimer, Signal

from knn_desktop.document.analysis import PATIENCE
from knn_desktop.document.document import Document
from knn_desktop.document.edits import SetFields
from knn_desktop.document.layering import Layering
from knn_desktop.document.scoring import SCORE_DELAY_MS, SCORE_SAMPLE, is_stale, scores_are_stale
from knn_desktop.engine.errors import InputError, Progress
from knn_desktop.engine.explanation import Explanation
from knn_desktop.engine.plane import Plane
from knn_desktop.engine.settings import Settings
from knn_desktop.figures.comparison import linked, panel_project, shares_coordinates
from knn_desktop.figures.overlays import overlays_chosen
from knn_desktop.figures.scene import Scene, Subject
from knn_desktop.figures.scores import PlaneScores, plane_scores
from knn_desktop.figures.slow_layers import SlowLayers
from knn_desktop.project import PANEL_NAMES, Project

CONTRASTING_KS = (15, 1, 45, 5)


def add_panel(document: Document) -> None:
    """With the current settings but another k, so that it shows something new."""
    project = document.project
    if len(project.panels) < len(PANEL_NAMES):
        k = next(k for k in CONTRASTING_KS if all(k != settings.k for settings in project.panels))
        panels = (*project.panels, replace(project.settings, k=k))
        _arrange(document, "Add a panel", panels, len(panels) - 1)


def remove_panel(document: Document, place: int) -> None:
    panels, own = list(document.project.panels), document.project.panel
    del panels[place]
    _arrange(document, "Remove a panel", panels, min(own - (place < own), len(panels) - 1))


def choose_panel(document: Document, place: int) -> None:
    if place != document.project.panel:
        _arrange(document, f"Choose panel {PANEL_NAMES[place]}", document.project.panels, place)


def stop_comparing(document: Document) -> None:
    _arrange(document, "Stop comparing", [document.project.settings], 0)


def _arrange(document: Document, name: str, panels: Sequence[Settings], own: int) -> None:
    others = (*panels[:own], *panels[own + 1 :])
    document.do(name, SetFields({"settings": panels[own], "compared": others, "panel": own}))


@dataclass(frozen=True, eq=False)
class Panel:
    project: Project
    subject: Subject | None = None
    problem: str = ""
    scene: Scene | None = None
    vote: Explanation | None = None
    is_linked: bool = False


class OtherPanels(QObject):
    """As `Analysis` does for the Project's own settings. Panels go by their place in `project.compared`."""

    changed = Signal()
    scores_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.panels: list[Panel] = []
        self.scores: list[PlaneScores | None] = []
        self._score_timer = QTimer(self, singleShot=True, interval=SCORE_DELAY_MS)
        self._score_timer.timeout.connect(self._score)
        self._layering = Layering(document.jobs, "compare layers")
        self._layering.changed.connect(self._follow)
        document.analysis.scene_changed.connect(self._follow)
        self._follow()

    def all_scores(self) -> list[tuple[PlaneScores | None, bool]]:
        """For every panel, the Project's own too: its scores, and whether they are stale.

        If any panel balances the classes, all go by balanced accuracy, so that they can be compared.
        """
        document, project = self._document, self._document.project
        found: list[tuple[PlaneScores | None, bool]] = [(None, False)] * len(project.compared)
        each = zip(self.panels, self.scores, project.compared, strict=False)
        for place, (panel, scores, settings) in enumerate(each):
            if scores is not None and panel.subject is not None:
                is_current = scores.plane is panel.subject.plane and panel.project.settings is settings
                is_current &= panel.project.data is project.data and panel.project.axes == project.axes
                found[place] = scores, not is_current and is_stale(document, False)
        found.insert(project.panel, (document.analysis.scores, scores_are_stale(document)))
        if any(settings.balance for settings in project.panels):
            return [(scores and scores.as_balanced(), stale) for scores, stale in found]
        return found

    def _follow(self) -> None:
        project, leader, before = self._document.project, self._document.analysis.subject, self.panels
        if not project.compared:
            self._document.jobs.cancel("compare")
            self._take([])
            return
        plane, slow = leader.plane if leader else None, self._layering.found
        projects = [panel_project(project, n) for n in range(len(project.panels)) if n != project.panel]
        self._document.jobs.start(
            "compare",
            lambda _: [_panel(each, plane, before, slow) for each in projects],
            self._take,
            patience=PATIENCE,
            yields=False,
        )

    def _take(self, panels: list[Panel]) -> None:
        before, self.panels = self.panels, panels
        if [panel.subject for panel in before] != [panel.subject for panel in panels]:
            if [panel.project.settings for panel in before] != [panel.project.settings for panel in panels]:
                self.scores = []
            self._document.jobs.cancel("compare scores")
            self._score_timer.start()
        if before or panels:
            self.changed.emit()
        subjects = [panel.subject for panel in panels if panel.subject]
        self._layering.follow(subjects, self._document.project.layers, PATIENCE)

    def _score(self) -> None:
        subjects = [panel.subject for panel in self.panels]

        def work(progress: Progress) -> list[PlaneScores | None]:
            return [plane_scores(each.plane, progress, SCORE_SAMPLE) if each else None for each in subjects]

        def done(scores: list[PlaneScores | None]) -> None:
            self.scores = scores
            self.scores_changed.emit()

        self._document.jobs.start("compare scores", work, done)


def _panel(
    project: Project, leader: Plane | None, earlier: list[Panel], slow: Mapping[Subject, SlowLayers]
) -> Panel:
    before = next((panel for panel in earlier if panel.project.settings is project.settings), Panel(project))
    subject = before.subject
    try:
        if subject is None or _inputs(before.project) != _inputs(project):
            subject = Subject(project, subject)
        plane = subject.plane
        shown = linked(project, plane, leader or plane)
        vote = None if shown.probe is None else plane.explain(*shown.probe)
    except InputError as error:
        return Panel(project, problem=str(error))
    scene = Scene.compose(shown, subject, vote, slow=slow.get(subject))
    return Panel(project, subject, "", scene, vote, shares_coordinates(plane, leader or plane))


def _inputs(project: Project) -> object:
    return project.data, project.axes, project.styles, overlays_chosen(project.layers)
