"""The curve and the predictions of the Evaluation tab, kept up with the open table while it is in view."""

from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from knn_desktop.document.document import Document
from knn_desktop.document.scoring import is_quick, is_stale
from knn_desktop.engine.arrays import Ints
from knn_desktop.engine.dataset import Dataset
from knn_desktop.engine.errors import Progress
from knn_desktop.engine.evaluation.curve import Curve, k_curve, width_curve
from knn_desktop.engine.evaluation.folds import SCHEMES
from knn_desktop.engine.evaluation.predictions import Predictions, left_out_predictions
from knn_desktop.engine.evaluation.tuning import CURVE_ROWS, TUNED_ROWS
from knn_desktop.engine.learning.nested import cross_validate
from knn_desktop.engine.learning.process import run_apart
from knn_desktop.engine.model import Model
from knn_desktop.engine.sampling import SCORED_ROWS
from knn_desktop.engine.settings import Settings
from knn_desktop.engine.weightings import WEIGHTINGS

CURVE, PREDICTIONS = "curve", "predictions"
"""The lanes of the jobs."""
SPLIT_DELAY_MS = 200
DRAG_INTERVAL_MS = 50
"""During a gesture, results are renewed no oftener, which leaves most frames to the canvas."""
CurveInputs = tuple[Dataset, Settings, str]
"""All that a curve depends on, and the setting that it varies."""


class Evaluation(QObject):
    curve_changed = Signal()
    predictions_changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.scheme, self.seed, self.against = "leave-one-out", 0, "width"
        """The curve is against the width only where there is one."""
        self.curve: Curve | None = None
        self.predictions: Predictions | None = None
        self.problem = ""
        """Why there is no curve or there are no predictions."""
        self._predicted: tuple[Model, str, int] | None = None
        """The model, scheme and seed of `predictions`."""
        self._curve_of: CurveInputs | None = None
        self._curve_due: CurveInputs | None = None
        self._is_watched = False
        self._timer = QTimer(self, singleShot=True, interval=SPLIT_DELAY_MS)
        self._timer.timeout.connect(self._predict)
        self._drag_timer = QTimer(self, singleShot=True, interval=DRAG_INTERVAL_MS)
        self._drag_timer.timeout.connect(self.follow)
        document.analysis.subject_changed.connect(self._follow_soon)

    @property
    def is_current(self) -> bool:
        is_due = self._timer.isActive() or self._drag_timer.isActive()
        return not (is_due or any(map(self._document.jobs.is_busy, (CURVE, PREDICTIONS))))

    @property
    def curve_is_stale(self) -> bool:
        subject = self._document.analysis.subject
        wanted = subject and self._curve_inputs(subject.plane.whole)
        return self.curve is not None and is_stale(self._document, self._curve_of == wanted)

    @property
    def predictions_are_stale(self) -> bool:
        subject = self._document.analysis.subject
        wanted = subject and (subject.plane.whole, self.scheme, self.seed)
        return self.predictions is not None and is_stale(self._document, self._predicted == wanted)

    def ids_in_cell(self, actual: int, predicted: int) -> Ints:
        assert self.predictions is not None and self._predicted is not None
        return self._predicted[0].data.ids[self.predictions.rows_in_cell(actual, predicted)]

    def watch(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        self.follow() if is_watched else self._stop()

    def _follow_soon(self) -> None:
        if not (self._is_watched and self._document.in_gesture):
            self.follow()
        elif not self._drag_timer.isActive():
            self._drag_timer.start()

    def follow(self) -> None:
        subject = self._document.analysis.subject
        if not self._is_watched:
            return
        if subject is None:
            self._fail(self._document.analysis.problem)
            return
        self._draw_curve(subject.plane.whole)
        if SCHEMES[self.scheme].split is None:
            self._timer.stop()
            self._predict()
        else:
            # Folds can take long, or be canceled, and the old scores must not pass for theirs.
            self._document.jobs.cancel(PREDICTIONS)
            self.predictions, self.problem = None, "Not scored yet."
            self.predictions_changed.emit()
            self._timer.start()

    def _curve_inputs(self, model: Model) -> CurveInputs:
        by_width = self.against == "width" and WEIGHTINGS[model.settings.weighting].has_width
        # The curve does not depend on the setting that it varies.
        fixed = replace(model.settings, width=1) if by_width else replace(model.settings, k=1)
        return model.data, replace(fixed, lesson=None), "width" if by_width else "k"

    def _draw_curve(self, model: Model) -> None:
        inputs = self._curve_inputs(model)
        if inputs == self._curve_due:
            return
        self._curve_due, by_width = inputs, inputs[-1] == "width"

        def work(progress: Progress) -> Curve:
            return (
                width_curve(model, progress, TUNED_ROWS)
                if by_width
                else k_curve(model, None, progress, CURVE_ROWS)
            )

        def done(curve: Curve) -> None:
            self.curve, self._curve_of = curve, inputs
            self.curve_changed.emit()

        self._document.jobs.start(CURVE, work, done, refused=self._fail, yields=not is_quick(model))

    def _predict(self) -> None:
        subject, scheme, seed = self._document.analysis.subject, SCHEMES[self.scheme], self.seed
        if subject is None:
            return
        model = subject.plane.whole
        inputs = model, self.scheme, seed

        def work(progress: Progress) -> Predictions:
            if scheme.split is None:
                return left_out_predictions(model, progress, SCORED_ROWS)
            splits = scheme.splits(model.data, model.settings, seed)
            arguments = model.data, model.settings, splits
            if model.settings.has_seen_targets:
                return run_apart(cross_validate, *arguments, progress=progress)
            return cross_validate(*arguments, progress)

        def done(predictions: Predictions) -> None:
            self.predictions, self._predicted, self.problem = predictions, inputs, ""
            self.predictions_changed.emit()

        is_live = scheme.split is None and is_quick(model)
        title = None if is_live else scheme.label
        self._document.jobs.start(
            PREDICTIONS, work, done, refused=self._fail, title=title, yields=not is_live
        )

    def _stop(self) -> None:
        self._timer.stop()
        self._curve_due = None
        for lane in (CURVE, PREDICTIONS):
            self._document.jobs.cancel(lane)

    def _fail(self, problem: str) -> None:
        self._stop()
        self.curve, self.predictions, self.problem = None, None, problem
        self._curve_of = self._predicted = None
        self.curve_changed.emit()
        self.predictions_changed.emit()
