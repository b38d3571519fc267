"""One line above the canvas that says what to try."""

from knn_desktop.document.document import Document
from knn_desktop.document.first_projects import FISH_NAME
from knn_desktop.figures.cautions import map_caution
from knn_desktop.ui.canvas.tools import TOOLS
from knn_desktop.ui.labels import OneLine

WELCOME = "Try it: drag the ✛ probe, click to add a fish, move the k slider, or drop in your own CSV."


class Hint(OneLine):
    def __init__(self, document: Document) -> None:
        super().__init__(muted=True)
        self._document = document
        for signal in (
            document.brush_changed,
            document.selection_changed,
            document.analysis.subject_changed,
            document.saved_changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        document, subject = self._document, self._document.analysis.subject
        selected, hint = len(document.selection), TOOLS[document.tool].hint
        is_fixed = subject is not None and subject.plane.axes.are_components
        if selected and document.tool in ("add", "select"):
            relabel = (
                " keys 1 to 9 relabel;" if document.data.has_classes and document.tool == "select" else ""
            )
            move = "" if is_fixed else " drag to move;"
            hint = f"{selected:,} selected:{move}{relabel} Delete removes; Esc lets go."
        elif is_fixed and document.tool in ("add", "spray"):
            hint = "To add or move points, choose two attributes as the axes."
        elif document.tool == "probe" and subject is not None and not subject.plane.is_whole:
            hint = "Point to see the vote; click to pin it. Click a row for its all-attribute neighbors."
        elif document.tool == "add" and document.name == FISH_NAME and not document.is_modified:
            hint = WELCOME
        elif document.tool in ("add", "spray") and document.data.has_classes:
            hint += " Keys 1 to 9 pick the class."
        caution = map_caution(subject.plane) if subject else ""
        self.setText(f"⚠ {caution}" if caution else hint)
