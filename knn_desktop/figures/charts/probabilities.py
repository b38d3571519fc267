"""The charts of a class's probabilities, and the choice of charts that suit a set of predictions."""

import numpy as np

from knn_desktop.engine.evaluation.confidence_intervals import wilson_interval
from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.engine.evaluation.thresholds import Roc
from knn_desktop.engine.runtime.arrays import Floats
from knn_desktop.figures.axis import Axis
from knn_desktop.figures.charts import LEFT_OUT, TRAINING, Chart, agreement_chart, diagonal, padded
from knn_desktop.figures.drawing import Drawing, Line, Marks, Symbol
from knn_desktop.project import View

MOST_CORNERS = 1000
UNIT_SQUARE = View(padded(0, 1), padded(0, 1))
HANDLE = Symbol("circle", TRAINING, 1.3)
"""Where the predictions lie on a curve."""


def roc_points(roc: Roc) -> Floats:
    return np.column_stack([roc.false_positive_rates, roc.true_positive_rates])


def precision_recall_points(roc: Roc) -> Floats:
    """The first, which calls no row positive, has no precision and takes that of the second."""
    return np.column_stack([roc.true_positive_rates, np.append(roc.precisions[1], roc.precisions[1:])])


def roc_chart(found: Predictions) -> Chart:
    roc, caught = found.roc, found.caught
    assert roc is not None
    line, chance = Line(_thinned(roc_points(roc)), LEFT_OUT, 2), diagonal(UNIT_SQUARE)
    legend = (f"{found.positive_name}: area {roc.area:.3f}", line), ("baseline 0.5", chance)
    drawing = (chance, line, *_handle(caught.false_positive_rate, caught.recall))
    return Chart(Axis("false positive rate"), Axis("true positive rate"), UNIT_SQUARE, drawing, legend)


def precision_recall_chart(found: Predictions) -> Chart:
    roc, caught = found.roc, found.caught
    assert roc is not None
    corners, rate = _thinned(precision_recall_points(roc)), float(roc.precisions[-1])
    # In steps, since precision does not run straight from one threshold to the next.
    steps = np.column_stack([corners[:, 0].repeat(2)[:-1], corners[:, 1].repeat(2)[1:]])
    line = Line(steps, LEFT_OUT, 2)
    chance = Line(np.column_stack([UNIT_SQUARE.x, [rate, rate]]), dashed=True, opacity=0.6)
    name = f"{found.positive_name}: average precision {roc.average_precision:.3f}"
    drawing = (chance, line, *_handle(caught.recall, caught.precision))
    legend = (name, line), (f"baseline {rate:.2g}", chance)
    return Chart(Axis("recall"), Axis("precision"), UNIT_SQUARE, drawing, legend)


def calibration_chart(found: Predictions) -> Chart:
    """How often the class occurs against its probability, with 95% intervals."""
    predicted, observed, rows = found.calibration
    line, perfect = Line(np.column_stack([predicted, observed]), LEFT_OUT, 2), diagonal(UNIT_SQUARE)
    bars = [
        Line(np.column_stack([[x, x], wilson_interval(share, count)]), LEFT_OUT, opacity=0.6)
        for x, share, count in zip(predicted, observed, rows, strict=True)
    ]
    drawing: Drawing = (
        perfect,
        *bars,
        line,
        Marks.alike(predicted, observed, Symbol("circle", LEFT_OUT, 0.7)),
    )
    brier = found.scored_by("brier")
    name = f"{found.positive_name}: {brier.text}, baseline {brier.spell(brier.baseline)}"
    x_axis = Axis("balanced probability" if found.settings.balance else "predicted probability")
    return Chart(x_axis, Axis("observed share"), UNIT_SQUARE, drawing, ((name, line), ("perfect", perfect)))


def detail_plots(found: Predictions) -> dict[str, Chart | Predictions]:
    """The plots that suit the target, by name. As a picture, Predictions are their confusion matrix."""
    if not found.class_names:
        return {"Predicted against actual": agreement_chart(found)}
    plots: dict[str, Chart | Predictions] = {"Confusion matrix": found}
    if found.roc is not None and found.singles_out_positive:
        plots["ROC curve"] = roc_chart(found)
        if found.settings.threshold is not None or found.score.measure.of_positive:
            plots["Precision–recall curve"] = precision_recall_chart(found)
            plots["Calibration"] = calibration_chart(found)
    return plots


def _thinned(corners: Floats) -> Floats:
    return corners[np.linspace(0, len(corners) - 1, min(len(corners), MOST_CORNERS)).round().astype(np.intp)]


def _handle(x: float, y: float) -> Drawing:
    return () if np.isnan(x + y) else (Marks.alike(np.array([x]), np.array([y]), HANDLE),)
