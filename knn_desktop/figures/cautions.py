"""Why a map is blank, where the metric is the cause."""

from knn_desktop.engine.column import NUMBER_KINDS
from knn_desktop.engine.metrics import METRICS
from knn_desktop.engine.plane import Plane


def map_caution(plane: Plane) -> str:
    """One line on why the map is blank or flat, or nothing if the metric suits the axes."""
    name, drawn = plane.model.settings.metric, plane.model.data.attributes
    label = METRICS[name].label
    if not plane.has_map:
        return f"Components cannot show {label} distance, so there is no map. Click a row for its vote."
    measured = [column for column in drawn if column.kind in NUMBER_KINDS]
    if name == "cosine" and len(drawn) == 1 and measured:
        return "Cosine sees only the sign of a single attribute, so most rows tie. Try Euclidean."
    if not METRICS[name].only_counts or not measured:
        return ""
    asks = "is 0" if name == "jaccard" else "is equal"
    if len(measured) < len(drawn):
        return f"{label} asks only if a number {asks}, so the map follows one axis. Try Gower."
    return f"{label} asks only if a number {asks}, so the map is flat. Try Gower or Euclidean."
