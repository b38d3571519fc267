"""How well a model predicts and why, as a report's first page and its later sections tell it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.engine.data.samples import SCORED_ROWS
from knn_desktop.engine.evaluation.curves import Curve, k_curve, usual_ks
from knn_desktop.engine.evaluation.groups import can_score, scheme_phrase
from knn_desktop.engine.evaluation.predictions import Predictions, left_out_predictions
from knn_desktop.engine.evaluation.scores import Score, caveat_of
from knn_desktop.engine.evaluation.tuning import CURVE_ROWS
from knn_desktop.engine.learning.cross_validation import honest_predictions
from knn_desktop.engine.learning.importance import importance
from knn_desktop.engine.learning.rivals import RivalScores, score_rivals, were_scored
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, portion
from knn_desktop.engine.uncertainty.intervals import Coverage, coverage
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.captions import scored_rows
from knn_desktop.figures.charts import curve_chart, importance_chart
from knn_desktop.figures.charts.probabilities import detail_plots
from knn_desktop.files.tables.scoring_roles import role_notes
from knn_desktop.reports import text_tables
from knn_desktop.reports.parts import TEXT_WIDTH, Part, ReportFigure, ReportLead, ReportTable, long_table
from knn_desktop.reports.uncertainty import coverage_note, coverage_rows, coverage_sentence
from knn_desktop.wording import counted, listed, quoted, uncapitalized

QUICK_RIVAL_CELLS = 50_000
"""Up to this many, the rivals are scored unasked."""
MOST_BARS = 12
FEW_CLASSES, FEW_NAMES = 6, 8


@dataclass(frozen=True, eq=False)
class Findings:
    model: Predictor
    found: Predictions
    """Held out from the vote and from all learning."""
    flattered: Score | None
    """If settings were learned: the model's own score, whose rows that learning has seen."""
    rivals: RivalScores | None
    importance: dict[str, float]
    coverage: Coverage | None
    curve: Curve

    @classmethod
    def of(cls, model: Predictor, with_rivals: bool | None, progress: Progress) -> Findings | None:
        """Returns None if nothing can be scored."""
        data = model.data
        if not can_score(model) or len(model.voting_rows) < 2:
            return None
        # A threshold trades accuracy for recall on purpose, so accuracy cannot judge the model.
        if model.settings.threshold is not None and model.measure.name == "accuracy":
            model = model.with_settings(replace(model.settings, score="auc"))
        curve = _curve_reaching_k(model, portion(progress, 0, 1, 10))
        own = found = left_out_predictions(model, portion(progress, 1, 1, 10), SCORED_ROWS)
        if with_rivals is None:
            with_rivals = has_quick_rivals(model) or were_scored(data)
        rivals, harms, covered = None, {}, None
        # Each of these is left out where the rows are too few for it.
        with suppress(InputError):
            rivals = score_rivals(model, progress=portion(progress, 2, 4, 10)) if with_rivals else None
        with suppress(InputError):
            if caveat_of(model) and model.settings.lesson:
                report = portion(progress, 6, 1, 10)
                found = rivals.own if rivals else honest_predictions(data, model.settings, 0, report)
        with suppress(InputError):
            if len(model.space.columns) > 1:
                harms = importance(data, model.settings, progress=portion(progress, 7, 2, 10))
        with suppress(InputError):
            if data.has_values:
                covered = coverage(model, model.settings.interval, portion(progress, 9, 1, 10))
        return cls(model, found, None if found is own else own.score, rivals, harms, covered, curve)

    @property
    def scheme(self) -> str:
        data = self.model.data
        if not (self.flattered or self.model.settings.folds) or data.by_time is not None:
            return scheme_phrase(self.model)
        return "in five folds" + (f" that keep each {data.group} together" if data.group else "")

    def leads(self) -> Iterator[Part]:
        """Yields the answer in a sentence or two."""
        if self.model.settings.threshold is not None:
            yield ReportLead(cost_of(self.found))
        yield ReportLead(verdict(self.found.score, str(self.model.data.target)))

    def evidence(self) -> Iterator[Part]:
        """Yields the scheme, the scores, the rivals, and whatever else the answer rests on."""
        found, data = self.found, self.model.data
        groups = "" if data.groups is None else f" in {len(np.unique(data.groups[data.labeled])):,} groups"
        how = [f"Scored {self.scheme}, on {scored_rows(found.score)}{groups}."]
        if self.flattered or (self.model.settings.folds and not found.score.caveat):
            how.append("All learning was repeated without the scored rows.")
        if (own := self.flattered) and own.spell(own.value) != own.spell(found.score.value):
            how.append(
                f"Without that, the {own.name} would be {own.spell(own.value)}, which is {own.caveat}."
            )
        elif found.score.caveat:
            how.append(
                f"These scores are {found.score.caveat}, as the model was learned from the scored rows."
            )
        how += text_tables.score_notes(replace(found.score, group=None, by_time=None))
        if (threshold := self.model.settings.threshold) is not None:
            how.append(
                f"{quoted(found.positive_name)} is predicted from a probability of {threshold:g}; "
                "such a threshold trades one kind of error for the other, at a cost in accuracy."
            )
        yield " ".join([*how, *([coverage_sentence(self.coverage)] if self.coverage else [])])
        yield ReportTable(text_tables.summary_rows(found))
        yield f"{_meaning(found.score)} {text_tables.summary_note(found)}".strip()
        if self.rivals:
            is_alike = self.rivals.own.score.full_text == found.score.full_text
            remark = "" if is_alike else " That is why kNN’s score differs from the one above."
            yield f"{text_tables.rival_verdict(self.rivals)} {text_tables.rival_note(self.rivals)}{remark}"
            yield ReportTable(text_tables.rival_rows(self.rivals))
        yield from (note.text for note in role_notes(data) if note.kind != "group")

    def what_mattered(self, options: FigureOptions) -> Iterator[Part]:
        if not self.importance:
            return
        score, (first, harm) = self.found.score, next(iter(self.importance.items()))
        if harm <= 0:
            yield f"No attribute matters by itself: the held-out {score.name} is no worse with any shuffled."
            return
        doubt = (
            ""
            if standing(score) > 0
            else " As the model does not clearly beat guessing, read little into them."
        )
        yield (
            f"The model relies most on {quoted(first)}. Each bar shows how "
            f"much worse the held-out {score.name} is "
            f"with that attribute shuffled. "
            f"Attributes that can stand in for each other get short bars.{doubt}"
        )
        chart = importance_chart(self.importance, score, MOST_BARS)
        bars = min(len(self.importance), MOST_BARS)
        yield ReportFigure("What mattered", chart, replace(options, height=max(16 + 4.5 * bars, 32)))

    def details(self, options: FigureOptions) -> Iterator[Part]:
        found, curve = self.found, self.curve
        if found.class_names:
            yield from long_table(text_tables.class_rows(found), "classes")
        if self.coverage:
            yield f"{coverage_sentence(self.coverage)} {coverage_note(self.coverage)}"
            yield ReportTable(coverage_rows(self.coverage))
        half = replace(options, width=TEXT_WIDTH / 2, height=68, font_size=8)
        for name, plot in detail_plots(found).items():
            title = f"{name}, of the sample" if found.score.sampled else name
            is_large = plot is found and len(found.class_names) > FEW_CLASSES
            yield ReportFigure(
                name, plot, replace(replace(options, height=120) if is_large else half, title=title)
            )
        title = "The choice of k"
        yield ReportFigure(title, curve_chart(curve, self.model.settings.k), replace(half, title=title))
        yield f"{text_tables.curve_note(curve)} Having been chosen here, the best k scores a little too well."


def _curve_reaching_k(model: Predictor, progress: Progress) -> Curve:
    """Returns the curve at the usual ks, among which its best is, and on to the model's own."""
    usual = usual_ks(model).tolist()
    own = min(model.k or 0, len(model.voting_rows) - 1)
    ks = [*usual, own] if own > usual[-1] else usual
    return replace(k_curve(model, ks, progress, CURVE_ROWS), choices=len(usual))


def has_quick_rivals(model: Predictor) -> bool:
    return len(model.data.labeled) * len(model.space.columns) <= QUICK_RIVAL_CELLS


def subject(model: Predictor, source: str) -> str:
    """What is predicted, and from what."""
    data, names = model.data, [column.name for column in model.space.in_table_order]
    classes, inputs = data.class_names, counted(len(names), "attribute")
    kinds = listed(classes, FEW_CLASSES) if len(classes) <= FEW_CLASSES else f"{len(classes):,} classes"
    outcome = quoted(str(data.target)) + (f" ({kinds})" if classes else "")
    if len(names) <= FEW_NAMES:
        inputs += f" ({listed(names, FEW_NAMES)})"
    return (
        f"{outcome} is predicted from {inputs}, "
        f"by the nearest neighbors among the {counted(len(model.voting_rows), 'row')} of {source}."
    )


def standing(score: Score) -> int:
    """1 if the whole interval is better than the baseline, −1 if it is worse, and else 0."""
    return score.measure.standing(score.interval, score.baseline)


def verdict(score: Score, target: str) -> str:
    """Says whether the model beats guessing, with both scores."""
    how = {1: "is predicted better", 0: "is not predicted clearly better", -1: "is predicted worse"}
    scores = f"{score.name} {score.spell(score.value)} against {score.spell(score.baseline)}"
    return f"{quoted(target)} {how[standing(score)]} than by guessing: {scores}."


def _meaning(score: Score) -> str:
    about = score.measure.about
    return "" if score.is_accuracy else f"{score.measure.label} is {uncapitalized(about)}."


def cost_of(found: Predictions) -> str:
    sentence = text_tables.cost_sentence(found.caught, found.positive_name, found.sampled)
    return f"The model {uncapitalized(sentence)}"
