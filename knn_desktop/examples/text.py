"""An example's text: paragraphs, **bold**, and facts in braces such as {score} or {B distance: 1, 2}."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass

from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.examples.facts import FACTS, FactContext
from knn_desktop.project import PANEL_NAMES, Project
from knn_desktop.wording import counted

BRACES = re.compile(r"\{([^{}]*)\}")
BOLD = re.compile(r"\*\*(.+?)\*\*", re.DOTALL)
UNKNOWN, PENDING, HIDDEN = "–", "…", "?"


@dataclass(frozen=True)
class Placeholder:
    fact: str
    words: tuple[str, ...]
    panel: int | None
    """None for the panel that the controls edit."""

    @classmethod
    def of(cls, inside: str) -> "Placeholder":
        head, _, rest = " ".join(inside.split()).partition(":")
        first, _, others = head.partition(" ")
        panel = PANEL_NAMES.index(first) if first in PANEL_NAMES else None
        name = (head if panel is None else others).strip().lower()
        if name not in FACTS:
            raise InputError(f"The text asks for {{{name}}}, but there is no such fact.")
        count = FACTS[name].words
        words = tuple(word.strip() for word in rest.split(",", count - 1)) if rest else ()
        if len(words) != count:
            raise InputError(f"{{{name}}} takes {counted(count, 'name')} after a colon, not {len(words)}.")
        return cls(name, words, panel)


def check_text(text: str) -> None:
    for inside in BRACES.findall(text):
        Placeholder.of(inside)


class FactFinder:
    """Works out a text's facts, and keeps each panel's model between calls. For one thread at a time."""

    def __init__(self) -> None:
        self._planes: list[tuple[Project, Projection]] = []

    def facts(self, text: str, project: Project, progress: Progress = no_progress) -> dict[str, str]:
        """The value of each fact in the text, by what stands between its braces."""
        found = {}
        for inside in dict.fromkeys(BRACES.findall(text)):
            placeholder = Placeholder.of(inside)
            try:
                projection = self._projection(
                    project, project.panel if placeholder.panel is None else placeholder.panel
                )
                found[inside] = FACTS[placeholder.fact].find(
                    FactContext(projection, project.probe, progress), *placeholder.words
                )
            except InputError:
                found[inside] = UNKNOWN
        return found

    def _projection(self, project: Project, panel: int) -> Projection:
        if panel >= len(project.panels):
            raise InputError("The panel has been closed.")
        settings = project.panels[panel]
        self._planes = [
            (old, projection)
            for old, projection in self._planes
            if old.data is project.data and old.axes == project.axes and old.settings in project.panels
        ]
        for old, projection in self._planes:
            if old.settings == settings:
                return projection
        projection = Projection(Predictor(project.data, settings), project.axes)
        self._planes.append((Project(project.data, settings, project.axes), projection))
        return projection


def as_html(text: str, facts: Mapping[str, str], color: str, hides_answer: bool = False) -> str:
    """The text as HTML with its facts filled in. Anything else in either is escaped."""
    parts = BRACES.split(text.strip())
    shown = [
        HIDDEN
        if hides_answer and FACTS[Placeholder.of(inside).fact].is_answer
        else facts.get(inside, PENDING)
        for inside in parts[1::2]
    ]
    marked = "{}".join(html.escape(part).replace("{", "&#123;").replace("}", "&#125;") for part in parts[::2])
    marked = re.sub(r"\n\s*\n", "</p><p>", BOLD.sub(r"<b>\1</b>", marked))
    return f"<p>{marked}</p>".format(
        *(f"<b style='color: {color}'>{html.escape(fact)}</b>" for fact in shown)
    )
