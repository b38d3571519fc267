"""A Comparison as one figure."""

from knn_desktop.figures.comparison import Comparison
from knn_desktop.figures.export.page import Page
from knn_desktop.figures.export.scenes import both_scores, paint_panels, size_of_table
from knn_desktop.project import PANEL_NAMES


def paint_comparison(page: Page, comparison: Comparison) -> None:
    scenes, (shared, titles) = comparison.scenes, comparison.wording
    scores = zip(PANEL_NAMES, (both_scores(page, scene) for scene in scenes), strict=False)
    page.add_caption(
        "; ".join(filter(None, [size_of_table(scenes[0]), shared])),
        "; ".join(f"{name}: {text}" for name, text in scores if text),
    )
    paint_panels(page, scenes, titles)
