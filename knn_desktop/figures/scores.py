"""The leave-one-out scores that the status bar and every caption state."""

from dataclasses import dataclass

from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.evaluation.score import Score, quick_score, spell_score
from knn_desktop.engine.plane import Plane


@dataclass(frozen=True)
class PlaneScores:
    whole: Score
    attributes: int
    map: Score | None = None
    """None if the map is the model itself."""
    map_name: str = ""
    axes_by_score: bool = False

    @property
    def text(self) -> str:
        """Such as "leave-one-out accuracy 88%" or "Map, 2 attributes: 93% · all 13: 97%"."""
        if self.map is None:
            return f"leave-one-out {'accuracy ' * self.whole.is_accuracy}{_qualified(self.whole)}"
        drawn = _qualified(self.map, self.axes_by_score)
        return f"Map, {self.map_name}: {drawn} · all {self.attributes}: {_qualified(self.whole)}"


def plane_scores(
    plane: Plane, progress: Progress = unwatched, most_rows: int | None = None
) -> PlaneScores | None:
    """None if there is nothing to score. With `most_rows`, a larger table gets estimates from a sample."""
    attributes = len(plane.whole.data.attributes)
    whole = quick_score(
        plane.whole, progress if plane.is_whole else lambda done: progress(done * 0.8), most_rows
    )
    if whole is None:
        return None
    if plane.is_whole:
        return PlaneScores(whole, attributes)
    drawn = quick_score(plane.model, lambda done: progress(0.8 + done * 0.2), most_rows)
    name = "2 components" if plane.axes.are_components else "2 attributes"
    return PlaneScores(whole, attributes, drawn, name, plane.axes.by_score)


def _qualified(score: Score, optimistic: bool = False) -> str:
    remarks = [score.caveat or "optimistic"] if optimistic or score.optimistic else []
    if score.sampled:
        low, high = (spell_score(edge, score.is_accuracy, 0) for edge in score.interval)
        remarks.append(f"estimate, {low} to {high}")
    return score.text + (f" ({'; '.join(remarks)})" if remarks else "")
