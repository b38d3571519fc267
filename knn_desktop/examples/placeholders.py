"""The facts in a lesson's text, which stand in braces, such as {score} or {B distance: 1, 2}."""

import re
from collections.abc import Mapping
from contextlib import suppress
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
MARKDOWN_SIGNS = re.compile(r"[\\`*_~\[\]|&<]|^[#>+=-]|(?<=\d)[.)](?=\s)", re.MULTILINE)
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


def placeholders(text: str) -> dict[str, Placeholder]:
    """The text's facts, by what stands between their braces. Other braces are just text."""
    found = {}
    for inside in BRACES.findall(text):
        with suppress(InputError):
            found[inside] = Placeholder.of(inside)
    return found


class FactFinder:
    """Works out a text's facts, and keeps each panel's model between calls. For one thread at a time."""

    def __init__(self) -> None:
        self._projections: list[tuple[Project, Projection]] = []

    def facts(self, text: str, project: Project, progress: Progress = no_progress) -> dict[str, str]:
        """The value of each fact in the text, by what stands between its braces."""
        found = {}
        for inside, placeholder in placeholders(text).items():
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
        self._projections = [
            (old, projection)
            for old, projection in self._projections
            if old.data is project.data and old.axes == project.axes and old.settings in project.panels
        ]
        for old, projection in self._projections:
            if old.settings == settings:
                return projection
        projection = Projection(Predictor(project.data, settings), project.axes)
        self._projections.append((Project(project.data, settings, project.axes), projection))
        return projection


def shown_fact(inside: str, facts: Mapping[str, str], hides_answer: bool) -> str:
    is_hidden = hides_answer and FACTS[Placeholder.of(inside).fact].is_answer
    return HIDDEN if is_hidden else facts.get(inside, PENDING)


def plain_as_markdown(text: str) -> str:
    """Markdown that reads the same as a text of only paragraphs, **bold** and facts."""

    def escaped(words: str) -> str:
        parts = BRACES.split(words)
        parts[::2] = (MARKDOWN_SIGNS.sub(r"\\\g<0>", part) for part in parts[::2])
        parts[1::2] = (f"{{{inside}}}" for inside in parts[1::2])
        return "".join(parts)

    parts = BOLD.split("\n".join(line.strip() for line in text.strip().splitlines()))
    parts[::2] = map(escaped, parts[::2])
    # Markdown's bold cannot begin or end with a space.
    parts[1::2] = (re.sub(r"\S(.*\S)?", r"**\g<0>**", escaped(part)) for part in parts[1::2])
    return "".join(parts)
