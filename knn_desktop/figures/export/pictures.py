"""Every kind of picture that can be exported, and what paints it."""

from collections.abc import Callable
from typing import Any

from knn_desktop.engine.evaluation.predictions import Predictions
from knn_desktop.figures.charts import Chart
from knn_desktop.figures.comparison import Comparison
from knn_desktop.figures.export import Captioned
from knn_desktop.figures.export.comparisons import paint_comparison
from knn_desktop.figures.export.page import Page
from knn_desktop.figures.export.plots import paint_chart, paint_confusion, paint_heat_map
from knn_desktop.figures.export.scenes import paint_scene
from knn_desktop.figures.heat_map import HeatMap
from knn_desktop.figures.scene import Scene


def _paint_captioned(page: Page, captioned: Captioned) -> None:
    page.facts = captioned.facts
    if captioned.caveat:
        page.caveat = f"The scores are {captioned.caveat}: the model was learned from these rows."
    PAINTERS[type(captioned.picture)](page, captioned.picture)


PAINTERS: dict[type, Callable[[Page, Any], None]] = {
    Scene: paint_scene,
    Comparison: paint_comparison,
    Chart: paint_chart,
    Predictions: paint_confusion,
    HeatMap: paint_heat_map,
    Captioned: _paint_captioned,
}
