"""Edits that replace the settings: the compared panels, the score and threshold, and what was learned."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from knn_desktop.document.derived.learning import BEST, LearningRun
from knn_desktop.document.document import Document
from knn_desktop.document.edits.dependents import in_every_panel
from knn_desktop.document.history import SetFields
from knn_desktop.engine.evaluation.scores import percent
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning import methods
from knn_desktop.engine.learning.threshold import NO_K, shortfall
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Axes
from knn_desktop.engine.runtime.progress import Progress, stage
from knn_desktop.project import PANEL_NAMES, Project

CONTRASTING_KS = (15, 1, 45, 5)


def add_panel(document: Document, keeps_k: bool = False) -> None:
    """Adds and chooses a panel with the current settings but another k, so that it shows something new.

    It keeps k if asked to, or if the panels are a comparison of something else.
    """
    project = document.project
    if len(project.panels) < len(PANEL_NAMES):
        free = [k for k in CONTRASTING_KS if all(k != settings.k for settings in project.panels)]
        k = next((k for k in free if k < len(project.data)), free[0])
        shares_k = bool(project.compared) and all(each.k == project.settings.k for each in project.compared)
        panels = (
            *project.panels,
            project.settings if keeps_k or shares_k else replace(project.settings, k=k),
        )
        _arrange(document, "Add a panel", panels, len(panels) - 1)


def remove_panel(document: Document, index: int) -> None:
    panels, chosen = list(document.project.panels), document.project.panel
    del panels[index]
    _arrange(document, "Remove a panel", panels, min(chosen - (index < chosen), len(panels) - 1))


def choose_panel(document: Document, index: int) -> None:
    """Makes this panel's settings the Project's own, which the controls edit."""
    if index != document.project.panel:
        _arrange(document, f"Choose panel {PANEL_NAMES[index]}", document.project.panels, index)


def stop_comparing(document: Document) -> None:
    _arrange(document, "Stop comparing", [document.project.settings], 0)


def _arrange(document: Document, name: str, panels: Sequence[Settings], chosen: int) -> None:
    others = (*panels[:chosen], *panels[chosen + 1 :])
    document.do(name, SetFields({"settings": panels[chosen], "compared": others, "panel": chosen}))


def choose_best(document: Document, setting: str) -> None:
    """Sets "k" or "width" to its best value."""
    data, settings = document.data, document.project.settings

    def done(best: Settings) -> None:
        if getattr(best, setting) == getattr(settings, setting):
            document.notify(f"{setting} = {getattr(best, setting):g} is already the best.")
        else:
            document.do(f"Choose the best {setting}", SetFields({"settings": best}))

    document.jobs.start(
        BEST,
        lambda progress: methods.learn(f"best-{setting}", data, settings, progress=progress),
        done,
        title=f"Finding the best {setting}",
    )


def choose_score(document: Document, key: str) -> None:
    """Sets the score of all panels, so that they can be compared. The usual one goes on following Balance."""
    usual = replace(document.project.settings, score=None).score_on(document.data)
    _change_panels(document, "Change the score", score=None if key == usual else key)


def choose_positive(document: Document, name: str) -> None:
    """Sets the positive class of all panels. A threshold was for the former one, so it goes."""
    _change_panels(document, "Change the positive class", positive=name, threshold=None, recall=None)


def _change_panels(document: Document, step: str, **changes: Any) -> None:
    document.do(step, SetFields(in_every_panel(document.project, lambda each: replace(each, **changes))))


def set_threshold(document: Document, threshold: float | None) -> None:
    """Sets the user's own threshold, in place of any that was fitted."""
    if threshold == document.project.settings.threshold:
        return
    with document.refusals():
        settings = replace(_without_threshold(document), threshold=threshold)
        document.do("Change the threshold", SetFields({"settings": settings}), joins=threshold is not None)


def _without_threshold(document: Document) -> Settings:
    """Also names the positive class, so that a threshold stays with it when another class becomes rarer."""
    data, settings = document.data, document.project.settings
    lesson, positive = settings.lesson, settings.in_force_on(data).positive_on(data)
    lesson = lesson.before.lesson if lesson and lesson.method == "threshold" else lesson
    return replace(settings, positive=positive, threshold=None, recall=None, lesson=lesson)


def catch_share(document: Document, recall: float, offer: Callable[[str, Settings], None]) -> None:
    """Fits the threshold to a recall, as one step.

    If that takes a larger k, nothing changes: `offer` gets the reason, and the settings for `apply_catch`.
    """
    data, wanted = document.data, replace(_without_threshold(document), recall=recall)
    if wanted.score is None and not wanted.balance:
        # By plain accuracy, Best and Improve would give up the rare class again.
        wanted = replace(wanted, score="balanced")

    def work(progress: Progress) -> tuple[Settings, str]:
        fitted = methods.learn("threshold", data, wanted, progress=stage(progress, 0, 2))
        return fitted, shortfall(Predictor(data, wanted), recall, stage(progress, 1, 2))

    def done(result: tuple[Settings, str]) -> None:
        fitted, why_not = result
        if fitted.k != wanted.k:
            offer(why_not, fitted)
        elif why_not:
            document.refuse(f"{why_not} {NO_K}")
        else:
            apply_catch(document, fitted)

    document.jobs.start(BEST, work, done, title="Fitting the threshold")


def apply_catch(document: Document, fitted: Settings) -> None:
    document.do(f"Catch {percent(fitted.recall or 0)}", SetFields({"settings": fitted}))


def apply_learning(document: Document, run: LearningRun, trial: int | None = None) -> None:
    """Applies what was learned, as one step. `trial` is the index of one of Tune's runners-up."""
    outcome = run.outcome
    settings = outcome.settings if trial is None else outcome.trials[trial].settings
    if document.learning.holds(run) and settings != document.project.settings:
        changes: dict[str, Any] = {"settings": settings}
        if axes := _weighted_axes(document.project, settings):
            changes["axes"] = axes
        document.do(f"Apply {methods.METHODS[outcome.method].label}", SetFields(changes))


def forget_learning(document: Document) -> None:
    document.do("Forget what was learned", SetFields({"settings": document.project.settings.unlearned()}))


def _weighted_axes(project: Project, settings: Settings) -> Axes | None:
    """Returns the two heaviest attributes, if one that is drawn has no weight in these settings."""
    axes, weights = project.axes.fitting(project.data), settings.weights_by_name(project.data)
    if axes.x is None or axes.y is None or len(weights) <= 2 or (weights[axes.x] and weights[axes.y]):
        return None
    x, y = sorted(weights, key=lambda name: -weights[name])[:2]
    return Axes(x, y, by_score=True)
