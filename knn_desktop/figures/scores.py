"""The leave-one-out scores that the status bar and every caption state."""

from dataclasses import dataclass, replace

from knn_desktop.engine.errors import Progress, unwatched
from knn_desktop.engine.evaluation.score import Score, quick_score, spell_score
from knn_desktop.engine.plane import Plane
from knn_desktop.figures.score_tables import copies_remark
from knn_desktop.files.wording import counted


@dataclass(frozen=True)
class PlaneScores:
    plane: Plane
    """What was scored."""
    whole: Score
    attributes: int
    map: Score | None = None
    """None if the map is the model itself."""
    map_name: str = ""
    axes_by_score: bool = False

    @property
    def text(self) -> str:
        """Such as "leave-one-out accuracy 88%" or "Map, 2 attributes: 93% · all 13: 97%"."""
        whole = self.whole
        name = f"{whole.name} " if whole.is_accuracy else ""
        if self.map is None:
            text = f"leave-one-out {name}{_qualified(whole)}"
        else:
            drawn = _qualified(self.map, self.axes_by_score, self.map.unscored != whole.unscored)
            drawn = name + drawn if whole.is_balanced else drawn
            text = f"Map, {self.map_name}: {drawn} · all {self.attributes}: {_qualified(whole)}"
        unscored = f"{counted(whole.unscored, 'empty row')} not scored" if whole.unscored else ""
        return " · ".join(filter(None, [text, copies_remark(whole), unscored]))

    def as_balanced(self) -> "PlaneScores":
        """By balanced accuracy, to stand beside the scores of settings that balance the classes."""
        return replace(self, whole=self.whole.as_balanced(True), map=self.map and self.map.as_balanced(True))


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
        return PlaneScores(plane, whole, attributes)
    drawn = quick_score(plane.model, lambda done: progress(0.8 + done * 0.2), most_rows, plane.whole)
    name = "2 components" if plane.axes.are_components else "2 attributes"
    return PlaneScores(plane, whole, attributes, drawn, name, plane.axes.by_score)


def _qualified(score: Score, optimistic: bool = False, counts_unscored: bool = False) -> str:
    remarks = [score.caveat or "optimistic"] if optimistic or score.optimistic else []
    if score.sampled:
        low, high = (spell_score(edge, score.is_accuracy, 0) for edge in score.interval)
        remarks.append(f"estimate, {low} to {high}")
    if counts_unscored:
        remarks.append(f"of {counted(score.population, 'row')}")
    return score.text + (f" ({'; '.join(remarks)})" if remarks else "")
