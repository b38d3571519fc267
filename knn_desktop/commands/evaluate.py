"""`knn evaluate FILE`: the score of the settings, and the score for every k."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from knn_desktop.commands import table_arguments
from knn_desktop.commands.output import aligned, as_json, check_csv_name, progress_bar, score_key
from knn_desktop.engine.evaluation.curves import Curve, baseline, k_curve, width_curve
from knn_desktop.engine.evaluation.predictions import Predictions, left_out_predictions
from knn_desktop.engine.evaluation.schemes import Scheme
from knn_desktop.engine.evaluation.scores import caveat_of, scheme_name
from knn_desktop.engine.evaluation.tuning import CURVE_ROWS, TUNED_ROWS
from knn_desktop.engine.knn.weightings import WEIGHTINGS
from knn_desktop.engine.learning.cross_validation import cross_validate
from knn_desktop.engine.learning.rivals import RivalScores, score_rivals
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.runtime.errors import InputError
from knn_desktop.engine.runtime.progress import Progress, stage
from knn_desktop.engine.uncertainty.row_scores import row_scores
from knn_desktop.figures.captions import scored_rows
from knn_desktop.files.tables.predictions import write_row_scores
from knn_desktop.reports import text_tables
from knn_desktop.reports.rivals import rival_note, rival_rows, rival_verdict
from knn_desktop.wording import quoted

LARGEST_MAX_K = 1000
MOST_CLASSES_SHOWN = 30


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    split = parser.add_mutually_exclusive_group().add_argument
    split("--folds", metavar="N", type=int, help="score by stratified N-fold instead of leave-one-out")
    split(
        "--hold-out", metavar="SHARE", type=float, help="score on a stratified share of the rows, such as 0.3"
    )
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
    rivals = None
    if arguments.rivals:
        with progress_bar("Rivals") as progress:
            rivals = score_rivals(model, arguments.seed, progress)
    if arguments.output is not None:
        with progress_bar("Checking the rows") as progress:
            write_row_scores(row_scores(model, progress), arguments.output)
    print((_as_json if arguments.json else _as_text)(model, scheme, found, curves, rivals))


def _predictions(model: Predictor, arguments: Namespace, progress: Progress) -> tuple[str, Predictions]:
    """The name of the scheme that the options choose, and what it predicts."""
    if arguments.folds is None and arguments.hold_out is None:
        return scheme_name(bool(model.settings.folds)), left_out_predictions(model, progress)
    is_folds = arguments.folds is not None
    scheme = Scheme.of_folds(arguments.folds) if is_folds else Scheme.holding_out(arguments.hold_out)
    splits = scheme.splits(model.data, model.settings, arguments.seed)
    name = f"{len(splits)}-fold" if is_folds else "hold-out"
    return name, cross_validate(model.data, model.settings, splits, progress)


def _as_json(
    model: Predictor, scheme: str, found: Predictions, curves: list[Curve], rivals: RivalScores | None
) -> str:
    score = found.score.as_balanced(False)
    facts: dict[str, Any] = {
        "target": model.data.target,
        "k": model.settings.k,
        **_score_facts(found),
        "scheme": scheme,
        "score": score_key(found.score),
        "rows": score.rows,
        "rows_not_scored": score.unscored,
        "optimistic": score.optimistic,
        "curves_optimistic": bool(caveat_of(model)),
        "baseline": baseline(model, balanced=False),
        "copies": curves[0].copies,
        "copies_held_out": curves[0].holds_out_copies,
    }
    if score.is_accuracy:
        facts["balanced_baseline"] = baseline(model, balanced=True)
    if rivals:
        facts["rivals"] = _rival_facts(rivals)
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
    score = found.score.as_balanced(False)
    facts: dict[str, Any] = {score.name.lower(): score.value, "interval": score.interval}
    if not score.is_accuracy:
        return facts | {"mae": found.mae, "r2": found.r2}
    by_class = zip(found.class_names, found.precision, found.recall, found.f1, strict=True)
    return facts | {
        "balanced_accuracy": found.balanced_accuracy,
        "balanced_interval": score.as_balanced(True).interval,
        "auc": found.roc and found.roc.area,
        "classes": {name: {"precision": p, "recall": r, "f1": f1} for name, p, r, f1 in by_class},
        "confusion": found.confusion.tolist(),
    }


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


def _as_text(
    model: Predictor, scheme: str, found: Predictions, curves: list[Curve], rivals: RivalScores | None
) -> str:
    score = found.score
    subject = f"{quoted(str(model.data.target))} in {scored_rows(score)}"
    heading = f"{model.settings.describe(model.data)}\n{scheme.capitalize()} for {subject}"
    if score.optimistic:
        heading += f" ({score.caveat}: the settings were learned from them; --folds gives an honest score)"
    notes = text_tables.score_notes(score)
    if score.copies and score.copies_together:
        notes.append("--no-copies-together scores copies as separate rows.")
    name = "Balanced baseline" if score.is_balanced else "Baseline"
    rows = [*text_tables.summary_rows(found)[1:], (name, score.spell(curves[0].baseline))]
    parts = ["\n".join([heading, *notes]), aligned(rows)]
    if score.is_accuracy:
        parts.append(aligned(text_tables.class_rows(found)))
        if len(found.class_names) <= MOST_CLASSES_SHOWN:
            parts.append(aligned(text_tables.confusion_rows(found)))
    if rivals:
        parts.append("\n".join([rival_verdict(rivals), rival_note(rivals), aligned(rival_rows(rivals))]))
    if caveat_of(model) and not score.optimistic:
        parts.append(f"The scores below are {caveat_of(model)}: the settings were learned from their rows.")
    return "\n\n".join(parts + [_curve_text(curve) for curve in curves])


def _curve_text(curve: Curve) -> str:
    columns = {"Training": curve.training, scheme_name(curve.is_out_of_fold).capitalize(): curve.left_out}
    if curve.without_copies is not None:
        columns["Copies left out too"] = curve.without_copies
    mark = " (sample)" if curve.sampled else ""
    rows = [
        (f"{value:g}", *map(curve.spell, scores))
        for value, *scores in zip(curve.values, *columns.values(), strict=True)
    ]
    table = aligned([(curve.setting, *(name + mark for name in columns)), *rows])
    return "\n".join([text_tables.curve_note(curve), table, "", f"Best {curve.setting}: {curve.best:g}"])
