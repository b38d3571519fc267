"""The scores that every caption and the status bar state, and the remarks that go with a score."""

from dataclasses import dataclass, replace

from knn_desktop.engine.evaluation.scores import Score, Scored, quick_score
from knn_desktop.engine.projection import Projection
from knn_desktop.engine.runtime.progress import Progress, no_progress
from knn_desktop.wording import counted


def scored_rows(scored: Scored) -> str:
    """Which rows were scored, such as "150 rows" or "a sample of 5,000 of 8,000 rows"."""
    if scored.sampled:
        return f"a sample of {scored.rows:,} of {scored.population:,} rows"
    return counted(scored.rows, "row")


def copies_remark(score: Score) -> str:
    """A few words, if copies are common."""
    if not score.copies:
        return ""
    copies = counted(score.copies, "copy", "copies")
    return f"{copies} held out together" if score.copies_together else f"flattered by {copies}"


@dataclass(frozen=True)
class ProjectionScores:
    projection: Projection
    """What was scored."""
    whole: Score
    attributes: int
    map: Score | None = None
    """None if the map is the model itself, or there is no map."""
    map_name: str = ""
    axes_by_score: bool = False

    @property
    def text(self) -> str:
        """The scores in words: "leave-one-out accuracy 88%" or "Map, 2 attributes: 93% · all 13: 97%"."""
        whole = self.whole
        figures = self._figures("balanced accuracy ")
        unscored = f"{counted(whole.unscored, 'row')} not scored" if whole.unscored else ""
        scheme = whole.scheme_name
        if whole.group or whole.by_time:
            figures += f"{',' if self.map else ''} {whole.scheme}"
        elif self.map is None:
            figures = f"{scheme} {figures}"
        elif whole.is_out_of_fold:
            figures += f", {scheme}"
        parts = [figures, copies_remark(whole), unscored]
        return " · ".join(filter(None, parts))

    @property
    def plain(self) -> str:
        """For the status bar: "88% right with each row left out · always guessing: 33%"."""
        whole = self.whole
        unit = " balanced accuracy" if whole.is_balanced else " right" if whole.is_accuracy else ""
        parts = [_qualified(whole, words=f"{unit} {whole.scheme}")]
        if self.map is not None:
            drawn = _qualified(self.map, self.axes_by_score, self.map.unscored != whole.unscored)
            parts.append(f"map of {self.map_name}: {drawn}")
        unscored = f"{counted(whole.unscored, 'row')} not scored" if whole.unscored else ""
        return " · ".join(filter(None, [*parts, whole.baseline_text, copies_remark(whole), unscored]))

    @property
    def brief(self) -> str:
        """The scores for a panel's header, which leaves to the status bar what all panels share."""
        warning = "" if self.whole.copies_together else copies_remark(self.whole)
        return " · ".join(filter(None, [self._figures("balanced "), warning]))

    def _figures(self, if_balanced: str) -> str:
        whole = self.whole
        if self.map is None:
            return f"{whole.name} {_qualified(whole)}" if whole.is_accuracy else _qualified(whole)
        drawn = _qualified(self.map, self.axes_by_score, self.map.unscored != whole.unscored)
        drawn = if_balanced + drawn if whole.is_balanced else drawn
        return f"Map, {self.map_name}: {drawn} · all {self.attributes}: {_qualified(whole)}"

    def as_balanced(self) -> "ProjectionScores":
        """The scores as balanced accuracy, to stand beside those of settings that balance the classes."""
        return replace(self, whole=self.whole.as_balanced(True), map=self.map and self.map.as_balanced(True))


def projection_scores(
    projection: Projection, progress: Progress = no_progress, most_rows: int | None = None
) -> ProjectionScores | None:
    """The model's and the map's scores, if there are any; estimates if the table exceeds `most_rows`."""
    attributes = len(projection.model.data.attributes)
    whole = quick_score(
        projection.model, progress if projection.is_whole else lambda done: progress(done * 0.8), most_rows
    )
    if whole is None:
        return None
    if projection.is_whole or not projection.has_map:
        return ProjectionScores(projection, whole, attributes)
    drawn = projection.map_score(lambda done: progress(0.8 + done * 0.2), most_rows)
    name = "2 components" if projection.axes.are_components else "2 attributes"
    name = "Auto's axes" if projection.shows_auto else name
    return ProjectionScores(projection, whole, attributes, drawn, name, projection.axes.by_score)


def _qualified(score: Score, optimistic: bool = False, counts_unscored: bool = False, words: str = "") -> str:
    remarks = [score.caveat or "optimistic"] if optimistic or score.optimistic else []
    if score.sampled:
        low, high = (score.spell(edge, 0) for edge in score.interval)
        remarks.append(f"estimate, {low} to {high}")
    if counts_unscored:
        remarks.append(f"of {counted(score.population, 'row')}")
    return score.text + words + (f" ({'; '.join(remarks)})" if remarks else "")
