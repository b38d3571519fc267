"""`knn learn FILE --method M`: what a method learns, and the held-out score before and after."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from knn_desktop.commands import output, table_arguments
from knn_desktop.commands.output import aligned, as_json, progress_bar, score_key
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.knn.settings import Settings
from knn_desktop.engine.learning.cross_validation import LearningResult, learn_and_score
from knn_desktop.engine.learning.methods import METHODS
from knn_desktop.engine.predictor import Predictor
from knn_desktop.figures.export import format_of
from knn_desktop.files.projects.archive import write_project
from knn_desktop.project import Project
from knn_desktop.reports.text_tables import cost_sentence, held_out_notes, outcome_rows
from knn_desktop.wording import quoted

CHOICES = ("k", "metric", "scaling", "weighting", "width")


def add_arguments(parser: ArgumentParser) -> None:
    table_arguments.add_table(parser)
    parser.add_argument("--method", metavar="M", choices=METHODS, required=True, help=", ".join(METHODS))
    parser.add_argument("--seed", type=int, default=0, help="for the method and the folds (default: 0)")
    output.add_file(parser, "save the result as a .knn project", required=False)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> None:
    if arguments.output is not None:
        format_of(arguments.output, ("knn",))
    reading, settings = table_arguments.load(arguments)
    data = reading.data
    with progress_bar(METHODS[arguments.method].label) as progress:
        outcome = learn_and_score(arguments.method, data, settings, arguments.seed, progress)
    if arguments.output is not None:
        saved, learned = reading.project, outcome.settings
        project = replace(saved, settings=learned, view=None) if saved else Project.of(data, learned)
        write_project(project, arguments.output)
    print(_as_json(outcome, data) if arguments.json else _as_text(outcome, data))


def _as_json(outcome: LearningResult, data: Dataset) -> str:
    facts: dict[str, Any] = {
        "method": outcome.method,
        "target": data.target,
        "score": score_key(outcome.after),
        "rows": outcome.after.rows,
        "sampled": outcome.after.sampled,
        "copies_held_out": bool(outcome.after.copies) and outcome.after.copies_together,
        "before": outcome.before.value,
        "after": outcome.after.value,
        "before_interval": outcome.before.interval,
        "after_interval": outcome.after.interval,
        "changed": outcome.found_something,
        "settings": _choices(outcome.settings),
        "notes": outcome.notes,
    }
    facts["baseline"] = outcome.after.baseline
    if outcome.caught:
        facts |= {"positive": outcome.after.positive, "threshold": outcome.settings.threshold}
        facts |= output.caught_facts(outcome.caught)
    if outcome.weights:
        facts["weights"] = outcome.weights
    if outcome.importance:
        facts["importance"] = outcome.importance
    if outcome.kept_by_class:
        rows = Predictor(data, outcome.settings).voting_rows
        facts |= {"kept": len(rows), "kept_rows": rows.tolist()}
    if outcome.trials:
        facts["trials"] = [_choices(each.settings) | {"score": each.score} for each in outcome.trials]
    return as_json(facts)


def _choices(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in CHOICES}


def _as_text(outcome: LearningResult, data: Dataset) -> str:
    lines = [
        f"{METHODS[outcome.method].label}: {outcome.settings.describe(data)}",
        *outcome.notes,
        "",
        f"Held-out {outcome.after.name} for {quoted(str(data.target))}, with its 95% interval",
        f"Before  {outcome.before.full_text}",
        f"After   {outcome.after.full_text}",
        f"Baseline {outcome.after.spell(outcome.after.baseline)}",
        *held_out_notes(outcome),
    ]
    if outcome.caught:
        lines += ["", cost_sentence(outcome.caught, outcome.after.positive, outcome.after.sampled)]
    if outcome.trials:
        lines += ["", "The scores below flatter, since each is the best over k."]
    rows = outcome_rows(outcome)
    return "\n".join(lines + (["", aligned(rows)] if len(rows) > 1 else []))
