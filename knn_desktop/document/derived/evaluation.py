"""The score curve and the held-out predictions of the Evaluation tab."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from knn_desktop.document.derived.analysis import Analysis, is_quick
from knn_desktop.document.derived.value import Derived
from knn_desktop.engine.data.samples import SCORED_ROWS
from knn_desktop.engine.evaluation.curves import Curve, whole_k_curve, width_curve
from knn_desktop.engine.evaluation.predictions import Predictions, left_out_predictions
from knn_desktop.engine.evaluation.schemes import scheme_in_force
from knn_desktop.engine.evaluation.tuning import CURVE_ROWS, TUNED_ROWS
from knn_desktop.engine.experiments.samples import with_truth
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.learning.cross_validation import cross_validate, honest_predictions
from knn_desktop.engine.learning.threshold import is_fitted
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.arrays import Ints
from knn_desktop.engine.runtime.processes import in_subprocess
from knn_desktop.engine.runtime.progress import Progress

SPLIT_DELAY_MS = 200
DRAG_INTERVAL_MS = 50
"""During a gesture, results are renewed no more often, which leaves most frames to the canvas."""


class Evaluation(QObject):
    def __init__(self, analysis: Analysis, view: QObject) -> None:
        """It keeps up with the analysis while the widget `view` is visible."""
        super().__init__(view)
        self._analysis, jobs = analysis, analysis.state.jobs
        self.scheme, self.seed, self.against = "leave-one-out", 0, "width"
        """The curve is against the width only where there is one."""
        self.wants_second_file = False
        """Whether the predictions are the queries', for as long as those have targets."""
        self._curve = Derived[Curve](jobs, "curve", view=view, refused=self._fail)
        self._predictions = Derived[Predictions](jobs, "predictions", view=view, refused=self._fail)
        self.curve_changed, self.predictions_changed = self._curve.changed, self._predictions.changed
        analysis.fit_changed.connect(self._update)
        analysis.queries.changed.connect(self._update)
        self._update()

    @property
    def curve(self) -> Curve | None:
        return self._curve.value

    @property
    def predictions(self) -> Predictions | None:
        return self._predictions.value

    @property
    def second_file(self) -> Predictions | None:
        """The predictions for the queries, if they have targets."""
        predicted = self._analysis.queries.predictions
        return predicted.evaluation if predicted else None

    @property
    def shows_second_file(self) -> bool:
        return self.wants_second_file and self.second_file is not None

    @property
    def problem(self) -> str:
        """Why there are no predictions."""
        return self._predictions.problem

    @property
    def is_current(self) -> bool:
        return not (self._curve.is_pending or self._predictions.is_pending)

    @property
    def curve_is_stale(self) -> bool:
        return self.curve is not None and self._analysis.is_stale(not self._curve.is_stale)

    @property
    def predictions_are_stale(self) -> bool:
        is_behind = self._predictions.is_stale or (self.shows_second_file and self._analysis.queries.is_stale)
        return self.predictions is not None and self._analysis.is_stale(not is_behind)

    def ids_in_cell(self, actual: int, predicted: int) -> Ints:
        """Returns the ids of the rows in one cell of the confusion matrix."""
        assert self.predictions is not None
        model, _, _ = self._predictions.inputs
        return model.data.ids[self.predictions.rows_in_cell(actual, predicted)]

    def follow(self) -> None:
        """Applies a new `scheme`, `seed` or `against`. Predictions that the user canceled start again."""
        if self._predictions.is_stale:
            self._predictions.cancel()
        self._update()

    def _update(self) -> None:
        if (model := self._analysis.model) is None:
            self._fail(self._analysis.problem)
            return
        throttle = DRAG_INTERVAL_MS if self._analysis.state.in_gesture else 0
        self._request_curve(model, throttle)
        if self.wants_second_file and (tested := self.second_file):
            self._predictions.request(tested, lambda _: tested)
        else:
            self._request_predictions(model, throttle)

    def _request_curve(self, model: Predictor, throttle: int) -> None:
        by_width = self.against == "width" and WEIGHTINGS[model.settings.weighting].has_width
        # The curve does not depend on the setting that it varies.
        fixed = replace(model.settings, width=1) if by_width else replace(model.settings, k=1)

        def work(progress: Progress) -> Curve:
            curve = (
                width_curve(model, progress, TUNED_ROWS)
                if by_width
                else whole_k_curve(model, progress, CURVE_ROWS)
            )
            return with_truth(curve, model, progress)

        inputs = model.data, replace(fixed, lesson=None), by_width
        self._curve.request(inputs, work, preemptible=not is_quick(model), throttle_ms=throttle)

    def _request_predictions(self, model: Predictor, throttle: int) -> None:
        scheme, inputs = scheme_in_force(model, self.scheme), (model, self.scheme, self.seed)
        request = partial(self._predictions.request, inputs, partial(_predict, *inputs))
        if scheme.split is None and is_fitted(model.settings):
            request(title="Scoring the threshold", debounce_ms=SPLIT_DELAY_MS)
        elif scheme.split is None:
            is_live = is_quick(model)
            request(title=None if is_live else scheme.label, preemptible=not is_live, throttle_ms=throttle)
        elif inputs != self._predictions.requested:
            # Folds can take long, or be canceled, and the old scores must not pass for theirs.
            self._predictions.clear("Not scored yet.")
            request(title=scheme.label, debounce_ms=SPLIT_DELAY_MS)

    def _fail(self, problem: str) -> None:
        self._curve.clear()
        self._predictions.clear(problem)


def _predict(model: Predictor, key: str, seed: int, progress: Progress) -> Predictions:
    if (scheme := scheme_in_force(model, key)).split is None:
        if is_fitted(model.settings):
            return _refitted(model, progress)
        return left_out_predictions(model, progress, SCORED_ROWS)
    arguments = model.data, model.settings, scheme.splits(model.data, model.settings, seed)
    if model.settings.has_seen_targets:
        return in_subprocess(cross_validate, *arguments, progress=progress)
    return cross_validate(*arguments, progress)


def _refitted(model: Predictor, progress: Progress) -> Predictions:
    """In folds that each fit the threshold again, since it has seen every row that could be left out."""
    work, lesson = partial(honest_predictions, model.data, model.settings, 0), model.settings.lesson
    learns_more = lesson is not None and lesson.before.has_seen_targets
    return in_subprocess(work, progress=progress) if learns_more else work(progress)
