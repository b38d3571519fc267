"""`knn evaluate FILE`: the score of the settings, and the score for every k."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from knn_desktop.commands import table_arguments
from knn_desktop.commands.output import (
    aligned,
    as_json,
    caught_facts,
    check_csv_name,
    progress_bar,
    score_key,
)
from knn_desktop.engine.evaluation.curves import Curve, k_curve, width_curve
from knn_desktop.engine.evaluation.predictions import Predictions, evaluate_queries, left_out_predictions
from knn_desktop.engine.evaluation.schemes import hold_out, k_fold, scheme_in_force
from knn_desktop.engine.evaluation.scores import caveat_of
from knn_desktop.engine.evaluation.tuning import CURVE_ROWS, TUNED_ROWS
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.learning.cross_validation import cross_validate, honest_predictions
from knn_desktop.engine.learning.rivals import RivalScores, score_rivals
from knn_desktop.engine.learning.threshold import is_fitted
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, stage
from knn_desktop.engine.uncertainty.intervals import Coverage, coverage
from knn_desktop.engine.uncertainty.row_scores import row_scores
from knn_desktop.figures.captions import scored_rows
from knn_desktop.files.predictions import write_row_scores
from knn_desktop.files.tables.read import naming
from knn_desktop.reports import text_tables
from knn_desktop.reports.uncertainty import coverage_note, coverage_rows, coverage_sentence
from knn_desktop.wording import capitalized, quoted

LARGEST_MAX_K = 1000
MOST_CLASSES_SHOWN = 30


class EvaluateResults(NamedTuple):
    model: Predictor
    scheme: str
    """Its name in the JSON."""
    found: Predictions
    held_out: Predictions | None
    """With the threshold fitted again in each fold, if it was fitted to the rows of `found`."""
    curves: list[Curve]
    rivals: RivalScores | None
    ranges: Coverage | None


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    split = parser.add_mutually_exclusive_group().add_argument
    split("--folds", metavar="N", type=int, help="score by stratified N-fold instead of leave-one-out")
    split(
        "--hold-out", metavar="SHARE", type=float, help="score on a stratified share of the rows, such as 0.3"
    )
    split("--test", metavar="OTHER", type=Path, help="score on a second file that has the target")
    parser.add_argument("--seed", type=int, default=0, help="for the folds or the hold-out (default: 0)")
    parser.add_argument("--max-k", metavar="K", type=int, help="try every k up to this one")
    parser.add_argument("--rivals", action="store_true", help="also score a linear model and a random forest")
    parser.add_argument(
        "--rows",
        dest="output",
        metavar="OUT",
        type=Path,
        help="save each row as CSV, with its held-out prediction, surprise and remoteness",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> None:
    if arguments.max_k is not None and not 1 <= arguments.max_k <= LARGEST_MAX_K:
        raise InputError(f"--max-k must be from 1 to {LARGEST_MAX_K:,}, not {arguments.max_k}.")
    if arguments.test is not None and arguments.rivals:
        raise InputError("--rivals are scored on folds of FILE, so they do not go with --test.")
    if arguments.output is not None:
        check_csv_name(arguments.output)
    reading, settings = table_arguments.load(arguments)
    model = Predictor(reading.data, settings)
    with progress_bar("Evaluating") as progress:
        scheme, found = _predictions(model, arguments, stage(progress, 0, 3))
        ks = arguments.max_k and range(1, arguments.max_k + 1)
        curves = [k_curve(model, ks, stage(progress, 1, 3), CURVE_ROWS)]
        if WEIGHTINGS[settings.weighting].has_width:
            curves.append(width_curve(model, stage(progress, 2, 3), TUNED_ROWS))
    held_out = rivals = ranges = None
    if found.score.optimistic and is_fitted(found.settings):
        with progress_bar("Scoring the threshold") as progress:
            held_out = honest_predictions(model.data, model.settings, 0, progress)
    if arguments.rivals:
        with progress_bar("Rivals") as progress:
            rivals = score_rivals(model, arguments.seed, progress)
    if "interval" in arguments and model.data.has_values:
        with progress_bar("Calibrating") as progress:
            ranges = coverage(model, settings.interval, progress)
    if arguments.output is not None:
        with progress_bar("Checking the rows") as progress:
            write_row_scores(row_scores(model, progress), arguments.output)
    results = EvaluateResults(model, scheme, found, held_out, curves, rivals, ranges)
    print(_as_json(results) if arguments.json else _as_text(results))


def _predictions(model: Predictor, arguments: Namespace, progress: Progress) -> tuple[str, Predictions]:
    """Returns the name of the scheme that the options choose, and what it predicts."""
    data, settings, seed = model.data, model.settings, arguments.seed
    if arguments.test is not None:
        model.require_target()
        queries = table_arguments.read_queries(arguments, arguments.test, data)
        with naming(arguments.test):
            return "second-file", evaluate_queries(model, queries, progress)
    if arguments.folds is None and arguments.hold_out is None:
        splits = scheme_in_force(model, "leave-one-out").splits(data, settings, seed)
        left_out = "leave-one-out" if data.group is None else "leave-one-group-out"
        name = "by-time" if data.by_time is not None else "held-out" if settings.folds else left_out
    elif data.by_time is not None:
        raise InputError("Shuffled folds do not go with scores by time. For those, give --by-time none.")
    elif arguments.folds is not None:
        splits = k_fold(data, arguments.folds, seed, settings.copies_together)
        name = f"{len(splits)}-fold"
    else:
        splits, name = hold_out(data, arguments.hold_out, seed, settings.copies_together), "hold-out"
    if splits:
        return name, cross_validate(data, settings, splits, progress)
    return name, left_out_predictions(model, progress)


def _as_json(results: EvaluateResults) -> str:
    model, scheme, found, held_out, curves, rivals, ranges = results
    score = found.score
    facts: dict[str, Any] = {
        "target": model.data.target,
        "k": model.settings.k,
        **_score_facts(found),
        "scheme": scheme,
        "group": model.data.group,
        "by_time": model.data.by_time,
        "score": score_key(found.score),
        "rows": score.rows,
        "rows_not_scored": score.unscored,
        "optimistic": score.optimistic,
        "curves_optimistic": bool(caveat_of(model)),
        "baseline": found.baselines[_plain_key(found)],
        "copies": curves[0].copies,
        "copies_held_out": curves[0].holds_out_copies,
    }
    if found.class_names:
        facts["balanced_baseline"] = found.baselines["balanced"]
    if held_out:
        facts["refitted"] = caught_facts(held_out.caught)
    if rivals:
        facts["rivals"] = _rival_facts(rivals)
    if ranges:
        facts["coverage"] = {
            "level": ranges.level,
            "share": float(ranges.is_inside.mean()),
            "rows": len(ranges.truth),
            "median_width": float(np.median(ranges.intervals.upper - ranges.intervals.lower)),
        }
    for curve in curves:
        name, values = curve.setting, curve.values.tolist()
        facts |= {
            f"best_{name}": curve.best,
            f"rows_by_{name}": curve.rows,
            f"sampled_by_{name}": curve.sampled,
        }
        facts[f"by_{name}"] = dict(zip(values, curve.left_out.tolist(), strict=True))
        if curve.holds_out_copies or curve.without_copies is not None:
            facts[f"by_{name}_without_copies"] = dict(zip(values, curve.fairest.tolist(), strict=True))
    return as_json(facts)


def _score_facts(found: Predictions) -> dict[str, Any]:
    """The scores that kNN and its rivals have alike."""
    score = found.scored_by(_plain_key(found))
    facts: dict[str, Any] = {score.key: score.value, "interval": score.interval}
    facts["scores"] = {
        each.key: {"value": each.value, "interval": each.interval, "baseline": each.baseline}
        for each in found.scores
    }
    if not found.class_names:
        return facts | {"mae": found.mae, "r2": found.r2}
    by_class = zip(found.class_names, found.precision, found.recall, found.f1, strict=True)
    return facts | {
        "balanced_accuracy": found.balanced_accuracy,
        "balanced_interval": score.as_balanced(True).interval,
        **_positive_facts(found),
        "classes": {name: {"precision": p, "recall": r, "f1": f1} for name, p, r, f1 in by_class},
        "confusion": found.confusion.tolist(),
    }


def _positive_facts(found: Predictions) -> dict[str, Any]:
    if found.roc is None or not found.singles_out_positive:
        return {"auc": None}
    return {
        "positive": found.positive_name,
        "threshold": found.settings.threshold,
        **{key: found.scored_by(key).value for key in ("f1", "auc", "brier")},
        **caught_facts(found.caught),
        "average_precision": found.roc.average_precision,
        "most_recall": found.roc.most_recall,
        "calibration": {name: each.tolist() for name, each in found.calibration._asdict().items()},
    }


def _plain_key(found: Predictions) -> str:
    return "accuracy" if found.class_names else "rmse"


def _rival_facts(found: RivalScores) -> dict[str, Any]:
    return {
        key: _score_facts(rival.predictions)
        | {
            "knn": found.own.score.value,
            "difference": rival.difference,
            "difference_interval": rival.interval,
            "winner": {1: key, 0: None, -1: "knn"}[rival.standing],
        }
        for key, rival in found.rivals.items()
    }


def _as_text(results: EvaluateResults) -> str:
    model, scheme, found, held_out, curves, rivals, ranges = results
    score = found.score
    subject = f"{quoted(str(model.data.target))} in {scored_rows(score)}"
    is_own = scheme in ("by-time", "leave-one-group-out")
    title = f"Scores for {subject}, {score.scheme}" if is_own else f"{scheme.capitalize()} for {subject}"
    heading = f"{model.settings.describe(model.data)}\n{title}"
    if score.optimistic:
        heading += f" ({score.caveat}: the settings were learned from them; --folds gives an honest score)"
    notes = text_tables.score_notes(score)
    if score.copies and score.copies_together:
        notes.append("--no-copies-together scores copies as separate rows.")
    parts = ["\n".join([heading, *notes])]
    parts.append("\n".join([aligned(text_tables.summary_rows(found)), text_tables.summary_note(found)]))
    if found.singles_out_positive and model.settings.positive is not None:
        parts.append(text_tables.cost_text(held_out or found))
    if found.class_names:
        parts.append(aligned(text_tables.class_rows(found)))
        if len(found.class_names) <= MOST_CLASSES_SHOWN:
            parts.append(aligned(text_tables.confusion_rows(found)))
    if rivals:
        verdict, note = text_tables.rival_verdict(rivals), text_tables.rival_note(rivals)
        parts.append(f"{verdict}\n{note}\n{aligned(text_tables.rival_rows(rivals))}")
    if ranges:
        table = aligned(coverage_rows(ranges))
        parts.append("\n".join([coverage_sentence(ranges), coverage_note(ranges), table]))
    if caveat_of(model) and not score.optimistic:
        parts.append(f"The scores below are {caveat_of(model)}: the settings were learned from their rows.")
    return "\n\n".join(parts + [_curve_text(curve) for curve in curves])


def _curve_text(curve: Curve) -> str:
    columns = {"Training": curve.training, capitalized(curve.scheme_name): curve.left_out}
    if curve.without_copies is not None:
        columns["Copies left out too"] = curve.without_copies
    mark = " (sample)" if curve.sampled else ""
    rows = [
        (f"{value:g}", *map(curve.spell, scores))
        for value, *scores in zip(curve.values, *columns.values(), strict=True)
    ]
    table = aligned([(curve.setting, *(name + mark for name in columns)), *rows])
    return "\n".join([text_tables.curve_note(curve), table, "", f"Best {curve.setting}: {curve.best:g}"])
