"""The document's scene, under the pointer and the keys."""

from dataclasses import replace
from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QSinglePointEvent,
    QWheelEvent,
)

from knn_desktop.document.derived.analysis import Analysis
from knn_desktop.document.derived.query_neighbors import row_title
from knn_desktop.document.document import NO_ROWS, Document
from knn_desktop.document.view_fitting import shared_view
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.figures.drawing import MARK_SIZE, Drawing, Marks, Symbol
from knn_desktop.figures.layers.lengths import distance_to_row
from knn_desktop.figures.layers.probe import rings
from knn_desktop.figures.scene import Scene, without_answer
from knn_desktop.reports.sentences import vote_answer, vote_support
from knn_desktop.ui.canvas import gestures
from knn_desktop.ui.canvas.callouts import Callout
from knn_desktop.ui.canvas.gestures import CANVAS_KEYS, handle_key
from knn_desktop.ui.canvas.pointer import BRUSH_RADIUS, Pointer
from knn_desktop.ui.canvas.scene_view import SceneView
from knn_desktop.ui.widgets import theme
from knn_desktop.wording import shown

Key, Button, Cursor = Qt.Key, Qt.MouseButton, Qt.CursorShape
ZOOM_STEP = 1.25
BRUSH_REPEAT_MS = 60
VERDICT_SCALE = 1.1
MOST_AVOIDED = 10
"""The verdict keeps off this many of the nearest rows, where it can."""
REACHING_IN = ("select", "erase")
"""The tools whose drags can start beside the plot. With the others, a drag from there pans."""
BRUSH = Symbol("circle", None, 2 * BRUSH_RADIUS / MARK_SIZE, filled=False, opacity=0.5)


class Canvas(SceneView):
    pointed = Signal(str)
    """Where the pointer is, in words; empty when it is elsewhere."""
    followed = Signal()
    """It has taken a new scene."""

    def __init__(self, document: Document, key: str = "map", analysis: Analysis | None = None) -> None:
        super().__init__(document.jobs, key)
        self._document, self._analysis = document, analysis or document.analysis
        self._gesture: gestures.Gesture | None = None
        self._button = Button.NoButton
        self._pointer: Pointer | None = None
        self._feedback: Drawing = ()
        self._selected: Drawing = ()
        self._space_is_down = self._is_confined = False
        self._repeat = QTimer(self, interval=BRUSH_REPEAT_MS)
        self._repeat.timeout.connect(self._repeat_brush)
        self.setAccessibleName("Canvas")
        self.setAccessibleDescription("Arrow keys move the probe, and Enter adds a point under it.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(320, 150)
        document.opened.connect(self._abandon)
        self._analysis.scene_changed.connect(self._follow)
        document.playback.changed.connect(self._follow)
        document.hiding_changed.connect(self._follow)
        document.selection_changed.connect(self._mark_selection)
        document.highlight_changed.connect(self._draw_overlay)
        document.brush_changed.connect(self._draw_overlay)
        self._follow()

    def fit(self, stretches: bool = False) -> None:
        if self.picture is not None:
            view = shared_view(self._document.project, self.picture.projection)
            self._document.show(view=replace(view, aspect=None) if stretches else view)

    def zoom(self, factor: float, pointer: Pointer | None = None) -> None:
        if (frame := self.frame) is not None:
            left, top = (pointer.left, pointer.top) if pointer else (frame.width / 2, frame.height / 2)
            self._document.show(view=frame.zoomed(factor, left, top))

    def _follow(self) -> None:
        scene, problem, before = self._analysis.scene, self._analysis.problem, self.picture
        is_empty = scene is not None and not len(self._document.data)
        self.notice = "Click anywhere to add a point, or drop a CSV file here." if is_empty else problem
        if (frame := self._frame_of_run()) is None:
            self.show_scene(without_answer(scene) if scene and self._document.hides_answer else scene)
        else:  # a run gives the answer away a step at a time
            self.show_scene(frame)
        if before is None or self.picture is None or before.projection is not self.picture.projection:
            self.callouts["row"] = None
            self._mark_selection()
        self.callouts["verdict"] = self._verdict() if frame is None else None
        self.followed.emit()

    def _verdict(self) -> Callout | None:
        """Returns the answer, to stand at the probe and clear of its neighbors."""
        project, vote, fitted = self._document.project, self._analysis.vote, self._analysis.fitted_for_vote
        is_shown = project.layers.probe and not self._document.hides_answer
        if not (is_shown and vote and fitted and project.probe and fitted.projection.has_map):
            return None
        model, rises = fitted.projection.map_model, fitted.projection.y[vote.rows] - project.probe[1]
        if not (answer := vote_answer(vote, model.data)):
            return None
        color = fitted.styles[answer].color if vote.totals else None
        clears = (0, 0) if fitted.projection.is_curve else (rises.min(initial=0), rises.max(initial=0))
        nearest, support = vote.rows[:MOST_AVOIDED], vote_support(vote, model)
        marks = tuple(zip(fitted.projection.x[nearest], fitted.projection.y[nearest], strict=True))
        return Callout(project.probe, shown(answer), support, color, clears, VERDICT_SCALE, marks=marks)

    def _row_name(self, pointer: Pointer, row_id: int) -> Callout:
        projection = pointer.projection
        data, target = projection.model.data, projection.model.data.target_column
        row = int(data.rows_of(np.array([row_id]))[0])
        label = "" if target is None else shown(target.spell(target.values[row]))
        return Callout((projection.x[row], projection.y[row]), row_title(data, row), label, is_under=True)

    def _frame_of_run(self) -> Scene | None:
        playback = self._document.playback
        frame = playback.scene if self._analysis is self._document.analysis else None
        if frame and self.picture and self.in_motion and not playback.follows_view:
            return replace(frame, view=self.picture.view)  # a close-up must not move under a drag
        return frame

    def _mark_selection(self) -> None:
        self._selected = self._rings(
            self._document.selection, Symbol("circle", theme.current().accent, 1.9, filled=False)
        )
        self._draw_overlay()

    def _draw_overlay(self) -> None:
        lit = self._rings(self._document.highlight, Symbol("circle", theme.current().accent, 3, opacity=0.4))
        brush: Drawing = ()
        if self._pointer is not None and gestures.TOOLS[self._document.tool].is_brush:
            x, y = np.array([self._pointer.at]).T
            brush = (Marks.alike(x, y, BRUSH),)
        self.overlay = (*self._selected, *lit, *self._distance_to_highlight())
        self.pointer_marks = (*brush, *self._feedback)
        self.redraw()

    def _distance_to_highlight(self) -> Drawing:
        """From the probe to the neighbor that the user points at in the list."""
        document, analysis, scene = self._document, self._analysis, self.picture
        probe, vote = document.project.probe, analysis.vote
        if (
            len(document.highlight) != 1
            or not (scene and probe and vote)
            or analysis.case
            or document.hides_answer
        ):
            return ()
        rows = np.intersect1d(scene.projection.model.data.rows_of(document.highlight), vote.rows)
        return distance_to_row(scene.projection, probe, int(rows[0])) if len(rows) else ()

    def _rings(self, ids: Ints, symbol: Symbol) -> Drawing:
        if self.picture is None or not len(ids):
            return ()
        return (rings(self.picture.projection, self.picture.projection.model.data.rows_of(ids), symbol),)

    def _pointer_at(self, event: QSinglePointEvent) -> Pointer | None:
        if self.picture is None or self.frame is None:
            return None
        position = self.to_area(event.position())
        extends = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        return Pointer(
            position.x(), position.y(), self.frame, self.picture.projection, extends, self.picture.grid
        )

    def _is_inside(self, event: QSinglePointEvent) -> bool:
        return self.area.rect().contains(self.to_area(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        press, document = self._pointer_at(event), self._document
        if press is None or self._gesture is not None:
            return
        is_astray = not self._is_inside(event) and document.tool not in REACHING_IN
        self._button, self._pointer, tool = event.button(), press, gestures.TOOLS[document.tool]
        self._is_confined = False
        if self._button == Button.RightButton:
            self._gesture = gestures.remove_or_pan(document, press)
        elif self._button != Button.LeftButton or self._space_is_down or is_astray:
            self._gesture = gestures.pan(document, press)
        elif self._grabs_probe(press):
            self._gesture, self._is_confined = gestures.drag_probe(document, press), True
        else:
            # What is carried stops at the plot's edge, or it would vanish. Pans and lassos go on.
            self._is_confined = document.tool in ("probe", "spray") or press.row_id() is not None
            self._gesture = tool.press(document, press)
            if tool.is_brush:
                self._repeat.start()
        self._advance(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pointer = self._pointer_at(event)
        if self._gesture is None and not self._is_inside(event):
            pointer = None
        elif pointer is not None and self._gesture is not None and self._is_confined:
            pointer = pointer.confined()
        self._point(pointer)
        if self._gesture is not None and pointer is not None:
            self.in_motion = True
            self._advance(pointer)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not None and event.button() == self._button:
            self._advance(None)

    def leaveEvent(self, event: QEvent) -> None:
        if self._gesture is None:
            self._point(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._gesture is None:
            self.zoom(ZOOM_STEP ** (event.angleDelta().y() / 120), self._pointer_at(event))

    def viewportEvent(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom(1 + event.value(), self._pointer_at(event))
            return True
        return super().viewportEvent(event)

    def _grabs_probe(self, pointer: Pointer) -> bool:
        project = self._document.project
        can_grab = (
            project.pinned and project.layers.probe and not gestures.TOOLS[self._document.tool].is_brush
        )
        return can_grab and pointer.is_on(project.probe)

    def _point(self, pointer: Pointer | None) -> None:
        self._pointer, document = pointer, self._document
        if not document.project.pinned:
            document.show(probe=pointer.snapped if pointer and self._gesture is None else None)
        row_id = pointer.row_id() if pointer and self._gesture is None else None
        self.callouts["row"] = None if pointer is None or row_id is None else self._row_name(pointer, row_id)
        self._draw_overlay()
        if pointer is None or self.picture is None:
            self.pointed.emit("")
            return
        axes = zip(
            (self.picture.x_axis, self.picture.y_axis), pointer.snapped, pointer.frame.unit, strict=True
        )
        self.pointed.emit(", ".join(f"{a.title} {a.spell(at, 3 * unit)}" for a, at, unit in axes if a.title))
        if self._gesture is None:
            grabs = self._grabs_probe(pointer) or (document.tool in ("add", "select") and row_id is not None)
            self.viewport().setCursor(
                Cursor.OpenHandCursor if grabs or self._space_is_down else Cursor.CrossCursor
            )

    def _advance(self, pointer: Pointer | None) -> None:
        """Sends the gesture a position, and drops it as soon as it ends, is refused or fails."""
        gesture, self._gesture, self._feedback = self._gesture, None, ()
        assert gesture is not None
        try:
            with self._document.refusals():
                self._feedback = gesture.send(pointer) or ()
                self._gesture = gesture
        except StopIteration:
            pass
        finally:
            if self._gesture is None:
                self._abandon()
        self._draw_overlay()

    def _repeat_brush(self) -> None:
        if self._gesture is not None and self._pointer is not None and self.picture is not None:
            self._advance(replace(self._pointer, projection=self.picture.projection))

    def _abandon(self) -> None:
        gesture, self._gesture, self._feedback, self.in_motion = self._gesture, None, (), False
        self._repeat.stop()
        if gesture is not None:
            gesture.close()
        if self._document.playback.name:
            self._follow()

    def event(self, event: QEvent) -> bool:
        # Esc leaves the stage only when there is nothing here to let go of.
        is_offered = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_offered and cast(QKeyEvent, event).key() == Key.Key_Escape:
            document = self._document
            event.setAccepted(bool(self._gesture or len(document.selection) or document.playback.name))
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, document = event.key(), self._document
        if key == Key.Key_Escape:
            if self._gesture:
                self._abandon()
            elif len(document.selection):
                document.select(NO_ROWS)
            else:
                document.playback.close()
            self._draw_overlay()
        elif key == Key.Key_Space:
            self._space_is_down = True
        elif self._gesture is None and key in CANVAS_KEYS and self.picture and self.frame:
            with document.refusals():
                handle_key(document, self.frame, self.picture, event)
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Key.Key_Space and not event.isAutoRepeat():
            self._space_is_down = False

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space_is_down = False
        super().focusOutEvent(event)
